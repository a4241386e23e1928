//! A chain's updates of its group terms.

use super::Chain;
use super::noise::prior_of_factor;
use crate::model::Draw;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector;
use crate::sampler::groups::{GroupUpdate, Grouping, Landing, Nest, Nesting, NoisyRows};
use crate::sampler::pass::Phase;
use crate::sampler::tally::Move;

/// Where one round of updates gives no exact draw of the effects, there are this many.
const REDRAWING_ROUNDS: usize = 2;

/// A pass makes as many moves of serial noise with the groups as visit this many rows in all, within these limits.
const SERIAL_ROWS: f64 = 3000.0;
const SERIAL_MOVES: [f64; 2] = [0.1, 6.0];
/// In one of this many, σ, or the whole noise if the prior is on that, stays as it is. The others
/// cannot pass a ceiling on the variance.
const PLAIN_MOVES: usize = 10;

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

    /// Moves a predictor's serial noise with a nest that holds it integrated out, and says whether there is one. The
    /// noise starts out present and is dear, so warm-up always offers it a death.
    pub(super) fn update_serial_with_groups(
        &mut self,
        predictor: usize,
        phase: Phase,
        rng: &mut Rng,
    ) -> bool {
        let nests = &self.posterior.group_terms[predictor].nests;
        let nests = Vec::from_iter(nests.iter().filter(|nest| nest.has_serial));
        if nests.is_empty() {
            return false;
        }
        let moves = (SERIAL_ROWS / self.y.len() as f64).clamp(SERIAL_MOVES[0], SERIAL_MOVES[1]);
        let dies = phase != Phase::Sampling && self.state.draw.serial[predictor].is_present();
        for number in 0..usize::from(dies) + (moves + random::uniform(rng)) as usize {
            let switches = dies && number == 0 || random::one_in(3, rng);
            let kind = if switches { Move::Switch } else { Move::Resize };
            let nesting = nests[random::index(nests.len(), rng)];
            if let Some(accepted) = self.move_serial(kind, (predictor, nesting), phase, rng) {
                self.tally.record((kind, accepted.into()));
            }
        }
        true
    }

    /// Whether the move was accepted, if there was one to make. In a family with a scale σ moves along, mostly so that
    /// the noise keeps its variance within a subject.
    fn move_serial(
        &mut self,
        kind: Move,
        (predictor, nesting): (usize, &Nesting),
        phase: Phase,
        rng: &mut Rng,
    ) -> Option<bool> {
        let (model, current) = (self.posterior.model, self.state.draw.serial[predictor]);
        let (prior, (knots, _)) = model.serial.as_ref().zip(self.posterior.serial.as_ref())?;
        let (next, mut log_ratio) = self.serial.as_ref()?.propose(kind, current, rng)?;
        if !prior.admits(next) {
            return Some(false);
        }
        self.condition(predictor, phase, rng);
        let (Draw { family, parts, groups, .. }, scales) = (&self.state.draw, self.scales());
        let mut theta = family.clone();
        let mut factor = model.family.count_serial(&mut theta, next.size).unwrap_or(1.0);
        if model.family.scale(family).is_some() {
            if !random::one_in(PLAIN_MOVES, rng) {
                let [from, to] =
                    [current, next].map(|it| prior.variance_within(it, knots.mean_span()));
                factor = (from / to).sqrt();
            }
            let log_prior = prior_of_factor(model, family, parts, &self.eta);
            log_ratio += log_prior(factor, next.size) - log_prior(1.0, current.size);
            theta[0] *= factor;
        }
        let place = self.states_of(predictor);
        let states = &self.state.serial[place.clone()];
        let former = Vec::from_iter(knots.values(current.size, states, &scales));
        let [from, to] = [(current, 1.0), (next, factor)].map(|(draw, factor)| {
            NoisyRows::new((prior, knots), (&self.quadratic, &former, &scales), draw, factor)
        });
        let Landing { groups, states, mut change, gain } =
            from.land(&to, (model, nesting), (groups, states), rng);
        vector::fold(&former, &mut change, |change, former| change - former);
        let rows = self.posterior.each_row();
        self.exact.reset(rows, &self.conditional, &self.quadratic, &self.eta[predictor], None);
        log_ratio += gain + self.exact.propose(rows, 0..change.len(), &change);
        let accepted = random::accept(log_ratio, rng);
        if accepted {
            let draw = &mut self.state.draw;
            (draw.family, draw.serial[predictor], draw.groups) = (theta, next, groups);
            self.state.serial.splice(place, states);
            self.sum_predictor(predictor);
        }
        Some(accepted)
    }

    /// The coarsest term is first, so that under a Gaussian likelihood a nest's effects are one joint draw.
    pub(super) fn update_groups(&mut self, phase: Phase, rng: &mut Rng) {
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
