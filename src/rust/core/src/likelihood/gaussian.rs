//! Normal errors of variance σ² / weight. σ is half-Cauchy with unit scale, within bounds.

use super::{Family, Quadratic, Rows};
use crate::error::Result;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::settings::Settings;

pub struct Gaussian {
    sigma: LogUniform,
}

impl Gaussian {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { sigma: LogUniform::read(settings, "sigma")? })
    }
}

impl Family for Gaussian {
    fn names(&self) -> &'static [&'static str] {
        &["sigma"]
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        vec![random::between(self.sigma.lower.atan(), self.sigma.upper.atan(), rng).tan()]
    }

    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let (mut count, mut squares) = (0.0, 0.0);
        for ((y, eta), &weight) in rows.y.iter().zip(rows.eta).zip(rows.weights) {
            count += f64::from(weight > 0.0);
            squares += weight * (y - eta) * (y - eta);
        }
        // The half-Cauchy density over the log-uniform one is σ / (1 + σ²).
        let log_likelihood = |sigma: f64| {
            (1.0 - count) * sigma.ln() - squares / (2.0 * sigma * sigma) - (sigma * sigma).ln_1p()
        };
        theta[0] = self.sigma.update(theta[0], log_likelihood, rng);
    }

    fn quadratic(&self, theta: &[f64], rows: Rows, out: &mut Quadratic) {
        let precision = theta[0].powi(-2);
        for i in 0..rows.y.len() {
            out.precision[i] = rows.weights[i] * precision;
            out.score[i] = out.precision[i] * (rows.y[i] - rows.eta[i]);
        }
    }

    fn observe(&self, theta: &[f64], eta: f64, weight: f64, noise: f64) -> f64 {
        eta + theta[0] * noise / weight.sqrt()
    }
}
