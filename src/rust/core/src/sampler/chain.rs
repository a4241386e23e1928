//! One Markov chain: a pass updates the family's parameters, then each term in turn.

use std::sync::Arc;

use super::nugget::Nugget;
use super::operator::SerialPosterior;
use super::partition::Effort;
use super::pass::{Pass, Phase};
use super::posterior::Posterior;
use super::serial::{SerialSampler, SerialUpdate};
use super::spread::Spread;
use super::tally::Tally;
use super::terms::SetSampler;
use crate::error::Result;
use crate::gaussian::GaussianDraw;
use crate::likelihood::{Conditional, Quadratic};
use crate::model::{Draw, Model};
use crate::numeric::random::{self, Rng};
use crate::numeric::vector;
use crate::work::Progress;

/// Late in warm-up, the likelihood is tempered only while the squared errors are this many times
/// what the family expects. Ordinary overdispersion then meets the true posterior before sampling.
const TOLERATED_MISFIT: f64 = 100.0;

/// All that is needed to resume a chain.
#[derive(Debug, Clone)]
pub struct ChainState {
    pub draw: Draw,
    /// For each linear predictor, the values about which its likelihood is made quadratic. It is
    /// empty until needed.
    pub expansion_points: Vec<Vec<f64>>,
    /// The states of the serial noise, while it is present.
    pub serial: Vec<f64>,
    /// Where there are bins, the draw from which sampling began. Their likelihood is expanded about it.
    pub reference: Option<Draw>,
}

pub struct Chain<'a> {
    posterior: &'a Posterior<'a>,
    pub state: ChainState,
    pub tally: Tally,
    full_share: f64,
    samplers: Vec<SetSampler<'a>>,
    serial: Option<SerialSampler<'a>>,
    /// The response, with a current value for each censored reading.
    y: Vec<f64>,
    /// The linear predictors. The first is the function plus any serial noise.
    eta: Vec<Vec<f64>>,
    /// The function alone, which is kept only while there is serial noise.
    function: Vec<f64>,
    /// If `conditional` is still the first predictor's normal likelihood, the parameters that made it.
    normal_at: Option<Vec<f64>>,
    has_searched: bool,
    conditional: Conditional,
    quadratic: Quadratic,
}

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

impl<'a> Chain<'a> {
    pub fn new(posterior: &'a Posterior, mut state: ChainState, effort: Effort) -> Self {
        let Posterior { model, sets, y, .. } = posterior;
        let predictors = model.family.predictors();
        let samplers =
            sets.iter().map(|set| SetSampler::new(model, set, &state.draw, effort)).collect();
        state.expansion_points.resize(predictors, Vec::new());
        let serial = model.serial.as_ref().zip(posterior.serial.as_ref());
        let serial = serial.map(|(prior, (knots, rows))| SerialSampler::new(prior, knots, rows));
        // A chain that is new, or whose state is damaged, starts with the noise at zero.
        let knots = posterior.serial.as_ref().map_or(0, |(knots, _)| knots.count());
        state.serial.resize(knots * state.draw.serial.dimension(), 0.0);
        let mut chain = Self {
            posterior,
            state,
            tally: Tally::default(),
            full_share: effort.full_share,
            samplers,
            serial,
            function: Vec::new(),
            normal_at: None,
            has_searched: false,
            y: y.to_vec(),
            eta: vec![vec![0.0; y.len()]; predictors],
            conditional: Conditional::default(),
            quadratic: Quadratic::zeros(y.len()),
        };
        chain.refer();
        (0..predictors).rev().for_each(|predictor| chain.sum_predictor(predictor));
        chain
    }

    /// Shows any reference to the sets that have bins.
    fn refer(&mut self) {
        for sampler in &mut self.samplers {
            if let (SetSampler::Binned(sampler), Some(draw)) = (sampler, &self.state.reference) {
                sampler.refer_to(draw);
            }
        }
    }

    /// Sums a linear predictor afresh, so that rounding errors cannot build up.
    fn sum_predictor(&mut self, predictor: usize) {
        let (draw, eta) = (&self.state.draw, &mut self.eta[predictor]);
        let intercept = draw.intercepts[predictor];
        match predictor {
            0 => vector::map(&self.posterior.design.offset, eta, move |offset| intercept + offset),
            _ => eta.fill(intercept),
        }
        let samplers = self.samplers.iter_mut().zip(&self.posterior.sets);
        for (sampler, _) in samplers.filter(|(_, set)| set.predictor == predictor) {
            sampler.add_to(draw, eta);
        }
        if predictor == 0 && draw.serial.is_present() {
            self.function.clone_from(eta);
            self.add_serial();
        }
    }

