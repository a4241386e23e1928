//! Proposals that replace a whole set of terms at once.

use std::ops::Range;

use super::block::Term;
use super::column::{Column, hull};
use super::workspace::Workspace;
use crate::dictionary::Mixture;
use crate::likelihood::Quadratic;
use crate::model::Field;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector;

impl Workspace<'_> {
    /// The same terms, with their columns at this workspace's sites and under this mixture.
    pub fn copy_terms(&mut self, field: &Field, mixture: &Mixture, terms: &[Term]) -> Vec<Term> {
        let copy = |term: &Term| {
            let mut copy =
                Term { atom: term.atom.clone(), column: self.block.spare().column, ..*term };
            if let Some(atom) = &mut copy.atom {
                field.dictionary.adopt(mixture, atom);
                self.sites.evaluate(field, mixture, atom, &mut copy.column);
            }
            copy
        };
        terms.iter().map(copy).collect()
    }

    pub fn retire(&mut self, terms: Vec<Term>) {
        self.block.retire(terms);
    }

    /// Decides whether `terms` give way to `moved`, with the coefficients of both integrated out.
    pub fn try_collapsed(
        &mut self,
        terms: &mut Vec<Term>,
        mut moved: Vec<Term>,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> bool {
        let block = &mut self.block;
        block.absorb(terms, -1.0);
        let accepted =
            random::accept(block.evidence(&mut moved) - block.evidence(terms) + log_ratio, rng);
        if accepted {
            std::mem::swap(terms, &mut moved);
        }
        block.absorb(terms, 1.0);
        if accepted {
            *terms = block
                .open(std::mem::take(terms))
                .map_or_else(|untouched| untouched, |()| block.close(rng));
        }
        block.retire(moved);
        accepted
    }

    /// Leaves in `scratch` the change in the fit from `before` to `after`, plus `shift`, and returns
    /// the sites that it covers.
    pub(super) fn change(&mut self, before: &[Term], after: &[Term], shift: f64) -> Range<usize> {
        let sites = if shift == 0.0 {
            hull(before.iter().chain(after).map(|term| &term.column))
        } else {
            0..self.scratch.len()
        };
        self.scratch[sites.clone()].fill(shift);
        for (terms, sign) in [(before, -1.0), (after, 1.0)] {
            terms
                .iter()
                .for_each(|term| term.column.add_to(&mut self.scratch, sign * term.coefficient));
        }
        sites
    }

    /// Decides whether `terms` give way to `moved` as they are, while the intercept shifts.
    pub fn try_changing(
        &mut self,
        terms: &mut Vec<Term>,
        mut moved: Vec<Term>,
        shift: f64,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> bool {
        let sites = self.change(terms, &moved, shift);
        let accepted = self.try_scratch(sites, log_ratio, rng);
        if accepted {
            std::mem::swap(terms, &mut moved);
        }
        self.block.retire(moved);
        accepted
    }

    /// Decides whether to add some columns, each times a coefficient, to the fit.
    pub fn try_adding<'c>(
        &mut self,
        terms: impl Iterator<Item = (&'c Column, f64)>,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> bool {
        self.sum(terms);
        self.try_scratch(0..self.scratch.len(), log_ratio, rng)
    }

    /// Decides on the change in the fit that `scratch` holds at these sites.
    fn try_scratch(&mut self, sites: Range<usize>, log_ratio: f64, rng: &mut Rng) -> bool {
        let excess = self.exact.propose(self.sites, sites.clone(), &self.scratch);
        let (Quadratic { precision, score }, change) =
            (&mut self.block.likelihood, &self.scratch[sites.clone()]);
        let (precision, score) = (&precision[sites.clone()], &mut score[sites]);
        let gain = vector::dot(score, change)
            - 0.5 * vector::sum(precision, change, |p, change| p * change * change);
        let accepted = random::accept(gain + excess + log_ratio, rng);
        if accepted {
            self.exact.accept();
            score
                .iter_mut()
                .zip(precision)
                .zip(change)
                .for_each(|((score, p), change)| *score -= p * change);
        }
        accepted
    }

    /// Takes up the likelihood of a finer workspace, summed by bin. `terms` there are `copies` here.
    /// The sums are taken without the terms, so they do not depend on them.
    pub fn begin_on_bins(&mut self, fine: &mut Workspace, terms: &[Term], copies: &[Term]) {
        fine.sum(terms.iter().map(|term| (&term.column, term.coefficient)));
        let Quadratic { precision, score } = &fine.block.likelihood;
        for ((fit, precision), score) in
            fine.scratch.iter_mut().zip(precision.iter()).zip(score.iter())
        {
            *fit = score + precision * *fit;
        }
        self.sites.sum_by_site(precision, &mut self.block.likelihood.precision);
        self.sites.sum_by_site(&fine.scratch, &mut self.block.likelihood.score);
        self.block.absorb(copies, 1.0);
    }

    /// How far the quadratic log likelihood is below its maximum.
    pub fn misfit(&self) -> f64 {
        let Quadratic { precision, score } = &self.block.likelihood;
        vector::sum(precision, score, |precision, score| {
            vector::cut(precision > 0.0, 0.5 * score * score / precision)
        })
    }
}
