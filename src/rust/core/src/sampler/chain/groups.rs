//! A chain's updates of its group terms.

use super::Chain;
use crate::numeric::random::{self, Rng};
use crate::sampler::groups::{GroupUpdate, Grouping, Nest, Nesting};
use crate::sampler::pass::Phase;

/// Where one round of updates gives no exact draw of the effects, there are this many.
const REDRAWING_ROUNDS: usize = 3;

/// The further turns of serial noise and group terms visit up to this many rows in all, and are at most this many.
const TURN_ROWS: usize = 2000;
const MOST_TURNS: usize = 3;

impl Chain<'_> {
    /// Updates a term, with what is `below` it integrated out. The likelihood of its predictor must be set up.
    fn update_group(&mut self, grouping: &Grouping, below: &Nesting, learns: bool, rng: &mut Rng) {
        let model = self.posterior.model;
        let (prior, rows) = (&model.groups[grouping.number], self.posterior.each_row());
        let serial = if below.has_serial { self.serial_posterior(prior.predictor) } else { None };
        let states = self.states_of(prior.predictor);
        let draws = &mut self.state.draw.groups;
        let nest = Nest::new(model, below, draws, &self.quadratic, serial.as_ref());
        let exact = &mut self.exact;
        exact.reset(rows, &self.conditional, &self.quadratic, &self.eta[prior.predictor], None);
        let update = GroupUpdate { prior, grouping, nest: &nest, exact, rows };
        let change =
            update.run(&mut draws[grouping.number], learns.then_some(&mut self.tally), rng);
        let change = nest.follow(draws, change);
        if let Some(serial) = &serial {
            serial.follow(&mut self.state.serial[states], change.iter().copied());
        }
        self.sum_predictor(prior.predictor);
    }

    /// Serial noise and group effects trade places slowly, so where rows are few they take several turns. The number
    /// depends on nothing that the turns can change.
    pub(super) fn update_groups(&mut self, phase: Phase, rng: &mut Rng) {
        let has_both = self.state.draw.has_serial() && !self.state.draw.groups.is_empty();
        let turns = if has_both { (TURN_ROWS / self.y.len()).min(MOST_TURNS) } else { 0 };
        self.update_each_group(phase, rng);
        for _ in 0..turns {
            for predictor in 0..self.state.draw.serial.len() {
                self.update_serial(predictor, phase, false, rng);
            }
            self.update_each_group(phase, rng);
        }
    }

    /// The coarsest term is first, so that under a Gaussian likelihood a nest's effects are one joint draw.
    fn update_each_group(&mut self, phase: Phase, rng: &mut Rng) {
        for (predictor, groups) in self.posterior.group_terms.iter().enumerate() {
            for (grouping, below) in &groups.terms {
                self.condition(predictor, phase, rng);
                self.update_group(grouping, below, true, rng);
            }
        }
    }

    /// Draws the effects that are not stored, given the rest of the draw. Their present values are the start, and
    /// if those `are_far`, the approximate posterior is first taken for the truth.
    pub fn redraw_effects(&mut self, are_far: bool, rng: &mut Rng) {
        let posterior = self.posterior;
        let is_missing = |grouping: &Grouping| !posterior.model.groups[grouping.number].is_stored;
        let has_serial = self.state.draw.has_serial();
        for round in 0..REDRAWING_ROUNDS {
            self.impute(rng);
            (0..self.state.draw.serial.len())
                .for_each(|predictor| self.redraw_serial(predictor, rng));
            for (predictor, groups) in posterior.group_terms.iter().enumerate() {
                for (grouping, below) in groups.terms.iter().filter(|it| is_missing(&it.0)) {
                    self.condition(predictor, Phase::Sampling, rng);
                    if are_far && round == 0 {
                        self.conditional.loss = None;
                    }
                    self.update_group(grouping, below, false, rng);
                }
            }
            let nests = &posterior.group_terms[0].nests;
            let is_one_nest = matches!(&nests[..], [nest] if nest.has_serial || !has_serial);
            if is_one_nest && self.normal_at.is_some() {
                break;
            }
        }
    }

    /// Draws a predictor's serial noise from its approximate posterior, as predictions do.
    fn redraw_serial(&mut self, predictor: usize, rng: &mut Rng) {
        let noise = self.state.draw.serial_of(predictor);
        if !noise.is_present() {
            return;
        }
        self.condition(predictor, Phase::Sampling, rng);
        let Some(serial) = self.serial_posterior(predictor) else { return };
        let place = self.states_of(predictor);
        let states = &self.state.serial[place.clone()];
        let pulls =
            serial.knots.readings(noise.size, states, &serial.scales, &self.quadratic).pulls;
        self.state
            .serial
            .splice(place, serial.smoother.states(&pulls, &mut |_| random::normal(rng)));
        self.add_serial(predictor);
    }
}
