//! Normal and Student errors, on the response or on its logarithm.
//!
//! The error's scale is σ / √weight, times exp(η₂ / 2) if there is a variance predictor. σ is
//! half-Cauchy with unit scale, within bounds. A lognormal mean has the factor exp(scale² / 2), whose
//! expectation is infinite for a normal η₂. So the variance may have a ceiling, which is part of the
//! model: the likelihood sees it just as predictions do.

use std::f64::consts::{PI, TAU};

use serde::Deserialize;

use super::gamma::LogLoss;
use super::{Conditional, Family, Loss, Noise, Reading, Rows};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::ln_gamma;
use crate::numeric::vector;
use crate::parameter::{Parameter, Scale};

/// [`LogLoss`] for a mean of min(exp(η), 1). Its slopes only shape proposals, so they ignore the cap.
struct CappedLoss;

impl Loss for CappedLoss {
    fn values(&self, y: &[f64], eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(y, eta, out, |y, eta| -eta.min(0.0) - y * exp(-eta.min(0.0)));
    }

    fn slopes(&self, y: f64, eta: f64) -> (f64, f64) {
        LogLoss.slopes(y, eta.min(0.0))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Normal {
    sigma: LogUniform,
    /// Student's degrees of freedom.
    #[serde(rename = "df")]
    degrees: Option<LogUniform>,
    /// With a variance predictor: the square added to every residual, which keeps the variance
    /// from collapsing where the fit is exact.
    #[serde(rename = "variance_floor")]
    floor: Option<f64>,
    /// With a variance predictor: the largest variance at unit weight.
    #[serde(rename = "variance_ceiling")]
    ceiling: Option<f64>,
    /// The way back to the data's units: centre + scale × y, or its exponential.
    units: [f64; 2],
    #[serde(rename = "log")]
    is_log: bool,
}

impl Normal {
    fn ceiling(&self) -> f64 {
        self.ceiling.unwrap_or(f64::INFINITY)
    }

    /// One row's error scale at unit weight.
    fn scale(&self, theta: &[f64], eta: &[f64]) -> f64 {
        let scale = |log_variance| (theta[0] * exp(0.5 * log_variance)).min(self.ceiling().sqrt());
        eta.get(1).copied().map_or(theta[0], scale)
    }

    fn restore(&self, y: f64) -> f64 {
        let y = self.units[0] + self.units[1] * y;
        if self.is_log { y.exp() } else { y }
    }

    /// A row's precision times σ², short of any Student latent.
    fn precision(&self, sigma: f64, rows: Rows, i: usize) -> f64 {
        let of_row = |logs: &Vec<f64>| exp(-logs[i]).max(sigma * sigma / self.ceiling());
        rows.weights[i] * rows.eta.get(1).map_or(1.0, of_row)
    }
}

/// The log of Student's density at zero.
fn student_constant(df: f64) -> f64 {
    ln_gamma(0.5 * (df + 1.0)) - ln_gamma(0.5 * df) - 0.5 * ln(PI * df)
}

impl Family for Normal {
    fn predictors(&self) -> usize {
        1 + usize::from(self.floor.is_some())
    }

    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        std::iter::once((Parameter::of_link("sigma").times(Scale::Weight, 0.5), self.sigma))
            .chain(self.degrees.map(|prior| (Parameter::new("df"), prior)))
            .collect()
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        let LogUniform { lower, upper, .. } = self.sigma;
        let sigma = random::between(lower.atan(), upper.atan(), rng).tan().clamp(lower, upper);
        std::iter::once(sigma).chain(self.degrees.map(|prior| prior.draw(rng))).collect()
    }

    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let count = rows.weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
        let square =
            |i: usize| self.precision(theta[0], rows, i) * (rows.y[i] - rows.eta[0][i]).powi(2);
        let squares: Vec<f64> = (0..rows.y.len()).map(square).collect();
        // The half-Cauchy density over the log-uniform one is σ / (1 + σ²).
        let of_scale = |sigma: f64| (1.0 - count) * sigma.ln() - (sigma * sigma).ln_1p();
        let Some(degrees) = self.degrees else {
            let total: f64 = squares.iter().sum();
            theta[0] = self.sigma.update(
                theta[0],
                |sigma| of_scale(sigma) - 0.5 * total / (sigma * sigma),
                rng,
            );
            return;
        };
        let student = |sigma: f64, df: f64| {
            let rate = (df * sigma * sigma).recip();
            let tails = vector::sum(&squares, &squares, move |square, _| ln(1.0 + rate * square));
            of_scale(sigma) + count * student_constant(df) - 0.5 * (df + 1.0) * tails
        };
        theta[0] = self.sigma.update(theta[0], |sigma| student(sigma, theta[1]), rng);
        theta[1] = degrees.update(theta[1], |df| student(theta[0], df), rng);
    }

