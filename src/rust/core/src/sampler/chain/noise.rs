//! A chain's moves that reshape its noise: the serial noise, the spread that scales it, and σ as a nugget.

use std::sync::Arc;

use super::Chain;
use crate::gaussian::GaussianDraw;
use crate::model::{Draw, Model};
use crate::numeric::random::Rng;
use crate::sampler::nugget::Nugget;
use crate::sampler::operator::SerialPosterior;
use crate::sampler::pass::Phase;
use crate::sampler::posterior::Posterior;
use crate::sampler::serial::SerialUpdate;
use crate::sampler::spread::Spread;

/// In a family with a scale, the log prior if σ is multiplied by a factor.
fn prior_of_factor<'a>(
    model: &'a Model,
    family: &'a [f64],
    parts: &'a [GaussianDraw],
    eta: &[Vec<f64>],
) -> impl Fn(f64) -> f64 + use<'a> {
    let highest = eta.get(1).map_or(0.0, |logs| logs.iter().copied().fold(f64::MIN, f64::max));
    move |factor| {
        let theta = [&[factor * family[0]], &family[1..]].concat();
        // Every row's scale must follow σ, which it cannot at a ceiling.
        let top = |theta: &[f64]| model.family.scale(theta).map(|scale| scale.held(highest));
        let is_free = top(&theta) == top(family);
        f64::from(is_free).ln()
            + model.family.log_prior_of_scale(theta[0])
            + model.log_prior_given_noise(parts, theta[0])
    }
}

impl Chain<'_> {
    fn scales(&self) -> Vec<f64> {
        self.posterior.model.scales(&self.state.draw.family, &self.eta)
    }

    /// Makes the first predictor the function plus the serial noise as it now stands.
    pub(super) fn add_serial(&mut self) {
        let Some((knots, _)) = &self.posterior.serial else { return };
        self.eta[0].copy_from_slice(&self.function);
        if self.state.draw.serial.is_present() {
            let scales = self.scales();
            let values = knots.values(self.state.draw.serial.size, &self.state.serial, &scales);
            self.eta[0].iter_mut().zip(values).for_each(|(eta, value)| *eta += value);
        }
    }

    pub(super) fn update_serial(&mut self, phase: Phase, switches: bool, rng: &mut Rng) {
        self.condition(0, phase, rng);
        let (model, scales) = (self.posterior.model, self.scales());
        let Some(sampler) = &mut self.serial else { return };
        if !self.state.draw.serial.is_present() {
            self.function.clone_from(&self.eta[0]);
        }
        let has_bins = self.posterior.has_bins();
        let searches = has_bins
            && matches!(phase, Phase::Finding | Phase::Adapting)
            && !std::mem::replace(&mut self.has_searched, true);
        let Draw { family, parts, serial, .. } = &mut self.state.draw;
        let log_prior = prior_of_factor(model, family, parts, &self.eta);
        let update = SerialUpdate {
            conditional: &self.conditional,
            quadratic: &self.quadratic,
            eta: &self.eta[0],
            scales: &scales,
            switches,
            searches,
            stays_short: phase <= Phase::Finding && self.posterior.looks_white,
            rescale: model.family.scale(family).map(|_| &log_prior as _),
        };
        let factor = sampler.update(serial, &mut self.state.serial, update, &mut self.tally, rng);
        drop(log_prior);
        family.iter_mut().take(1).for_each(|sigma| *sigma *= factor);
        self.add_serial();
        if !self.state.draw.serial.is_present() {
            (self.function, self.state.serial) = (Vec::new(), Vec::new());
        }
    }

    /// Moves σ together with each part that could take its place.
    pub(super) fn update_nuggets(&mut self, phase: Phase, rng: &mut Rng) {
        let Posterior { model, sets, .. } = self.posterior;
        let Draw { family, serial, .. } = &self.state.draw;
        if serial.is_present() || model.family.scale(family).is_none() {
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
                let factor = nugget.update(
                    &mut part,
                    &prior_of_factor(model, family, parts, &self.eta),
                    rng,
                );
                (family[0], parts[*k]) = (factor * family[0], part);
                self.sum_predictor(0);
            }
        }
    }

    /// The serial noise given the first predictor's likelihood, which must be set up.
    pub(super) fn serial_posterior(&mut self) -> Option<SerialPosterior> {
        let (draw, scales) =
            (self.state.draw.serial, self.state.draw.serial.is_present().then(|| self.scales())?);
        Some(self.serial.as_mut()?.posterior(draw, &self.state.serial, scales, &self.quadratic))
    }

    /// If a predictor scales serial noise, sets up its likelihood with that noise integrated out.
    pub(super) fn condition_spread(
        &mut self,
        predictor: usize,
        phase: Phase,
        rng: &mut Rng,
    ) -> Option<Arc<Spread>> {
        let Draw { family, serial, .. } = &self.state.draw;
        let scale = self
            .posterior
            .model
            .family
            .scale(family)
            .filter(|_| predictor == 1 && serial.is_present())?;
        self.condition(0, phase, rng);
        let residuals =
            self.y.iter().zip(&self.function).map(|(y, function)| y - function).collect();
        let spread = Arc::new(Spread::new(self.serial_posterior()?, scale, residuals));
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
