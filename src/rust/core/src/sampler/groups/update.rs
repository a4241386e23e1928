//! Updates one group term: the covariance of its population, and its effects.
//!
//! The covariance moves first given the effects, which is cheap and mixes well if the data pin those down. It then
//! moves with the effects integrated out, which mixes well if they do not. Where the likelihood is not Gaussian, the
//! effects keep their deviates from the approximate posterior, and the true likelihood has the last word.

use nalgebra::DMatrixView;

use super::levels::{Readings, Solution};
use super::{Grouping, Nest, add_scaled};
use crate::grouped::{GroupDraw, Grouped, Population};
use crate::numeric::random::{self, Rng};
use crate::sampler::exact::Exact;
use crate::sampler::sites::Sites;
use crate::sampler::tally::{Move, Tally};

/// The walks for each unknown of the covariance: given the effects, and with those integrated out.
const GIVEN_WALKS: usize = 8;
const COLLAPSED_WALKS: usize = 5;
/// The latter are fewer, down to two in all, where they would cost more than this many multiplications and so many for
/// each row. The true likelihood costs the last number for each row.
const COLLAPSED_BUDGET: [usize; 2] = [40_000, 3];
const EXACT_COST: usize = 2;
/// A step is between the standard error that all the levels would give, and this. Its place between them, on the log
/// scale, is a uniform number to a power: effects that are given leave little room for a long step.
const LONGEST_STEP: f64 = 2.0;
const GIVEN_POWER: i32 = 2;
/// Where the likelihood is not Gaussian, each level is refreshed with each of these shares of new noise in turn.
const SHAKES: [f64; 2] = [1.0, 0.5];

pub struct GroupUpdate<'a> {
    pub prior: &'a Grouped,
    pub grouping: &'a Grouping,
    /// The likelihood, with what is under the term integrated out.
    pub nest: &'a Nest<'a>,
    /// The true likelihood, at one site for each row.
    pub exact: &'a mut Exact,
    pub rows: &'a Sites,
}

/// The effects, as a change from those at the start and as deviates from their approximate posterior.
struct State {
    solution: Solution,
    deviates: Vec<f64>,
    change: Vec<f64>,
}

/// The standard deviations, the partial correlations, and a curve's size and shape.
fn unknowns(prior: &Grouped, population: &Population) -> usize {
    population.sds.len() + population.partials.len() + 2 * usize::from(prior.curve.is_some())
}

/// Stretches one column of the covariance's root, or adds to it a multiple of a later one, and gives the log Jacobian.
/// In the effects' own standardised coordinates each such step is as long as any other, however they are correlated.
fn walk_root(current: &Population, step: f64, rng: &mut Rng) -> (Population, f64) {
    let mut root = current.root();
    let [a, b] = [(); 2].map(|()| random::index(root.nrows(), rng));
    let added = root.column(a.max(b)) * if a == b { step.exp_m1() } else { step };
    root.column_mut(a.min(b)).axpy(1.0, &added, 1.0);
    let (next, stretched) = (current.with_root(&root), if a == b { root.nrows() - a } else { 0 });
    let log_jacobian = step * stretched as f64 + current.log_jacobian() - next.log_jacobian();
    (next, log_jacobian)
}

/// A walk in one direction, and the log ratio of its prior. `None` if the prior rules it out.
fn walk(
    prior: &Grouped,
    current: &Population,
    power: i32,
    rng: &mut Rng,
) -> Option<(Population, f64)> {
    let shortest = 1.2 / (prior.levels as f64).sqrt();
    let length = shortest * (LONGEST_STEP / shortest).powf(random::uniform(rng).powi(power));
    let step = length * random::normal(rng);
    let (mut next, which) = (current.clone(), random::index(unknowns(prior, current), rng));
    let mut log_ratio = 0.0;
    if !next.partials.is_empty()
        && which < next.sds.len() + next.partials.len()
        && !random::one_in(4, rng)
    {
        (next, log_ratio) = walk_root(current, step, rng);
    } else if let Some(sd) = next.sds.get_mut(which) {
        *sd *= step.exp();
    } else if let Some(partial) = next.partials.get_mut(which - current.sds.len()) {
        *partial = (partial.atanh() + step).tanh();
    } else if random::coin(rng) {
        next.curve.size *= step.exp();
    } else {
        // The data fix the deviations of some modes, so the size moves with the shape to hold one of them still.
        next.curve.shape += step;
        let [before, after] = [current, &next].map(|it| prior.curve_deviations(it.curve));
        let mode = random::index(before.len(), rng);
        next.curve.size *= before[mode] / after[mode];
    }
    log_ratio += prior.log_prior(&next) - prior.log_prior(current);
    prior.admits(&next).then_some((next, log_ratio))
}

