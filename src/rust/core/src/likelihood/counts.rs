//! Poisson and negative binomial counts, under the log link; for the Poisson also the identity.

use serde::Deserialize;

use super::binomial::Logit;
use super::{Conditional, Family, Loss, Noise, Reading, Rows};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::{ln_gamma, softplus};
use crate::numeric::vector;
use crate::parameter::Parameter;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Poisson {
    /// Under the identity link, the response's unit in the data's units.
    unit: Option<f64>,
}

struct LogLoss;

impl Loss for LogLoss {
    fn values(&self, y: &[f64], eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(y, eta, out, |y, eta| y * eta - exp(eta));
    }

    fn slopes(&self, y: f64, eta: f64) -> (f64, f64) {
        (y - exp(eta), exp(eta))
    }
}

/// y ln μ - μ, for a positive mean μ = η.
struct IdentityLoss;

impl Loss for IdentityLoss {
    fn values(&self, y: &[f64], eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(
            y,
            eta,
            out,
            |y, mean| if mean > 0.0 { y * ln(mean) - mean } else { f64::NAN },
        );
    }

    fn slopes(&self, y: f64, mean: f64) -> (f64, f64) {
        (y / mean - 1.0, mean.recip())
    }
}

impl Family for Poisson {
    fn condition(&self, _: &[f64], _: usize, _: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(if self.unit.is_some() { &IdentityLoss } else { &LogLoss });
        out.weights.iter_mut().for_each(|weight| *weight *= self.unit.unwrap_or(1.0));
    }

    fn expected_response(&self, eta: f64) -> Option<f64> {
        Some(if self.unit.is_some() { eta } else { exp(eta) })
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        self.unit.map_or_else(|| exp(eta[0]), |unit| unit * eta[0])
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        random::poisson(weight * self.mean(0, theta, eta, weight), &mut noise.rng) / weight
    }

    fn log_likelihood(
        &self,
        theta: &[f64],
        eta: &[f64],
        Reading { y, weight, .. }: Reading,
    ) -> f64 {
        let (count, mean) =
            (weight * y * self.unit.unwrap_or(1.0), weight * self.mean(0, theta, eta, weight));
        count * ln(mean) - mean - ln_gamma(count + 1.0)
    }
}

/// The variance is μ + μ² / size.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NegativeBinomial {
    size: LogUniform,
}

impl Family for NegativeBinomial {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![(Parameter::new("size"), self.size)]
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
        let sd = 4.0 / (rows.y.len() as f64).sqrt();
        theta[0] = self.size.update_near(theta[0], sd, log_likelihood, rng);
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

    fn expected_response(&self, eta: f64) -> Option<f64> {
        Some(exp(eta))
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        exp(eta[0])
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let rate = exp(eta[0]) * random::gamma(weight * theta[0], &mut noise.rng) / theta[0];
        random::poisson(rate, &mut noise.rng) / weight
    }

    fn log_likelihood(
        &self,
        theta: &[f64],
        eta: &[f64],
        Reading { y, weight, .. }: Reading,
    ) -> f64 {
        let (count, size, log_odds) = (weight * y, weight * theta[0], eta[0] - ln(theta[0]));
        ln_gamma(count + size)
            - ln_gamma(size)
            - ln_gamma(count + 1.0)
            - count * softplus(-log_odds)
            - size * softplus(log_odds)
    }
}
