//! Updates the Gaussian parts of a set of terms: whether each is present, its size and shape, and its weights.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::block::Regressor;
use super::collapsed::Collapsed;
use super::column::Column;
use super::partition::Effort;
use super::pass::{Pass, Phase};
use super::posterior::TermSet;
use super::tally::Move;
use super::workspace::Workspace;
use crate::gaussian::{Gaussian, GaussianDraw, Hyperparameters, log_normal_kernel};
use crate::model::Model;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::dot;

/// A mode is strong if the data's precision of its weight is this many times the prior's.
const STRONG: f64 = 3.0;
/// The most modes of one part that are integrated out together. The cost grows as their cube.
const MOST_COLLAPSED: usize = 128;
/// A part of more modes than this is costly, and such parts take turns. Each has this share of the passes
/// for each move that an atom gets.
const COSTLY_RANK: usize = 48;
const COSTLY_SHARE: f64 = 0.03;
/// The share of updates in which absent parts take part, so that any part may be born or die.
const SWITCH_SHARE: f64 = 0.5;
const WALKS: usize = 2;
/// The most variables that an update tries to add to a part or to drop.
const TOGGLES: usize = 4;
/// A walk's step in the log size, or in the shape over half its range, is log-uniform between these.
const STEPS: [f64; 2] = [0.1, 1.5];

struct Part<'a> {
    /// Its number in the model.
    number: usize,
    prior: &'a Gaussian,
    modes: &'a [Column],
    /// Each mode's mean square over the sites.
    squares: Vec<f64>,
}

/// A part in a collapsed update: which of its modes are there, and where among the columns.
struct Member<'p, 'a> {
    part: &'p Part<'a>,
    modes: Range<usize>,
    columns: Range<usize>,
}

pub struct PartSampler<'a> {
    parts: Vec<Part<'a>>,
    effort: Effort,
    /// The part's number and the mode of each regressor that is lent to the blocks of atoms.
    lent: Vec<(usize, usize)>,
}

impl<'a> PartSampler<'a> {
    pub fn new(model: &'a Model, set: &'a TermSet, effort: Effort) -> Self {
        let square = |Column { values, .. }: &Column| dot(values, values) / values.len() as f64;
        let part = |(number, modes): &'a (usize, Vec<Column>)| Part {
            number: *number,
            prior: &model.parts[*number],
            modes,
            squares: modes.iter().map(square).collect(),
        };
        Self { parts: set.parts.iter().map(part).collect(), effort, lent: Vec::new() }
    }

    /// The modes with their weights, but for any of zero.
    pub fn columns(&self, draws: &[GaussianDraw]) -> impl Iterator<Item = (&Column, f64)> {
        let of_part =
            |part: &Part<'a>| part.modes.iter().zip(draws[part.number].weights.iter().copied());
        self.parts.iter().flat_map(of_part).filter(|&(_, weight)| weight != 0.0)
    }

    /// The parts of this update. The choice depends on nothing that the update can change.
    fn members(
        &self,
        draws: &[GaussianDraw],
        switches: bool,
        rng: &mut Rng,
    ) -> Vec<Member<'_, 'a>> {
        let is_costly = |part: &&Part| part.modes.len() > COSTLY_RANK && part.prior.is_learned();
        let costly: Vec<usize> =
            self.parts.iter().filter(is_costly).map(|part| part.number).collect();
        let share = (COSTLY_SHARE * self.effort.moves_per_atom).min((costly.len() as f64).recip());
        let turn = costly.get((random::uniform(rng) / share) as usize);
        let (mut members, mut start) = (Vec::new(), 0);
        for part in &self.parts {
            let rank = part.modes.len();
            let is_present =
                draws[part.number].hyperparameters.size > 0.0 || part.prior.basis.follows_noise();
            let is_due = turn == Some(&part.number) || !is_costly(&part);
            if is_due && (switches || is_present) {
                let runs = rank.div_ceil(MOST_COLLAPSED);
                let run = random::index(runs, rng);
                let modes = run * rank / runs..(run + 1) * rank / runs;
                members.push(Member { part, columns: start..start + modes.len(), modes });
                start = members[members.len() - 1].columns.end;
            }
        }
        members
    }

    /// Updates the parts, with their weights, the intercept and the coefficients of `atoms` integrated out.
    pub fn update(
        &self,
        draws: &mut [GaussianDraw],
        atoms: &mut [Regressor],
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) {
        if self.parts.is_empty() || !pass.is_full {
            return;
        }
        let switches = pass.phase > Phase::Settling && random::uniform(pass.rng) < SWITCH_SHARE;
        let members = self.members(draws, switches, pass.rng);
        if members.is_empty() {
            return;
        }
        let (mut columns, mut coefficients, mut deviations) = (Vec::new(), Vec::new(), Vec::new());
        for Member { part, modes, .. } in &members {
            let GaussianDraw { hyperparameters, weights } = &draws[part.number];
            columns.extend(&part.modes[modes.clone()]);
            coefficients.extend(&weights[modes.clone()]);
            deviations
                .extend(&part.prior.basis.deviations(*hyperparameters, pass.noise)[modes.clone()]);
        }
        let (first_atom, intercept) = (columns.len(), workspace.take_intercept(pass));
        for regressor in atoms.iter().chain([&intercept]) {
            columns.push(&regressor.column);
            coefficients.push(regressor.coefficient);
            deviations.push(regressor.variance.sqrt());
        }
        let collapsed = Collapsed::new(columns, coefficients, &deviations, workspace, pass.rng);
        let coefficients = collapsed.map(|mut collapsed| {
            let mut steps = Vec::new();
            for member in members.iter().filter(|member| member.part.prior.is_learned()) {
                let switch = (switches && member.part.prior.chance < 1.0).then_some(Move::Switch);
                let kinds = switch.into_iter().chain([Move::Resize; WALKS]);
                let kinds = kinds.chain(std::iter::repeat_n(
                    Move::Toggle,
                    TOGGLES.min(member.part.prior.basis.variables()),
                ));
                steps.extend(kinds.map(|kind| (member, kind)));
            }
            // A random order makes the update reversible, which a surrogate transition needs.
            steps.shuffle(pass.rng);
            for (member, kind) in steps {
                let draw = &mut draws[member.part.number];
                member.advance(kind, draw, &mut deviations, (&mut collapsed, workspace), pass);
            }
            collapsed.close(workspace, pass.rng)
        });
        workspace.return_intercept(intercept, pass);
        let Some(coefficients) = coefficients else { return };
        for Member { part, modes, columns } in members {
            draws[part.number].weights[modes].copy_from_slice(&coefficients[columns]);
        }
        let others =
            atoms.iter_mut().map(|atom| &mut atom.coefficient).chain([&mut *pass.intercept]);
        others.zip(&coefficients[first_atom..]).for_each(|(out, value)| *out = *value);
    }

    /// The strongest modes, as regressors. They compete with atoms, so they join the atoms' blocks.
    pub fn lend(
        &mut self,
        draws: &[GaussianDraw],
        noise: f64,
        workspace: &mut Workspace,
    ) -> Vec<Regressor> {
        let total: f64 = workspace.block.likelihood.quadratic.precision.iter().sum();
        let mut strong = Vec::new();
        for part in &self.parts {
            let deviations = part.prior.basis.deviations(draws[part.number].hyperparameters, noise);
            let strengths =
                deviations.iter().zip(&part.squares).map(|(sd, square)| total * square * sd * sd);
            let modes = strengths.enumerate().filter(|&(_, strength)| strength > STRONG);
            strong.extend(modes.map(|(k, strength)| (strength, part, k, deviations[k])));
        }
        strong.sort_by(|a, b| b.0.total_cmp(&a.0));
        strong.truncate(self.effort.atoms_per_block as usize);
        self.lent = strong.iter().map(|&(_, part, k, _)| (part.number, k)).collect();
        let regressor = |(_, part, k, sd): (f64, &Part, usize, f64)| Regressor {
            atom: None,
            coefficient: draws[part.number].weights[k],
            variance: sd * sd,
            column: workspace.block.copy(&part.modes[k]),
        };
        strong.into_iter().map(regressor).collect()
    }

    pub fn take_back(
        &self,
        modes: Vec<Regressor>,
        draws: &mut [GaussianDraw],
        workspace: &mut Workspace,
    ) {
        for (&(part, k), mode) in self.lent.iter().zip(&modes) {
            draws[part].weights[k] = mode.coefficient;
        }
        workspace.retire(modes);
    }
}

