//! A chain's moves that reshape its noise: the serial noise, the spread that scales it, and σ as a nugget.

use std::ops::Range;
use std::sync::Arc;

use super::Chain;
use crate::gaussian::GaussianDraw;
use crate::likelihood::{NoiseScale, Whole};
use crate::model::{Draw, Model};
use crate::numeric::random::{self, Rng};
use crate::sampler::nugget::Nugget;
use crate::sampler::operator::SerialPosterior;
use crate::sampler::pass::Phase;
use crate::sampler::posterior::Posterior;
use crate::sampler::serial::SerialUpdate;
use crate::sampler::spread::Spread;

/// Limits on the log variance that agree this closely differ only by rounding.
const SAME_LIMIT: f64 = 1e-12;

/// In a family with a scale, the log prior if σ is multiplied by a factor and the serial noise has some size.
pub(super) fn prior_of_factor<'a>(
    model: &'a Model,
    family: &'a [f64],
    parts: &'a [GaussianDraw],
    eta: &[Vec<f64>],
) -> impl Fn(f64, f64) -> f64 + use<'a> {
    let highest = eta.get(1).map(|logs| logs.iter().copied().fold(f64::MIN, f64::max));
    move |factor, size| {
        let mut theta = [&[factor * family[0]], &family[1..]].concat();
        model.family.count_serial(&mut theta, size);
        // Every row's scale must follow σ, which it cannot at a ceiling.
        let top = |theta: &[f64]| {
            model.family.scale(theta).zip(highest).map_or(0.0, |(scale, log)| scale.held(log))
        };
        let is_free = (top(&theta) - top(family)).abs() < SAME_LIMIT;
        f64::from(is_free).ln()
            + model.family.log_prior_of_scale(&theta)
            + model.log_prior_given_noise(parts, theta[0])
    }
}

