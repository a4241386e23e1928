//! Gamma errors with a learned shape, under the log link or the identity.

use super::{Conditional, Family, Loss, Noise, Rows};
use crate::error::Result;
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::ln_gamma;
use crate::numeric::vector;
use crate::settings::Settings;

pub struct Gamma {
    shape: LogUniform,
    loss: &'static dyn Loss,
    is_log: bool,
    /// The response's unit, in the data's units.
    unit: f64,
}

/// -ln μ - y/μ, for μ = exp(η).
pub struct LogLoss;

impl Loss for LogLoss {
    fn values(&self, y: &[f64], eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(y, eta, out, |y, eta| -eta - y * exp(-eta));
    }

    fn slopes(&self, y: f64, eta: f64) -> (f64, f64) {
        (y * exp(-eta) - 1.0, 1.0)
    }
}

/// The same for μ = η, which must be positive.
struct IdentityLoss;

impl Loss for IdentityLoss {
    fn values(&self, y: &[f64], eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(
            y,
            eta,
            out,
            |y, mean| if mean > 0.0 { -ln(mean) - y / mean } else { f64::NAN },
        );
    }

    fn slopes(&self, y: f64, mean: f64) -> (f64, f64) {
        ((y - mean) / (mean * mean), (mean * mean).recip())
    }
}

impl Gamma {
    pub fn new(settings: &Settings) -> Result<Self> {
        let is_log = !settings.flag("identity");
        let loss: &dyn Loss = if is_log { &LogLoss } else { &IdentityLoss };
        let [_, unit] = settings.array("units")?;
        Ok(Self { shape: LogUniform::read(settings, "shape")?, loss, is_log, unit })
    }
}

impl Family for Gamma {
    fn hyperpriors(&self) -> Vec<(&'static str, LogUniform)> {
        vec![("shape", self.shape)]
    }

    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let mut losses = vec![0.0; rows.y.len()];
        self.loss.values(rows.y, &rows.eta[0], &mut losses);
        let fit = vector::sum(rows.weights, &losses, |weight, loss| weight * loss)
            + vector::sum(rows.weights, rows.y, |weight, y| weight * ln(y));
        let log_likelihood = |shape: f64| {
            let constant = move |weight: f64, _| {
                let shape = shape * weight;
                vector::cut(weight > 0.0, shape * ln(shape) - ln_gamma(shape))
            };
            shape * fit + vector::sum(rows.weights, rows.weights, constant)
        };
        theta[0] = self.shape.update(theta[0], log_likelihood, rng);
    }

    fn condition(&self, theta: &[f64], _: usize, _: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(self.loss);
        out.weights.iter_mut().for_each(|weight| *weight *= theta[0]);
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        self.unit * if self.is_log { exp(eta[0]) } else { eta[0] }
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let shape = theta[0] * weight;
        self.mean(0, theta, eta, weight) * random::gamma(shape, &mut noise.rng) / shape
    }
}