impl Member<'_, '_> {
    /// Proposes new hyperparameters. `deviations` are the prior's for all the collapsed columns.
    fn advance(
        &self,
        kind: Move,
        draw: &mut GaussianDraw,
        deviations: &mut Vec<f64>,
        (collapsed, workspace): (&mut Collapsed, &mut Workspace),
        pass: &mut Pass,
    ) {
        let (prior, current) = (self.part.prior, draw.hyperparameters);
        let (next, log_ratio) = match kind {
            Move::Switch => switch(prior, current, pass.rng),
            _ if current.size == 0.0 => return,
            Move::Toggle => toggle(prior, current, pass.rng),
            _ => (walk(prior, current, pass.rng), 0.0),
        };
        let accepted = prior.admits(next) && {
            let (before, after) = (
                prior.basis.deviations(current, pass.noise),
                prior.basis.deviations(next, pass.noise),
            );
            let held =
                (0..after.len()).filter(|k| !self.modes.contains(k) && before[*k] != after[*k]);
            let held: f64 = held
                .map(|k| {
                    log_normal_kernel(draw.weights[k], after[k])
                        - log_normal_kernel(draw.weights[k], before[k])
                })
                .sum();
            let mut proposed = deviations.clone();
            proposed[self.columns.clone()].copy_from_slice(&after[self.modes.clone()]);
            let accepted =
                collapsed.try_deviations(&proposed, log_ratio + held, workspace, pass.rng);
            if accepted {
                (*deviations, draw.hyperparameters) = (proposed, next);
            }
            accepted
        };
        pass.tally.record((kind, accepted.into()));
    }
}

/// The birth of the whole part from its prior, or its death, with the log of the prior odds.
fn switch(prior: &Gaussian, current: Hyperparameters, rng: &mut Rng) -> (Hyperparameters, f64) {
    let (is_birth, log_odds) = (current.size == 0.0, (prior.chance / (1.0 - prior.chance)).ln());
    (prior.draw_given(is_birth, rng), if is_birth { log_odds } else { -log_odds })
}

fn toggle(prior: &Gaussian, current: Hyperparameters, rng: &mut Rng) -> (Hyperparameters, f64) {
    let variables = prior.basis.variables();
    let kept = current.kept.toggled(random::index(variables, rng));
    (
        Hyperparameters { kept, ..current },
        kept.log_prior(variables) - current.kept.log_prior(variables),
    )
}

fn walk(prior: &Gaussian, current: Hyperparameters, rng: &mut Rng) -> Hyperparameters {
    let [lower, upper] = prior.shape_range();
    let step = random::between(STEPS[0].ln(), STEPS[1].ln(), rng).exp();
    Hyperparameters {
        size: current.size * (step * random::normal(rng)).exp(),
        shape: current.shape
            + 0.5 * (upper - lower) * step * random::normal(rng) * f64::from(random::coin(rng)),
        ..current
    }
}