    fn scales(&self) -> Vec<f64> {
        self.posterior.model.scales(&self.state.draw.family, &self.eta)
    }

    /// Makes the first predictor the function plus the serial noise as it now stands.
    fn add_serial(&mut self) {
        let Some((knots, _)) = &self.posterior.serial else { return };
        self.eta[0].copy_from_slice(&self.function);
        if self.state.draw.serial.is_present() {
            let scales = self.scales();
            let values = knots.values(self.state.draw.serial.size, &self.state.serial, &scales);
            self.eta[0].iter_mut().zip(values).for_each(|(eta, value)| *eta += value);
        }
    }

    /// In warm-up, moves a predictor's expansion point toward its values.
    fn follow_predictor(&mut self, predictor: usize, phase: Phase) {
        let model = self.posterior.model;
        let (eta, expansion_point) =
            (&self.eta[predictor], &mut self.state.expansion_points[predictor]);
        if self.conditional.loss.is_some() && expansion_point.len() != eta.len() {
            expansion_point.clone_from(eta);
        }
        if phase != Phase::Sampling {
            // Many rows pin the predictor down, so a point that lagged would soon be far off. Serial noise is
            // never pinned down, and its mean is the better point.
            let has_noise = predictor == 0 && self.state.draw.serial.is_present();
            let rate = match (self.posterior.has_bins(), phase <= Phase::Settling) {
                (true, _) if !has_noise => 1.0,
                (_, true) => 0.3,
                (true, false) => 0.1,
                (false, false) => 0.03,
            };
            // A link's inverse could overflow after a long step. The identity cannot.
            let longest = if model.is_cut(predictor) { f64::INFINITY } else { 2.0 };
            expansion_point.iter_mut().zip(eta).for_each(|(expansion_point, eta)| {
                *expansion_point += rate * (eta - *expansion_point).clamp(-longest, longest)
            });
        }
    }

    /// Sets up the likelihood of one predictor given all else.
    fn condition(&mut self, predictor: usize, phase: Phase, rng: &mut Rng) {
        let Posterior { model, design, censored, .. } = self.posterior;
        let theta = &self.state.draw.family;
        if predictor == 0 && self.normal_at.as_ref() == Some(theta) {
            return self.conditional.centre(&self.eta[0], &mut self.quadratic);
        }
        let is_normal = model.family.scale(theta).is_some() && !model.family.has_latents();
        self.normal_at =
            (predictor == 0 && is_normal && censored.is_empty()).then(|| theta.clone());
        let rows = self.posterior.rows(&self.y, &self.eta);
        self.conditional.reset(&self.y, &design.weights);
        model.family.condition(
            &self.state.draw.family,
            predictor,
            rows,
            &mut self.conditional,
            rng,
        );
        self.follow_predictor(predictor, phase);
        let (eta, expansion_point) =
            (&self.eta[predictor], &self.state.expansion_points[predictor]);
        self.conditional.approximate(eta, expansion_point, &mut self.quadratic);
        if phase != Phase::Sampling && self.conditional.loss.is_some() {
            let tolerated = if phase <= Phase::Settling { 2.0 } else { TOLERATED_MISFIT };
            self.conditional.temper(tolerated, &mut self.quadratic);
        }
        if phase <= Phase::Settling {
            self.conditional.loss = None;
        }
    }

    /// Draws the true values of the censored readings.
    fn impute(&mut self, rng: &mut Rng) {
        let Posterior { model, design, y, groups, censored, .. } = self.posterior;
        for &row in censored {
            let theta = &self.state.draw.family[groups[row]..];
            let eta = Vec::from_iter(self.eta.iter().map(|eta| eta[row]));
            self.y[row] = model.family.impute(theta, &eta, design.reading(row, y[row]), rng);
        }
    }

