//! One pass over a field and its Gaussian parts, where there are many rows.
//!
//! Reversible moves on bins make one proposal, which the rows accept or refuse: a surrogate transition (Liu
//! 2001, section 9.4). Atoms that are too fine for the bins touch few rows, and move on those.

use rand::seq::SliceRandom;

use super::binning::Binning;
use super::block::Regressor;
use super::field::FieldSampler;
use super::gaussian::PartSampler;
use super::partition::{Effort, Partition};
use super::pass::{Pass, Phase};
use super::posterior::TermSet;
use super::surrogate::{Surrogate, true_gain};
use super::workspace::Workspace;
use crate::dictionary::{Atom, Jump};
use crate::error::Result;
use crate::gaussian::GaussianDraw;
use crate::likelihood::Conditional;
use crate::model::{Draw, Field, FieldDraw, Model};
use crate::numeric::{random, vector};
use crate::serial::SerialDraw;

/// An atom moves on the bins if its detail spans the first number of them, and on the rows if it spans under
/// the second. The two overlap, so that an atom can walk from either kind to the other.
const COARSE: f64 = 1.5;
const FINE: f64 = 3.0;

/// Group effects can stand in for the atoms that cover this much of the axis, and for this many modes of a part. Their
/// moves on the rows are dear, so they get this share of the usual number.
const BROAD: f64 = 0.1;
const BROAD_MODES: usize = 6;
const BROAD_EFFORT: f64 = 0.125;

/// A visit to the rows costs about as much as a round of moves on the bins, if there are this many rows to a
/// site. With more, a proposal is made of several rounds.
const ROWS_PER_SITE: usize = 100;
const MOST_ROUNDS: usize = 8;

/// A chain that is still travelling would stall on the exact test. So warm-up forgives the surrogate this
/// share of the gain that it promised, and this much more.
const FORGIVEN_SHARE: f64 = 0.7;
const FORGIVEN: f64 = 3.0;

/// In warm-up, a refusal multiplies the surrogate's precision by the first number, up to the second, which
/// shortens the steps (Levenberg 1944). An acceptance undoes that.
const DAMPING: [f64; 2] = [4.0, 256.0];

pub struct BinnedSampler<'a> {
    model: &'a Model,
    set: &'a TermSet,
    binning: &'a Binning,
    /// The field's number in the model.
    number: usize,
    effort: Effort,
    workspace: Workspace<'a>,
    parts: PartSampler<'a>,
    /// The terms' sum at each row, and room for that of a proposal.
    values: Vec<f64>,
    proposed: Vec<f64>,
    /// In sampling, that sum and the intercept in the chain's reference. Warm-up refers to the current state.
    reference: Option<(Vec<f64>, f64)>,
    damping: f64,
}

#[derive(Clone, Copy)]
enum Stage {
    Shared,
    Parts,
    Atoms,
}

impl<'a> BinnedSampler<'a> {
    /// `None` if the set has no bins.
    pub fn new(model: &'a Model, set: &'a TermSet, draw: &Draw, effort: Effort) -> Option<Self> {
        let (binning, number) = set.binning.as_ref().zip(set.field)?;
        let mut sampler = Self {
            model,
            set,
            binning,
            number,
            effort,
            workspace: Workspace::new(&set.sites, false),
            parts: PartSampler::new(model, set, effort),
            values: Vec::new(),
            proposed: Vec::new(),
            reference: None,
            damping: 1.0,
        };
        sampler.values = sampler.at_rows(draw);
        Some(sampler)
    }

