//! Poisson and negative binomial counts, under the log link.

use super::binomial::Logit;
use super::{Conditional, Family, Loss, Noise, Rows};
use crate::error::Result;
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::{ln_gamma, softplus};
use crate::numeric::vector;
use crate::settings::Settings;

pub struct Poisson;

impl Loss for Poisson {
    fn values(&self, y: &[f64], eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(y, eta, out, |y, eta| y * eta - exp(eta));
    }

    fn slopes(&self, y: f64, eta: f64) -> (f64, f64) {
        (y - exp(eta), exp(eta))
    }
}

impl Family for Poisson {
    fn condition(&self, _: &[f64], _: usize, _: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(&Poisson);
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        exp(eta[0])
    }

    fn observe(&self, _: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        random::poisson(weight * exp(eta[0]), &mut noise.rng) / weight
    }
}

/// The variance is μ + μ² / size.
pub struct NegativeBinomial {
    size: LogUniform,
}

impl NegativeBinomial {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { size: LogUniform::read(settings, "size")? })
    }
}

impl Family for NegativeBinomial {
    fn hyperpriors(&self) -> Vec<(&'static str, LogUniform)> {
        vec![("size", self.size)]
    }

    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let totals: Vec<f64> =
            rows.y.iter().zip(rows.weights).map(|(y, weight)| y * weight).collect();
        let log_likelihood = |size: f64| {
            let (log_size, eta) = (ln(size), &rows.eta[0]);
            let ways = move |weight: f64, total: f64| {
                vector::cut(weight > 0.0, ln_gamma(total + weight * size) - ln_gamma(weight * size))
            };
            vector::sum(rows.weights, &totals, ways)
                - vector::sum(&totals, eta, move |total, eta| total * softplus(log_size - eta))
                - size
                    * vector::sum(rows.weights, eta, move |weight, eta| {
                        weight * softplus(eta - log_size)
                    })
        };
        theta[0] = self.size.update(theta[0], log_likelihood, rng);
    }

    /// In η, this is the likelihood of y successes in y + size trials with odds μ / size.
    fn condition(&self, theta: &[f64], _: usize, _: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(&Logit);
        out.shift.fill(-theta[0].ln());
        for (y, weight) in out.y.iter_mut().zip(&mut out.weights) {
            let trials = *y + theta[0];
            (*y, *weight) = (*y / trials, *weight * trials);
        }
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        exp(eta[0])
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let rate = exp(eta[0]) * random::gamma(weight * theta[0], &mut noise.rng) / theta[0];
        random::poisson(rate, &mut noise.rng) / weight
    }
}
