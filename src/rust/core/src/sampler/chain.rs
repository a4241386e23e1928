//! One Markov chain: a pass updates the family's parameters, then each term in turn.

use super::partition::Effort;
use super::pass::{Pass, Phase};
use super::posterior::Posterior;
use super::tally::Tally;
use super::terms::TermSampler;
use crate::error::Result;
use crate::likelihood::{Conditional, Quadratic};
use crate::model::Draw;
use crate::numeric::random::Rng;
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
}

pub struct Chain<'a> {
    posterior: &'a Posterior<'a>,
    pub state: ChainState,
    pub tally: Tally,
    samplers: Vec<TermSampler<'a>>,
    /// The response, with a current value for each censored reading.
    y: Vec<f64>,
    eta: Vec<Vec<f64>>,
    conditional: Conditional,
    quadratic: Quadratic,
}

impl<'a> Chain<'a> {
    pub fn new(posterior: &'a Posterior, mut state: ChainState, effort: Effort) -> Self {
        let Posterior { model, sets, y, .. } = posterior;
        let predictors = model.family.predictors();
        let samplers =
            sets.iter().map(|set| TermSampler::new(model, set, &state.draw, effort)).collect();
        state.expansion_points.resize(predictors, Vec::new());
        let mut chain = Self {
            posterior,
            state,
            tally: Tally::default(),
            samplers,
            y: y.to_vec(),
            eta: vec![vec![0.0; y.len()]; predictors],
            conditional: Conditional::default(),
            quadratic: Quadratic::zeros(y.len()),
        };
        (0..predictors).for_each(|predictor| chain.sum_predictor(predictor));
        chain
    }

    /// Sums a linear predictor afresh, so that rounding errors cannot build up.
    fn sum_predictor(&mut self, predictor: usize) {
        let (draw, eta) = (&self.state.draw, &mut self.eta[predictor]);
        eta.fill(draw.intercepts[predictor]);
        if predictor == 0 {
            eta.iter_mut()
                .zip(&self.posterior.design.offset)
                .for_each(|(eta, offset)| *eta += offset);
        }
        for sampler in self.samplers.iter_mut().filter(|it| it.set.predictor == predictor) {
            sampler.add_to(draw, eta);
        }
    }

    /// Sets up the likelihood of one predictor given all else.
    fn condition(&mut self, predictor: usize, phase: Phase, rng: &mut Rng) {
        let Posterior { model, design, .. } = self.posterior;
        let rows = self.posterior.rows(&self.y, &self.eta);
        self.conditional.reset(&self.y, &design.weights);
        model.family.condition(
            &self.state.draw.family,
            predictor,
            rows,
            &mut self.conditional,
            rng,
        );
        let (eta, expansion_point) =
            (&self.eta[predictor], &mut self.state.expansion_points[predictor]);
        if self.conditional.loss.is_some() && expansion_point.len() != eta.len() {
            expansion_point.clone_from(eta);
        }
        if phase != Phase::Sampling {
            let rate = if phase <= Phase::Settling { 0.3 } else { 0.03 };
            // A link's inverse could overflow after a long step. The identity cannot.
            let longest = if model.is_cut(predictor) { f64::INFINITY } else { 2.0 };
            expansion_point.iter_mut().zip(eta).for_each(|(expansion_point, eta)| {
                *expansion_point += rate * (eta - *expansion_point).clamp(-longest, longest)
            });
        }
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
            self.y[row] =
                model.family.impute(theta, self.eta[0][row], design.reading(row, y[row]), rng);
        }
    }

    pub fn pass(&mut self, phase: Phase, progress: &Progress, rng: &mut Rng) -> Result<()> {
        self.impute(rng);
        let (model, rows) = (self.posterior.model, self.posterior.rows(&self.y, &self.eta));
        model.family.update(&mut self.state.draw.family, rows, rng);
        let sets = if phase == Phase::Founding { 1 } else { self.samplers.len() };
        for k in 0..sets {
            let predictor = self.samplers[k].set.predictor;
            self.condition(predictor, phase, rng);
            let Draw { intercepts, parts, fields, .. } = &mut self.state.draw;
            let mut pass = Pass {
                conditional: &self.conditional,
                quadratic: &self.quadratic,
                eta: &self.eta[predictor],
                intercept: &mut intercepts[predictor],
                intercept_variance: model.intercept_variance,
                is_positive: model.is_cut(predictor),
                phase,
                tally: &mut self.tally,
                progress,
                rng,
            };
            self.samplers[k].pass(fields, parts, &mut pass)?;
            self.sum_predictor(predictor);
        }
        Ok(())
    }
}
