//! One Markov chain: a pass updates the family's parameters and each field in turn.

use super::field::{Effort, FieldSampler, Pass};
use super::sites::Sites;
use super::tally::Tally;
use crate::error::{Result, ensure};
use crate::likelihood::{Quadratic, Rows};
use crate::model::{Design, Draw, Model};
use crate::numeric::random::Rng;
use crate::work::Progress;

/// A model and its data, prepared once for all chains.
pub struct Posterior<'a> {
    pub model: &'a Model,
    design: &'a Design,
    y: &'a [f64],
    sites: Vec<Sites>,
}

impl<'a> Posterior<'a> {
    pub fn new(model: &'a Model, design: &'a Design, y: &'a [f64]) -> Result<Self> {
        design.check(model)?;
        let sound = y.len() == design.rows() && y.iter().all(|y| y.is_finite());
        ensure(sound, "the response needs one finite value per row")?;
        let sites = model.fields.iter().map(|field| Sites::new(design, field.input)).collect();
        Ok(Self { model, design, y, sites })
    }
}

/// Whatever a chain holds besides its draw is a function of that draw, so a stored draw resumes it.
pub struct Chain<'a> {
    posterior: &'a Posterior<'a>,
    pub draw: Draw,
    pub tally: Tally,
    fields: Vec<FieldSampler<'a>>,
    eta: Vec<f64>,
    likelihood: Quadratic,
}

impl<'a> Chain<'a> {
    pub fn new(posterior: &'a Posterior, draw: Draw, effort: Effort) -> Self {
        let fields = (posterior.model.fields.iter().zip(&posterior.sites).zip(&draw.fields))
            .map(|((field, sites), draw)| FieldSampler::new(field, sites, draw, effort))
            .collect();
        let rows = posterior.y.len();
        let (eta, likelihood) = (vec![0.0; rows], Quadratic::zeros(rows));
        let mut chain = Self { posterior, draw, tally: Tally::default(), fields, eta, likelihood };
        chain.sum_predictor();
        chain
    }

    /// Sums the linear predictor afresh, so that rounding errors cannot build up.
    fn sum_predictor(&mut self) {
        for (eta, offset) in self.eta.iter_mut().zip(&self.posterior.design.offset) {
            *eta = offset + self.draw.intercept;
        }
        for (field, draw) in self.fields.iter_mut().zip(&self.draw.fields) {
            field.add_to(draw, &mut self.eta);
        }
    }

    pub fn pass(&mut self, progress: &Progress, rng: &mut Rng) -> Result<()> {
        let Posterior { model, design, y, .. } = self.posterior;
        for k in 0..self.fields.len() {
            let rows = Rows { y, weights: &design.weights, eta: &self.eta };
            model.family.update(&mut self.draw.family, rows, rng);
            model.family.quadratic(&self.draw.family, rows, &mut self.likelihood);
            let mut pass = Pass {
                likelihood: &self.likelihood,
                intercept: &mut self.draw.intercept,
                intercept_variance: model.intercept_variance,
                tally: &mut self.tally,
                progress,
                rng,
            };
            self.fields[k].pass(&mut self.draw.fields[k], &mut pass)?;
            self.sum_predictor();
        }
        Ok(())
    }
}