    /// Weights that follow the noise have a say in σ. With serial noise, σ moves in that noise's update.
    fn update_family(&mut self, rng: &mut Rng) {
        let (model, rows) = (self.posterior.model, self.posterior.rows(&self.y, &self.eta));
        let Draw { family, parts, serial, .. } = &mut self.state.draw;
        if serial.is_present() {
            return model.family.update_at_scale(family, rows, rng);
        }
        let mut next = family.clone();
        model.family.update(&mut next, rows, rng);
        let log_prior = |theta: &[f64]| model.log_prior_given_noise(parts, model.noise(theta));
        if random::accept(log_prior(&next) - log_prior(family), rng) {
            *family = next;
        }
    }

    fn update_serial(&mut self, phase: Phase, switches: bool, rng: &mut Rng) {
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
    fn update_nuggets(&mut self, phase: Phase, rng: &mut Rng) {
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
    fn serial_posterior(&mut self) -> Option<SerialPosterior> {
        let (draw, scales) =
            (self.state.draw.serial, self.state.draw.serial.is_present().then(|| self.scales())?);
        Some(self.serial.as_mut()?.posterior(draw, &self.state.serial, scales, &self.quadratic))
    }

    /// If a predictor scales serial noise, sets up its likelihood with that noise integrated out.
    fn condition_spread(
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

    fn update_terms(
        &mut self,
        (set, is_fine): (usize, bool),
        (phase, is_full): (Phase, bool),
        progress: &Progress,
        rng: &mut Rng,
    ) -> Result<()> {
        let (model, predictor) = (self.posterior.model, self.posterior.sets[set].predictor);
        let spread = self.condition_spread(predictor, phase, rng);
        if spread.is_none() {
            self.condition(predictor, phase, rng);
        }
        let serial = if predictor == 0 { self.serial_posterior() } else { None };
        let Draw { family, intercepts, parts, fields, serial: noise } = &mut self.state.draw;
        let mut pass = Pass {
            conditional: &self.conditional,
            quadratic: &self.quadratic,
            serial: serial.as_ref(),
            noise: model.noise(family),
            eta: &self.eta[predictor],
            intercept: &mut intercepts[predictor],
            intercept_variance: model.intercept_variance(predictor),
            is_positive: model.is_cut(predictor),
            phase,
            is_full,
            tally: &mut self.tally,
            progress,
            rng,
        };
        self.samplers[set].pass(fields, parts, *noise, is_fine, &mut pass)?;
        let before = serial.map(|serial| (serial, self.function.clone()));
        self.sum_predictor(predictor);
        if let Some((serial, before)) = before {
            serial.follow(
                &mut self.state.serial,
                self.function.iter().zip(before).map(|(a, b)| a - b),
            );
            self.add_serial();
        }
        if let Some(spread) = spread {
            self.state.serial = spread.draw_states(&self.eta[predictor], rng);
            self.add_serial();
        }
        Ok(())
    }

    pub fn pass(&mut self, phase: Phase, progress: &Progress, rng: &mut Rng) -> Result<()> {
        if phase == Phase::Sampling && self.posterior.has_bins() && self.state.reference.is_none() {
            self.state.reference = Some(self.state.draw.clone());
            self.refer();
        }
        // The choice of updates must not depend on the state.
        let share = self.posterior.rare_share(phase);
        let is_due = |rng: &mut Rng| share >= 1.0 || random::uniform(rng) < share;
        self.serial.iter_mut().for_each(SerialSampler::forget);
        self.impute(rng);
        if share >= 1.0 || random::uniform(rng) < share.sqrt() {
            self.update_family(rng);
        }
        let is_full = random::uniform(rng) < self.full_share;
        if is_full && phase > Phase::Settling && random::coin(rng) {
            self.update_nuggets(phase, rng);
        }
        if is_full && self.serial.is_some() {
            let switches =
                is_due(rng) || phase != Phase::Sampling && self.state.draw.serial.is_present();
            if switches || self.state.draw.serial.is_present() {
                self.update_serial(phase, switches, rng);
            }
        }
        for set in 0..if phase == Phase::Founding { 1 } else { self.samplers.len() } {
            // The mean has the first chance at a feature, or the spread would pass it off as noise.
            let predictor = self.posterior.sets[set].predictor;
            if !self.posterior.model.family.is_spread(predictor)
                || is_full && phase > Phase::Settling && is_due(rng)
            {
                self.update_terms((set, false), (phase, is_full), progress, rng)?;
            }
            if self.posterior.sets[set].has_fine_atoms() && is_due(rng) {
                self.update_terms((set, true), (phase, is_full), progress, rng)?;
            }
        }
        Ok(())
    }
}