fn walk_given_effects(prior: &Grouped, draw: &mut GroupDraw, rng: &mut Rng) {
    let effects = DMatrixView::from_slice(&draw.effects, prior.rank(), prior.levels);
    let squares = effects * effects.transpose();
    // A new chain has no effects yet, and so nothing to go by.
    if squares.trace() == 0.0 {
        return;
    }
    let log_likelihood = |population: &Population| {
        let precision = prior.precision(population);
        prior.levels as f64 * precision.log_root - 0.5 * precision.matrix.dot(&squares)
    };
    let mut current = log_likelihood(&draw.population);
    for _ in 0..GIVEN_WALKS * unknowns(prior, &draw.population) {
        let Some((next, log_ratio)) = walk(prior, &draw.population, GIVEN_POWER, rng) else {
            continue;
        };
        let proposed = log_likelihood(&next);
        if random::accept(log_ratio + proposed - current, rng) {
            (draw.population, current) = (next, proposed);
        }
    }
}

impl GroupUpdate<'_> {
    /// Updates the effects, and with a tally the population too. Gives the change in each row.
    pub fn run(
        mut self,
        draw: &mut GroupDraw,
        tally: Option<&mut Tally>,
        rng: &mut Rng,
    ) -> Vec<f64> {
        if tally.is_some() {
            walk_given_effects(self.prior, draw, rng);
        }
        let left = self.nest.left_of_modes(self.grouping);
        let readings = self.nest.readings(self.grouping, &left);
        let solution = readings.solve(&self.prior.precision(&draw.population), &draw.effects);
        let deviates = solution.means.iter().map(|mean| -mean).collect();
        let mut state = State { solution, deviates, change: vec![0.0; draw.effects.len()] };
        if let Some(tally) = tally {
            let (rows, [fixed, of_row]) = (self.grouping.of_row.len(), COLLAPSED_BUDGET);
            let cost = self.prior.levels * self.prior.rank().pow(2)
                + EXACT_COST * rows * usize::from(self.exact.is_needed());
            let most = COLLAPSED_WALKS * unknowns(self.prior, &draw.population);
            for _ in 0..((fixed + of_row * rows) / cost).clamp(2, most) {
                let accepted = self.try_walk(draw, &mut state, (&readings, &left), rng);
                tally.record((Move::Resize, accepted.into()));
            }
        }
        for &share in &SHAKES[..if self.exact.is_needed() { SHAKES.len() } else { 1 }] {
            self.refresh(&mut state, share, &left, rng);
        }
        add_scaled(&mut draw.effects, 1.0, &state.change);
        let mut change = vec![0.0; self.grouping.of_row.len()];
        self.grouping.add_to(&state.change, &mut change);
        change
    }

    /// How much more the true likelihood gains than the quadratic, if the effects' change goes from one value to another.
    fn propose(&mut self, from: &[f64], to: &[f64], left: &[f64]) -> f64 {
        let step = Vec::from_iter(to.iter().zip(from).map(|(to, from)| to - from));
        let mut change = vec![0.0; self.grouping.of_row.len()];
        self.grouping.scatter(left, &step, |row, value| change[row] = value);
        self.exact.propose(self.rows, 0..change.len(), &change)
    }

    fn try_walk(
        &mut self,
        draw: &mut GroupDraw,
        state: &mut State,
        (readings, left): (&Readings, &[f64]),
        rng: &mut Rng,
    ) -> bool {
        let Some((next, mut log_ratio)) = walk(self.prior, &draw.population, 1, rng) else {
            return false;
        };
        let solution = readings.solve(&self.prior.precision(&next), &draw.effects);
        log_ratio += solution.evidence - state.solution.evidence;
        let change = self.exact.is_needed().then(|| solution.change(&state.deviates));
        log_ratio +=
            change.as_ref().map_or(0.0, |change| self.propose(&state.change, change, left));
        let accepted = random::accept(log_ratio, rng);
        if accepted {
            self.exact.accept();
            (draw.population, state.solution) = (next, solution);
            change.into_iter().for_each(|change| state.change = change);
        }
        accepted
    }

    /// Mixes a share of new noise into the deviates. The levels are independent, so each accepts or refuses alone.
    fn refresh(&mut self, state: &mut State, share: f64, left: &[f64], rng: &mut Rng) {
        let kept = (1.0 - share * share).sqrt();
        let shake = |deviate: &f64| kept * deviate + share * random::normal(rng);
        let deviates = Vec::from_iter(state.deviates.iter().map(shake));
        let change = state.solution.change(&deviates);
        if !self.exact.is_needed() {
            return (state.deviates, state.change) = (deviates, change);
        }
        self.propose(&state.change, &change, left);
        let Grouping { rank, levels, of_row, .. } = self.grouping;
        let mut gains = vec![0.0; *levels];
        self.exact.gains().zip(of_row).for_each(|(gain, &level)| gains[level as usize] += gain);
        let accepted = Vec::from_iter(gains.into_iter().map(|gain| random::accept(gain, rng)));
        self.exact.accept_where(|row| accepted[of_row[row] as usize]);
        for place in (0..change.len()).filter(|place| accepted[place / rank]) {
            (state.deviates[place], state.change[place]) = (deviates[place], change[place]);
        }
    }
}