impl Chain<'_> {
    pub(super) fn scales(&self) -> Vec<f64> {
        self.posterior.model.scales(&self.state.draw.family, &self.eta)
    }

    /// Where a predictor's states are among those of the serial noise.
    pub(super) fn states_of(&self, predictor: usize) -> Range<usize> {
        let knots = self.posterior.serial.as_ref().map_or(0, |(knots, _)| knots.count());
        self.state.draw.states_of(predictor, knots)
    }

    /// Makes a predictor its function plus its serial noise as that now stands.
    pub(super) fn add_serial(&mut self, predictor: usize) {
        let Some((knots, _)) = &self.posterior.serial else { return };
        self.eta[predictor].copy_from_slice(&self.functions[predictor]);
        let noise = self.state.draw.serial_of(predictor);
        if noise.is_present() {
            let (scales, states) = (self.scales(), &self.state.serial[self.states_of(predictor)]);
            let values = knots.values(noise.size, states, &scales);
            self.eta[predictor].iter_mut().zip(values).for_each(|(eta, value)| *eta += value);
        }
    }

    pub(super) fn update_serial(
        &mut self,
        predictor: usize,
        phase: Phase,
        switches: bool,
        rng: &mut Rng,
    ) {
        self.condition(predictor, phase, rng);
        let (model, scales, place) =
            (self.posterior.model, self.scales(), self.states_of(predictor));
        let Some(sampler) = &mut self.serial else { return };
        let Draw { family, parts, serial, .. } = &mut self.state.draw;
        let noise = &mut serial[predictor];
        if !noise.is_present() {
            self.functions[predictor].clone_from(&self.eta[predictor]);
        }
        let has_bins = self.posterior.has_bins();
        let searches = has_bins
            && matches!(phase, Phase::Finding | Phase::Adapting)
            && !std::mem::replace(&mut self.has_searched, true);
        let log_prior = prior_of_factor(model, family, parts, &self.eta);
        let steady = |size: f64| model.family.count_serial(&mut family.clone(), size);
        let update = SerialUpdate {
            conditional: &self.conditional,
            quadratic: &self.quadratic,
            eta: &self.eta[predictor],
            scales: &scales,
            switches,
            searches,
            stays_short: phase <= Phase::Finding && self.posterior.looks_white,
            rescale: model.family.scale(family).map(|_| &log_prior as _),
            steady: &steady,
        };
        let mut states = self.state.serial[place.clone()].to_vec();
        let factor = sampler.update(noise, &mut states, update, &mut self.tally, rng);
        drop(log_prior);
        family.iter_mut().take(1).for_each(|sigma| *sigma *= factor);
        model.family.count_serial(family, noise.size);
        let is_present = noise.is_present();
        self.state.serial.splice(place, states);
        self.add_serial(predictor);
        if !is_present {
            self.functions[predictor] = Vec::new();
            self.state.serial.shrink_to_fit();
        }
    }

    /// Moves σ together with each part that could take its place.
    pub(super) fn update_nuggets(&mut self, phase: Phase, rng: &mut Rng) {
        let Posterior { model, sets, .. } = self.posterior;
        if self.state.draw.has_serial() || model.family.scale(&self.state.draw.family).is_none() {
            return;
        }
        for set in sets.iter().filter(|set| set.predictor == 0 && set.binning.is_none()) {
            for (k, modes) in
                set.parts.iter().filter(|(k, _)| Nugget::suits(&model.parts[*k], &set.sites))
            {
                self.condition(0, phase, rng);
                let Draw { family, parts, .. } = &mut self.state.draw;
                let mut part = parts[*k].clone();
                let nugget = Nugget::new(
                    &model.parts[*k],
                    modes,
                    &part.weights,
                    &set.sites,
                    &self.quadratic,
                );
                let log_prior = prior_of_factor(model, family, parts, &self.eta);
                let factor = nugget.update(&mut part, &move |factor| log_prior(factor, 0.0), rng);
                (family[0], parts[*k]) = (factor * family[0], part);
                self.sum_predictor(0);
            }
        }
    }

    /// A predictor's serial noise given its likelihood, which must be set up.
    pub(super) fn serial_posterior(&mut self, predictor: usize) -> Option<SerialPosterior> {
        let draw = self.state.draw.serial_of(predictor);
        let scales = draw.is_present().then(|| self.scales())?;
        let states = &self.state.serial[self.states_of(predictor)];
        Some(self.serial.as_mut()?.posterior(draw, states, scales, &self.quadratic))
    }

    /// The likelihood of log variances about a scale, if there is serial noise.
    fn spread(&mut self, scale: NoiseScale, phase: Phase, rng: &mut Rng) -> Option<Spread> {
        self.condition(0, phase, rng);
        let residuals =
            self.y.iter().zip(&self.functions[0]).map(|(y, function)| y - function).collect();
        Some(Spread::new(self.serial_posterior(0)?, scale, residuals))
    }

    /// The serial noise's own update cannot change the whole noise while a row is at a ceiling. This walk of σ
    /// can, as it weighs each row's new scale.
    pub(super) fn update_under_ceiling(&mut self, phase: Phase, rng: &mut Rng) -> Option<()> {
        let (model, draw) = (self.posterior.model, &self.state.draw);
        let (noise, mut next) = (draw.serial_of(0), draw.family.clone());
        model.family.count_serial(&mut next, noise.size)?;
        let scale =
            model.family.scale(&next).filter(|_| noise.is_present() && self.eta.len() > 1)?;
        let spread =
            self.spread(NoiseScale { limits: [f64::MIN, f64::MAX], ..scale }, phase, rng)?;
        let step = (self.y.len() as f64).powf(-0.5 * random::uniform(rng));
        next[0] *= (step * random::normal(rng)).exp();
        let Draw { family, parts, .. } = &mut self.state.draw;
        let weigh = |theta: &[f64]| {
            let scales = model.scales(theta, &self.eta);
            let logs = Vec::from_iter(scales.iter().map(|own| 2.0 * (own / scale.sigma).ln()));
            let log_prior = model.family.log_prior_of_scale(theta)
                + model.log_prior_given_noise(parts, theta[0]);
            (log_prior + spread.log_likelihood(&logs), logs)
        };
        let (proposed, logs) = weigh(&next);
        random::accept(proposed - weigh(family).0, rng).then_some(())?;
        (*family, self.state.serial) = (next, spread.draw_states(&logs, rng));
        self.add_serial(0);
        Some(())
    }

    /// If a predictor scales serial noise, sets up its likelihood with that noise integrated out.
    pub(super) fn condition_spread(
        &mut self,
        predictor: usize,
        phase: Phase,
        rng: &mut Rng,
    ) -> Option<Arc<Spread>> {
        let draw = &self.state.draw;
        let scale = self
            .posterior
            .model
            .family
            .scale(&draw.family)
            .filter(|_| predictor == 1 && draw.has_serial())?;
        let spread = Arc::new(self.spread(scale, phase, rng)?);
        self.conditional.replace_by(spread.clone());
        self.normal_at = None;
        self.follow_predictor(predictor, phase);
        spread.approximate(
            &self.eta[predictor],
            &self.state.expansion_points[predictor],
            &mut self.quadratic,
        );
        Some(spread)
    }
}
