//! Moves serial noise within subjects, with the groups that hold those subjects integrated out.
//!
//! Slow noise and a subject's effects stand in for each other. Given the effects, the noise could hardly change, and
//! with many subjects could never die. The effects and the noise's states keep their deviates from their posterior.

use super::{Nest, Nesting};
use crate::grouped::GroupDraw;
use crate::likelihood::Quadratic;
use crate::model::Model;
use crate::numeric::random::{self, Rng};
use crate::sampler::operator::SerialPosterior;
use crate::serial::{Knots, Serial, SerialDraw};

/// The rows' Gaussian likelihood under one law of the noise.
pub struct NoisyRows {
    draw: SerialDraw,
    /// It is centred on the function without the noise.
    quadratic: Quadratic,
    pulls: Vec<f64>,
    noise: Option<SerialPosterior>,
    /// The log marginal likelihood, given the effects.
    evidence: f64,
}

/// The group effects and the noise's states that go with a new law of the noise.
pub struct Landing {
    pub groups: Vec<GroupDraw>,
    pub states: Vec<f64>,
    /// The change in each row, but for the loss of the former noise.
    pub change: Vec<f64>,
    /// That in the log marginal likelihood.
    pub gain: f64,
}

impl NoisyRows {
    /// `quadratic` is centred on a fit that holds the `former` noise in each row, and σ is to be multiplied by `factor`.
    pub fn new(
        (prior, knots): (&Serial, &std::sync::Arc<Knots>),
        (quadratic, former, scales): (&Quadratic, &[f64], &[f64]),
        draw: SerialDraw,
        factor: f64,
    ) -> Self {
        let mut quadratic = quadratic.clone();
        let rows = quadratic.score.iter_mut().zip(quadratic.precision.iter_mut());
        for ((score, precision), former) in rows.zip(former) {
            *score = (*score + *precision * former) / (factor * factor);
            *precision /= factor * factor;
        }
        let scales = Vec::from_iter(scales.iter().map(|scale| factor * scale));
        let (readings, markov) =
            (knots.readings(0.0, &[], &scales, &quadratic), prior.markov(draw));
        let found = markov.evidence(&knots.gaps, &readings.precisions, &readings.pulls);
        let misfit = readings.squares - found.explained + found.log_determinant;
        let noise = draw.is_present().then(|| {
            let smoother = markov.smoother(&knots.gaps, &readings.precisions);
            SerialPosterior::new(knots, smoother, readings.pulls.clone(), scales, &quadratic)
        });
        let evidence = -readings.count * factor.ln() - 0.5 * misfit;
        Self { draw, quadratic, pulls: readings.pulls, noise, evidence }
    }

    /// Where the effects and the states land under the `next` law.
    pub fn land(
        &self,
        next: &Self,
        (model, nesting): (&Model, &Nesting),
        (groups, states): (&[GroupDraw], &[f64]),
        rng: &mut Rng,
    ) -> Landing {
        let [from, to] = [self, next]
            .map(|it| Nest::new(model, nesting, groups, &it.quadratic, it.noise.as_ref()));
        let gain = next.evidence + to.evidence() - self.evidence - from.evidence();
        let mut groups = groups.to_vec();
        let mut change = to.take_deviates(&from, &mut groups);
        let Some(noise) = &next.noise else {
            return Landing { groups, states: Vec::new(), change, gain };
        };
        let alike = self.noise.as_ref().filter(|_| self.draw.smoothness == next.draw.smoothness);
        let deviates =
            alike.map(|it| it.smoother.deviates(&self.pulls, states)).unwrap_or_default();
        let mut deviate =
            |i: usize| deviates.get(i).copied().unwrap_or_else(|| random::normal(rng));
        let mut states = noise.smoother.states(&next.pulls, &mut deviate);
        noise.follow(&mut states, change.iter().copied());
        let values = noise.knots.values(next.draw.size, &states, &noise.scales);
        change.iter_mut().zip(values).for_each(|(change, value)| *change += value);
        Landing { groups, states, change, gain }
    }
}
