//! Priors given by their density, which are not mixtures of normals.
//!
//! Each coefficient gets an auxiliary variance v = β² / χ²₁. The pair then has density
//! π(β) |β| N(β; 0, v) / v, against m(v) N(β; 0, v) for a birth that draws v from some m. So the
//! normal algebra needs only the weight π(β) |β| / (v m(v)): the density of ln|β| over that of
//! ln v. Here ln v is drawn from a logistic that covers the prior.

use serde::Deserialize;

use super::defaults::{LOG_CHI_MEAN, LOG_CHI_VARIANCE, LOGISTIC_SCALE};
use super::{Levy, Reweight};
use crate::dictionary::Jump;
use crate::numeric::elementary::ln;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::softplus;
use crate::parameter::Parameter;

/// The law of |β|.
pub trait Magnitude: Send + Sync {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)>;

    /// Whether β is always positive. Otherwise it has either sign with equal chance.
    fn is_positive(&self) -> bool {
        false
    }

    fn draw(&self, theta: &[f64], rng: &mut Rng) -> f64;

    /// The log density of ln|β| at a magnitude, less `log_normaliser`.
    fn log_kernel(&self, theta: &[f64], magnitude: f64) -> f64;

    fn log_normaliser(&self, theta: &[f64]) -> f64;

    /// Roughly the mean and the standard deviation of ln|β|.
    fn log_spread(&self, theta: &[f64]) -> (f64, f64);
}

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Direct<M> {
    magnitude: M,
}

impl<M: Magnitude> Direct<M> {
    /// The centre and the scale of the logistic law of ln v = 2 ln|β| - ln χ²₁, by its first two moments.
    fn logistic(&self, theta: &[f64]) -> (f64, f64) {
        let (mean, sd) = self.magnitude.log_spread(theta);
        (2.0 * mean + LOG_CHI_MEAN, LOGISTIC_SCALE * (4.0 * sd * sd + LOG_CHI_VARIANCE).sqrt())
    }
}

impl<M: Magnitude> Levy for Direct<M> {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        self.magnitude.hyperpriors()
    }

    fn log_density(&self, theta: &[f64], coefficient: f64) -> f64 {
        if self.magnitude.is_positive() && coefficient <= 0.0 {
            return f64::NEG_INFINITY;
        }
        self.magnitude.log_kernel(theta, coefficient.abs())
            - coefficient.abs().ln()
            - self.magnitude.log_normaliser(theta)
    }

    fn draw_coefficient(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        let magnitude = self.magnitude.draw(theta, rng);
        if self.magnitude.is_positive() || random::coin(rng) { magnitude } else { -magnitude }
    }

    fn draw_variance(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        let ((centre, scale), share) = (self.logistic(theta), random::uniform(rng));
        (centre + scale * (share / (1.0 - share)).ln()).exp()
    }

    fn update(&self, theta: &mut [f64], jumps: &[Jump], rng: &mut Rng) -> Vec<f64> {
        for (i, (_, hyperprior)) in self.hyperpriors().iter().enumerate() {
            let log_likelihood = |value: f64| {
                let mut theta = theta.to_vec();
                theta[i] = value;
                let kernels = jumps
                    .iter()
                    .map(|jump| self.magnitude.log_kernel(&theta, jump.coefficient.abs()));
                kernels.sum::<f64>() - jumps.len() as f64 * self.magnitude.log_normaliser(&theta)
            };
            theta[i] = hyperprior.update(theta[i], log_likelihood, rng);
        }
        jumps.iter().map(|jump| (jump.coefficient / random::normal(rng)).powi(2)).collect()
    }

    fn reweight(&self, theta: &[f64]) -> Option<Reweight<'_>> {
        let (centre, scale) = self.logistic(theta);
        let signs: f64 = if self.magnitude.is_positive() { 1.0 } else { 2.0 };
        let constant = (scale / signs).ln() - self.magnitude.log_normaliser(theta);
        let theta = theta.to_vec();
        Some(Box::new(move |coefficient, variance| {
            if self.magnitude.is_positive() && coefficient <= 0.0 {
                return f64::NEG_INFINITY;
            }
            let deviate = (ln(variance) - centre) / scale;
            constant
                + self.magnitude.log_kernel(&theta, coefficient.abs())
                + 2.0 * softplus(deviate)
                - deviate
        }))
    }
}
