//! Gamma errors with a learned shape for each group of rows, under the log link or the identity.

use std::num::NonZeroU8;

use serde::Deserialize;

use super::gamma_law::GammaLaw;
use super::{Conditional, Family, Loss, Noise, Reading, Rows};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::Rng;
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::ln_gamma;
use crate::numeric::vector;
use crate::parameter::{Parameter, Scale};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gamma {
    shape: LogUniform,
    #[serde(rename = "log")]
    is_log: bool,
    groups: NonZeroU8,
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
    fn loss(&self) -> &'static dyn Loss {
        if self.is_log { &LogLoss } else { &IdentityLoss }
    }

    fn standard_mean(&self, eta: f64) -> f64 {
        if self.is_log { exp(eta) } else { eta }
    }

    fn law(&self, theta: &[f64], eta: f64, weight: f64) -> GammaLaw {
        GammaLaw { shape: theta[0] * weight, rate: theta[0] * weight / self.standard_mean(eta) }
    }
}

impl Family for Gamma {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![(Parameter::new("shape").times(Scale::Weight, -1.0), self.shape); self.groups()]
    }

    fn groups(&self) -> usize {
        self.groups.get().into()
    }

    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let mut losses = vec![0.0; rows.y.len()];
        self.loss().values(rows.y, &rows.eta[0], &mut losses);
        vector::fold(rows.y, &mut losses, |loss, y| loss + ln(y));
        for (group, shape) in theta.iter_mut().enumerate() {
            // Weights mostly repeat, so each run of them is counted once.
            let (mut fit, mut weights, mut counts) = (0.0, Vec::new(), Vec::new());
            for i in (0..losses.len()).filter(|&i| rows.groups[i] == group && rows.weights[i] > 0.0)
            {
                fit += rows.weights[i] * losses[i];
                match counts.last_mut() {
                    Some(count) if weights.last() == Some(&rows.weights[i]) => *count += 1.0,
                    _ => {
                        weights.push(rows.weights[i]);
                        counts.push(1.0);
                    }
                }
            }
            let log_likelihood = |shape: f64| {
                let constant = move |weight: f64, count: f64| {
                    count * (shape * weight * ln(shape * weight) - ln_gamma(shape * weight))
                };
                shape * fit + vector::sum(&weights, &counts, constant)
            };
            *shape = self.shape.update(*shape, log_likelihood, rng);
        }
    }

    fn condition(&self, theta: &[f64], _: usize, rows: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(self.loss());
        out.weights
            .iter_mut()
            .zip(rows.groups)
            .for_each(|(weight, &group)| *weight *= theta[group]);
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        self.unit * self.standard_mean(eta[0])
    }

    fn expected_response(&self, eta: f64) -> Option<f64> {
        Some(self.standard_mean(eta))
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        self.unit * self.law(theta, eta[0], weight).draw(&mut noise.rng)
    }

    fn impute(&self, theta: &[f64], eta: f64, reading: Reading, rng: &mut Rng) -> f64 {
        self.law(theta, eta, reading.weight).draw_given(reading, rng)
    }

    fn log_likelihood(&self, theta: &[f64], eta: &[f64], reading: Reading) -> f64 {
        self.law(theta, eta[0], reading.weight).log_likelihood(reading)
    }
}
