//! Proposals that replace a whole set of regressors at once.

use std::ops::Range;

use super::block::Regressor;
use super::column::{Column, hull};
use super::workspace::Workspace;
use crate::dictionary::Mixture;
use crate::likelihood::Quadratic;
use crate::model::Field;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector;

impl Workspace<'_> {
    /// The same regressors, with their columns at this workspace's sites and under this mixture.
    pub fn copy_regressors(
        &mut self,
        field: &Field,
        mixture: &Mixture,
        regressors: &[Regressor],
    ) -> Vec<Regressor> {
        let copy = |regressor: &Regressor| {
            let mut copy = Regressor {
                atom: regressor.atom.clone(),
                column: self.block.spare().column,
                ..*regressor
            };
            if let Some(atom) = &mut copy.atom {
                field.dictionary.adopt(mixture, atom);
                self.sites.evaluate(field, mixture, atom, &mut copy.column);
            }
            copy
        };
        regressors.iter().map(copy).collect()
    }

    pub fn retire(&mut self, regressors: Vec<Regressor>) {
        self.block.retire(regressors);
    }

    /// Decides whether `regressors` give way to `moved`, with the coefficients of both integrated out.
    pub fn try_collapsed(
        &mut self,
        regressors: &mut Vec<Regressor>,
        mut moved: Vec<Regressor>,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> bool {
        let block = &mut self.block;
        block.absorb(regressors, -1.0);
        let accepted = random::accept(
            block.evidence(&mut moved) - block.evidence(regressors) + log_ratio,
            rng,
        );
        if accepted {
            std::mem::swap(regressors, &mut moved);
        }
        block.absorb(regressors, 1.0);
        if accepted {
            *regressors = block
                .open(std::mem::take(regressors))
                .map_or_else(|untouched| untouched, |()| block.close(rng));
        }
        block.retire(moved);
        accepted
    }

    /// Leaves in `scratch` the change in the fit from `before` to `after`, plus `shift`, and returns
    /// the sites that it covers.
    pub(super) fn change(
        &mut self,
        before: &[Regressor],
        after: &[Regressor],
        shift: f64,
    ) -> Range<usize> {
        let sites = if shift == 0.0 {
            hull(before.iter().chain(after).map(|regressor| &regressor.column))
        } else {
            0..self.scratch.len()
        };
        self.scratch[sites.clone()].fill(shift);
        for (regressors, sign) in [(before, -1.0), (after, 1.0)] {
            regressors.iter().for_each(|regressor| {
                regressor.column.add_to(&mut self.scratch, sign * regressor.coefficient)
            });
        }
        sites
    }

    /// Decides whether `regressors` give way to `moved` as they are, while the intercept shifts.
    pub fn try_changing(
        &mut self,
        regressors: &mut Vec<Regressor>,
        mut moved: Vec<Regressor>,
        shift: f64,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> bool {
        let sites = self.change(regressors, &moved, shift);
        let gain = self.block.likelihood.gain(sites.start, &self.scratch[sites.clone()]);
        let accepted = self.try_scratch(sites, gain + log_ratio, rng);
        if accepted {
            std::mem::swap(regressors, &mut moved);
        }
        self.block.retire(moved);
        accepted
    }

    /// Decides whether to add some columns, each times a coefficient, to the fit. `log_ratio` must hold
    /// the quadratic's gain already.
    pub fn try_adding<'c>(
        &mut self,
        columns: impl Iterator<Item = (&'c Column, f64)>,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> bool {
        self.sum(columns);
        self.try_scratch(0..self.scratch.len(), log_ratio, rng)
    }

    /// Decides on the change in the fit that `scratch` holds at these sites, given its log ratio under the quadratic.
    fn try_scratch(&mut self, sites: Range<usize>, log_ratio: f64, rng: &mut Rng) -> bool {
        let excess = self.exact.propose(self.sites, sites.clone(), &self.scratch);
        let accepted = random::accept(excess + log_ratio, rng);
        if accepted {
            self.exact.accept();
            self.block.likelihood.absorb(sites.start, &self.scratch[sites], 1.0);
        }
        accepted
    }

    /// Takes up the likelihood of a finer workspace, summed by bin. `regressors` there are `copies` here.
    /// The sums are taken without the regressors, so they do not depend on them.
    pub fn begin_on_bins(
        &mut self,
        fine: &mut Workspace,
        regressors: &[Regressor],
        copies: &[Regressor],
    ) {
        fine.sum(regressors.iter().map(|regressor| (&regressor.column, regressor.coefficient)));
        let Quadratic { precision, score } = &fine.block.likelihood.quadratic;
        for ((fit, precision), score) in
            fine.scratch.iter_mut().zip(precision.iter()).zip(score.iter())
        {
            *fit = score + precision * *fit;
        }
        self.sites.sum_by_site(precision, &mut self.block.likelihood.quadratic.precision);
        self.sites.sum_by_site(&fine.scratch, &mut self.block.likelihood.quadratic.score);
        self.block.absorb(copies, 1.0);
    }

    /// How far the quadratic log likelihood is below its maximum.
    pub fn misfit(&self) -> f64 {
        let Quadratic { precision, score } = &self.block.likelihood.quadratic;
        vector::sum(precision, score, |precision, score| {
            vector::cut(precision > 0.0, 0.5 * score * score / precision)
        })
    }
}