    fn field(&self) -> &'a Field {
        &self.model.fields[self.number]
    }

    fn at_rows(&self, draw: &Draw) -> Vec<f64> {
        let mut values = vec![0.0; self.binning.row_count()];
        self.binning.evaluate(self.field(), &draw.fields[self.number], &draw.parts, &mut values);
        values
    }

    pub fn refer_to(&mut self, draw: &Draw) {
        self.reference = Some((self.at_rows(draw), draw.intercepts[self.set.predictor]));
    }

    pub fn add_to(&self, eta: &mut [f64]) {
        vector::fold(&self.values, eta, |eta, value| eta + value);
    }

    /// Updates the hyperparameters, and makes one surrogate transition.
    pub fn pass(
        &mut self,
        fields: &mut [FieldDraw],
        parts: &mut [GaussianDraw],
        serial: SerialDraw,
        pass: &mut Pass,
    ) -> Result<()> {
        let (field, draw, intercept) = (self.field(), &mut fields[self.number], *pass.intercept);
        let values = &self.values[..];
        let (reference, level) =
            self.reference.as_ref().map_or((values, intercept), |it| (&it.0, it.1));
        let departure = |row: usize| values[row] - reference[row] + (intercept - level);
        let markov = self.model.serial.as_ref().map(|prior| prior.markov(serial));
        let Surrogate { quadratic, serial } =
            Surrogate::new(self.binning, pass, markov, departure, self.damping);

        let mut sampler = FieldSampler::new(field, &self.set.sites, draw, self.effort);
        let jumps = draw.jumps.clone();
        let atoms = sampler.update_hyperparameters(draw, pass);
        let before = (FieldDraw { jumps, ..draw.clone() }, parts.to_vec());
        let on_bins = &mut Pass {
            conditional: &Conditional::default(),
            quadratic: &quadratic,
            serial: serial.as_ref(),
            intercept: pass.intercept,
            tally: pass.tally,
            rng: pass.rng,
            ..*pass
        };
        let promised = self.move_on_bins(&mut sampler, atoms, draw, parts, on_bins)?;

        self.proposed.resize(self.values.len(), 0.0);
        self.binning.evaluate(field, draw, parts, &mut self.proposed);
        let shift = *pass.intercept - intercept;
        let change = self.proposed.iter().zip(&self.values).map(|(new, old)| new - old + shift);
        let is_warm_up = pass.phase != Phase::Sampling;
        let forgiven = if is_warm_up { FORGIVEN + FORGIVEN_SHARE * promised.max(0.0) } else { 0.0 };
        let gain = true_gain(pass, change);
        let accepted = random::accept(gain - promised + forgiven, pass.rng);
        if accepted {
            std::mem::swap(&mut self.values, &mut self.proposed);
        } else {
            (*draw, *pass.intercept) = (before.0, intercept);
            parts.clone_from_slice(&before.1);
        }
        // The spread is seldom updated, and so gives its room back.
        if self.model.family.is_spread(self.set.predictor) {
            self.proposed = Vec::new();
        }
        if is_warm_up {
            let factor = if accepted { DAMPING[0].recip() } else { DAMPING[0] };
            self.damping = (self.damping * factor).clamp(1.0, DAMPING[1]);
        }
        Ok(())
    }

    /// Returns what the surrogate's log likelihood has gained. Each stage is reversible, and a random
    /// order makes the whole so.
    fn move_on_bins(
        &mut self,
        sampler: &mut FieldSampler,
        mut atoms: Vec<Regressor>,
        draw: &mut FieldDraw,
        parts: &mut [GaussianDraw],
        pass: &mut Pass,
    ) -> Result<f64> {
        let (field, binning, effort) = (self.field(), self.binning, self.effort);
        let is_coarse =
            |atom: &Atom| binning.rows.is_none() || binning.resolution(field, atom) >= COARSE;
        self.workspace.begin(pass);
        let (start, mut score) = (self.at_sites(&atoms, parts, *pass.intercept), self.score());
        let rounds = binning.row_count() / (ROWS_PER_SITE * binning.firsts.len());
        let mut stages =
            [Stage::Shared, Stage::Parts, Stage::Atoms].repeat(rounds.clamp(1, MOST_ROUNDS));
        stages.shuffle(pass.rng);
        for stage in stages {
            let workspace = &mut self.workspace;
            match stage {
                Stage::Shared => atoms = sampler.update_shared(atoms, draw, workspace, pass)?,
                Stage::Parts => {
                    let (mut coarse, fine) = split(atoms, &is_coarse);
                    let is_collapsible = sampler.is_collapsible(draw, coarse.len());
                    let collapsed = if is_collapsible { &mut coarse[..] } else { &mut [] };
                    self.parts.update(parts, collapsed, workspace, pass);
                    atoms = coarse.into_iter().chain(fine).collect();
                }
                Stage::Atoms => {
                    let (coarse, fine) = split(atoms, &is_coarse);
                    let partition =
                        Partition::new(field, draw, effort).within(&is_coarse, fine.len());
                    let mut modes = self.parts.lend(parts, pass.noise, workspace);
                    atoms = partition.update(coarse, &mut modes, workspace, pass)?;
                    atoms.extend(fine);
                    self.parts.take_back(modes, parts, workspace);
                }
            }
        }
        // A quadratic gains the change times the mean of the scores at its two ends.
        let mut change = self.at_sites(&atoms, parts, *pass.intercept);
        vector::fold(&start, &mut change, |end, start| end - start);
        vector::fold(&self.score(), &mut score, |start, end| 0.5 * (start + end));
        draw.jumps.extend(atoms.into_iter().filter_map(Regressor::into_jump));
        Ok(vector::sum(&change, &score, |change, score| change * score))
    }

    fn score(&self) -> Vec<f64> {
        self.workspace.block.likelihood.quadratic.score.to_vec()
    }

    fn at_sites(&mut self, atoms: &[Regressor], parts: &[GaussianDraw], level: f64) -> Vec<f64> {
        let atoms = atoms.iter().map(|atom| (&atom.column, atom.coefficient));
        self.workspace.sum(atoms.chain(self.parts.columns(parts)));
        self.workspace.scratch.iter().map(|value| value + level).collect()
    }

    /// Moves on the rows the atoms that are too fine for the bins.
    pub fn move_fine_atoms(
        &mut self,
        fields: &mut [FieldDraw],
        parts: &[GaussianDraw],
        pass: &mut Pass,
    ) -> Result<()> {
        let (field, binning) = (self.field(), self.binning);
        let is_fine = |atom: &Atom| binning.resolution(field, atom) < FINE;
        // The intercept would tie every move to all the rows.
        pass.intercept_variance = 0.0;
        let draw = &mut fields[self.number];
        if self.move_on_rows(draw, (&is_fine, self.effort), &mut Vec::new(), pass)? {
            binning.evaluate(field, draw, parts, &mut self.values);
        }
        Ok(())
    }

    /// The bins hold any group effects still. So this moves on the rows what could trade places with those, while they
    /// are integrated out: the broad atoms, and the first modes of each part.
    pub fn move_with_groups(
        &mut self,
        fields: &mut [FieldDraw],
        parts: &mut [GaussianDraw],
        pass: &mut Pass,
    ) -> Result<()> {
        let (field, binning, draw) = (self.field(), self.binning, &mut fields[self.number]);
        let is_broad = |atom: &Atom| {
            let (start, end) = field.dictionary.extent(atom);
            end - start > BROAD
        };
        let (mut places, mut modes) = (Vec::new(), Vec::new());
        for &(k, _) in &self.set.parts {
            let sds = self.model.parts[k].basis.deviations(parts[k].hyperparameters, pass.noise);
            for (mode, &sd) in sds.iter().enumerate().take(BROAD_MODES).filter(|it| *it.1 > 0.0) {
                let (coefficient, column) =
                    (parts[k].weights[mode], binning.mode_at_rows(k, mode, sds.len()));
                places.push((k, mode));
                modes.push(Regressor { atom: None, coefficient, variance: sd * sd, column });
            }
        }
        let effort =
            Effort { moves_per_atom: BROAD_EFFORT * self.effort.moves_per_atom, ..self.effort };
        self.move_on_rows(draw, (&is_broad, effort), &mut modes, pass)?;
        places
            .into_iter()
            .zip(modes)
            .for_each(|((k, mode), it)| parts[k].weights[mode] = it.coefficient);
        binning.evaluate(field, draw, parts, &mut self.values);
        Ok(())
    }

    /// Moves the atoms in a `scope` on the rows, with the `modes` in their blocks. Says whether there was or is any.
    fn move_on_rows(
        &self,
        draw: &mut FieldDraw,
        (scope, effort): (&dyn Fn(&Atom) -> bool, Effort),
        modes: &mut Vec<Regressor>,
        pass: &mut Pass,
    ) -> Result<bool> {
        let (field, Some(sites)) = (self.field(), &self.binning.rows) else { return Ok(false) };
        let variances = field.levy.update(&mut draw.theta, &draw.jumps, pass.rng);
        let regressor = |(Jump { coefficient, atom }, variance)| Regressor {
            atom: Some(atom),
            coefficient,
            variance,
            ..Regressor::default()
        };
        let atoms = draw.jumps.drain(..).zip(variances).map(regressor).collect();
        let (own, others) = split(atoms, scope);
        let workspace = &mut Workspace::new(sites, false);
        workspace.begin(pass);
        let own = workspace.copy_regressors(field, &draw.mixture, &own);
        let was_empty = own.is_empty();
        let partition = Partition::new(field, draw, effort).within(scope, others.len());
        let own = partition.update(own, modes, workspace, pass)?;
        let is_unchanged = was_empty && own.is_empty();
        draw.jumps.extend(others.into_iter().chain(own).filter_map(Regressor::into_jump));
        Ok(!is_unchanged)
    }
}

/// The atoms that pass a test, and the rest.
fn split(atoms: Vec<Regressor>, test: &dyn Fn(&Atom) -> bool) -> (Vec<Regressor>, Vec<Regressor>) {
    atoms.into_iter().partition(|regressor| regressor.atom.as_ref().is_some_and(test))
}