    fn condition(
        &self,
        theta: &[f64],
        predictor: usize,
        rows: Rows,
        out: &mut Conditional,
        rng: &mut Rng,
    ) {
        let (unit, floor) = (theta[0].powi(-2), self.floor.unwrap_or(0.0));
        for i in 0..rows.y.len() {
            let (precision, square) =
                (unit * self.precision(theta[0], rows, i), (rows.y[i] - rows.eta[0][i]).powi(2));
            // Student errors are normal given a Gamma factor on each row's precision.
            let latent = theta.get(1).map_or(1.0, |df| {
                2.0 * random::gamma(0.5 * (df + 1.0), rng) / (df + precision * square)
            });
            if predictor == 0 {
                out.weights[i] = latent * precision;
            } else {
                // A squared normal error is Gamma with shape 1/2 and mean exp(η₂).
                out.y[i] = unit * (latent * rows.weights[i] * square + floor);
                out.weights[i] = if rows.weights[i] > 0.0 { 0.5 } else { 0.0 };
            }
        }
        if predictor == 1 && self.ceiling.is_some() {
            let cap = unit * self.ceiling();
            out.y.iter_mut().for_each(|y| *y /= cap);
            out.shift.fill(-ln(cap));
            out.loss = Some(&CappedLoss);
        } else if predictor == 1 {
            out.loss = Some(&LogLoss);
        }
    }

    /// The second aspect is the errors' scale at unit weight.
    fn mean(&self, aspect: usize, theta: &[f64], eta: &[f64], weight: f64) -> f64 {
        if aspect == 1 {
            return self.units[1] * self.scale(theta, eta);
        }
        let has_lift = self.is_log && weight > 0.0;
        self.restore(
            eta[0]
                + if has_lift {
                    0.5 * self.units[1] * self.scale(theta, eta).powi(2) / weight
                } else {
                    0.0
                },
        )
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let latent =
            theta.get(1).map_or(1.0, |df| 2.0 * random::gamma(0.5 * df, &mut noise.rng) / df);
        self.restore(eta[0] + self.scale(theta, eta) * noise.normal / (weight * latent).sqrt())
    }

    fn merged_mean(&self, eta: f64) -> Option<f64> {
        (self.degrees.is_none() && self.floor.is_none()).then_some(eta)
    }

    fn affine(&self, theta: &[f64]) -> Option<[f64; 3]> {
        let [centre, scale] = self.units;
        (!self.is_log && self.degrees.is_none() && self.floor.is_none()).then_some([
            centre,
            scale,
            scale * theta[0],
        ])
    }

    fn log_likelihood(
        &self,
        theta: &[f64],
        eta: &[f64],
        Reading { y, weight, .. }: Reading,
    ) -> f64 {
        let scale = self.scale(theta, eta) / weight.sqrt();
        let square = ((y - eta[0]) / scale).powi(2);
        let student = |&df: &f64| student_constant(df) - 0.5 * (df + 1.0) * ln(1.0 + square / df);
        theta.get(1).map_or(-0.5 * (square + ln(TAU)), student) - ln(scale)
    }
}
