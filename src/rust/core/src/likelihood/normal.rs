//! Normal and Student errors, on the response or on its logarithm.
//!
//! The error's scale is σ / √weight, times exp(η₂ / 2) if there is a variance predictor. σ is
//! half-Cauchy with unit scale, within bounds. A lognormal mean has the factor exp(scale² / 2), whose
//! expectation is infinite for a normal η₂. So the variance may have a ceiling, which is part of the
//! model: the likelihood sees it just as predictions do. Serial noise lifts that mean too, so σ's prior and the
//! ceiling may be those of the whole noise. Its scale over σ is then kept as the last parameter.

use std::f64::consts::{PI, TAU};

use serde::Deserialize;

use super::gamma::LogLoss;
use super::link::{Gauss, Law};
use super::{Conditional, Family, Noise, NoiseScale, Reading, Rows};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::ln_gamma;
use crate::numeric::vector;
use crate::parameter::{Parameter, Scale};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Normal {
    sigma: LogUniform,
    /// Student's degrees of freedom.
    #[serde(rename = "df")]
    degrees: Option<LogUniform>,
    /// If there is a variance predictor.
    variance: Option<Variance>,
    /// The way back to the data's units: centre + scale × y, or its exponential.
    units: [f64; 2],
    #[serde(rename = "log")]
    is_log: bool,
    /// Whether σ's prior and the ceiling count serial noise.
    #[serde(default, rename = "whole")]
    is_whole: bool,
    /// Whether the median stands for the mean, as it does for survival times.
    #[serde(default, rename = "median")]
    is_median: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Variance {
    /// The limits of the predictor. The lower keeps the variance from collapsing where the fit is exact.
    limits: [f64; 2],
    /// The largest variance at unit weight.
    ceiling: Option<f64>,
}

impl Normal {
    /// The scale of the whole noise over σ, as far as the priors count it.
    fn excess(&self, theta: &[f64]) -> f64 {
        if self.is_whole { theta[theta.len() - 1] } else { 1.0 }
    }

    fn df(&self, theta: &[f64]) -> Option<f64> {
        self.degrees.map(|_| theta[1])
    }

    /// The half-Cauchy density of σ, times σ.
    fn log_prior(&self, sigma: f64) -> f64 {
        if self.sigma.contains(sigma) {
            sigma.ln() - (sigma * sigma).ln_1p()
        } else {
            f64::NEG_INFINITY
        }
    }

    fn scale_in(&self, theta: &[f64]) -> NoiseScale {
        self.scale_at(theta[0], self.excess(theta))
    }

    fn scale_at(&self, sigma: f64, excess: f64) -> NoiseScale {
        let whole = sigma * excess;
        let limits = self.variance.as_ref().map_or([0.0; 2], |Variance { limits, ceiling }| {
            [limits[0], ceiling.map_or(limits[1], |it| limits[1].min(ln(it / (whole * whole))))]
        });
        NoiseScale { sigma, limits }
    }

    fn restore(&self, y: f64) -> f64 {
        let y = self.units[0] + self.units[1] * y;
        if self.is_log { y.exp() } else { y }
    }

    /// The rows' weighted squared errors over their variance factors, and the sum of those factors' logs.
    fn squares(scale: NoiseScale, rows: Rows) -> (Vec<f64>, f64) {
        let mut squares = vec![0.0; rows.y.len()];
        vector::map_pairs(rows.y, &rows.eta[0], &mut squares, |y, mean| (y - mean) * (y - mean));
        vector::multiply(rows.weights, &mut squares, |weight| weight);
        let Some(logs) = rows.eta.get(1) else { return (squares, 0.0) };
        vector::multiply(logs, &mut squares, move |log| exp(-scale.held(log)));
        (
            squares,
            vector::sum(rows.weights, logs, move |weight, log| {
                vector::cut(weight > 0.0, scale.held(log))
            }),
        )
    }

    /// The log likelihood as a function of σ and any degrees of freedom.
    fn log_likelihood_of<'a>(
        &'a self,
        excess: f64,
        rows: Rows<'a>,
    ) -> impl Fn(f64, Option<f64>) -> f64 + 'a {
        let count = rows.weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
        let highest =
            rows.eta.get(1).map_or(0.0, |logs| logs.iter().copied().fold(f64::MIN, f64::max));
        let summed = move |sigma: f64| {
            let (squares, logs) = Self::squares(self.scale_at(sigma, excess), rows);
            (vector::sum(&squares, &squares, |square, _| square), squares, logs)
        };
        // σ changes the variance factors only where it takes a row up to the ceiling.
        let (usual, top) =
            (summed(self.sigma.lower), self.scale_at(self.sigma.lower, excess).held(highest));
        move |sigma, df| {
            let capped = (self.scale_at(sigma, excess).held(highest) != top).then(|| summed(sigma));
            let (total, squares, logs) = capped.as_ref().unwrap_or(&usual);
            let student = |df: f64| {
                let rate = (df * sigma * sigma).recip();
                let tails = vector::sum(squares, squares, move |square, _| ln(1.0 + rate * square));
                count * student_constant(df) - 0.5 * (df + 1.0) * tails
            };
            df.map_or(-0.5 * total / (sigma * sigma), student) - count * sigma.ln() - 0.5 * logs
        }
    }
}

/// The log of Student's density at zero.
fn student_constant(df: f64) -> f64 {
    ln_gamma(0.5 * (df + 1.0)) - ln_gamma(0.5 * df) - 0.5 * ln(PI * df)
}

impl Family for Normal {
    fn predictors(&self) -> usize {
        1 + usize::from(self.variance.is_some())
    }

    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        std::iter::once((Parameter::of_link("sigma").times(Scale::Weight, 0.5), self.sigma))
            .chain(self.degrees.map(|prior| (Parameter::new("df"), prior)))
            .chain(self.is_whole.then(|| (Parameter::hidden("whole"), LogUniform::new(1.0, 1.0))))
            .collect()
    }

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64> {
        let LogUniform { lower, upper, .. } = self.sigma;
        let sigma = random::between(lower.atan(), upper.atan(), rng).tan().clamp(lower, upper);
        let df = self.degrees.map(|prior| prior.draw(rng));
        std::iter::once(sigma).chain(df).chain(self.is_whole.then_some(1.0)).collect()
    }

    fn scale(&self, theta: &[f64]) -> Option<NoiseScale> {
        Some(self.scale_in(theta))
    }

    fn log_prior_of_scale(&self, theta: &[f64]) -> f64 {
        self.log_prior(theta[0] * self.excess(theta))
    }

    fn count_serial(&self, theta: &mut [f64], size: f64) -> Option<f64> {
        let excess = theta.last_mut().filter(|_| self.is_whole)?;
        Some(std::mem::replace(excess, size.hypot(1.0)) / *excess)
    }

    /// Where σ is fixed, the predictor's intercept stands for it.
    fn is_spread(&self, predictor: usize) -> bool {
        predictor == 1 && self.sigma.lower < self.sigma.upper
    }

    fn has_latents(&self) -> bool {
        self.degrees.is_some()
    }

    fn update_at_scale(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        if let Some(degrees) = self.degrees {
            let log_likelihood = self.log_likelihood_of(self.excess(theta), rows);
            theta[1] = degrees.update(theta[1], |df| log_likelihood(theta[0], Some(df)), rng);
        }
    }

    /// The two parameters come in a random order, which makes the whole reversible.
    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let (log_likelihood, first) =
            (self.log_likelihood_of(self.excess(theta), rows), random::coin(rng));
        for is_sigma in [first, !first] {
            if is_sigma {
                let df = self.df(theta);
                let target = |sigma: f64| log_likelihood(sigma, df) + self.log_prior(sigma);
                theta[0] = self.sigma.update(theta[0], target, rng);
            } else if let Some(degrees) = self.degrees {
                theta[1] = degrees.update(theta[1], |df| log_likelihood(theta[0], Some(df)), rng);
            }
        }
    }

    fn condition(
        &self,
        theta: &[f64],
        predictor: usize,
        rows: Rows,
        out: &mut Conditional,
        rng: &mut Rng,
    ) {
        let (scale, unit) = (self.scale_in(theta), theta[0].powi(-2));
        vector::apply(&mut out.weights, move |weight| unit * weight);
        // Student errors are normal given a Gamma factor on each row's precision.
        if let Some(df) = self.df(theta) {
            for (weight, square) in out.weights.iter_mut().zip(Self::squares(scale, rows).0) {
                *weight *= 2.0 * random::gamma(0.5 * (df + 1.0), rng) / (df + unit * square);
            }
        }
        if predictor == 1 {
            // A squared normal error is Gamma with shape 1/2 and mean exp(η₂).
            vector::fold(&rows.eta[0], &mut out.y, |y, mean| (y - mean) * (y - mean));
            vector::multiply(&out.weights, &mut out.y, |weight| weight);
            vector::apply(&mut out.weights, |weight| vector::cut(weight > 0.0, 0.5));
            out.loss = Some(&LogLoss);
            out.limits = Some(scale.limits);
        } else if let Some(logs) = rows.eta.get(1) {
            vector::multiply(logs, &mut out.weights, move |log| exp(-scale.held(log)));
        }
    }

    /// The second aspect is the errors' scale at unit weight.
    fn mean(&self, aspect: usize, theta: &[f64], eta: &[f64], weight: f64) -> f64 {
        if aspect == 1 {
            return self.units[1] * self.scale_in(theta).of_row(eta);
        }
        let has_lift = self.is_log && !self.is_median && weight > 0.0;
        self.restore(
            eta[0]
                + if has_lift {
                    0.5 * self.units[1] * self.scale_in(theta).of_row(eta).powi(2) / weight
                } else {
                    0.0
                },
        )
    }

    /// Normal noise in a logarithm lifts the mean as the errors do.
    fn mean_in_noise(
        &self,
        aspect: usize,
        theta: &[f64],
        eta: &mut [f64],
        weight: f64,
        sds: &[f64],
    ) -> f64 {
        if self.is_log && !self.is_median {
            eta[0] += 0.5 * self.units[1] * sds[0] * sds[0];
        }
        self.mean(aspect, theta, eta, weight)
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let latent =
            self.df(theta).map_or(1.0, |df| 2.0 * random::gamma(0.5 * df, &mut noise.rng) / df);
        self.restore(
            eta[0] + self.scale_in(theta).of_row(eta) * noise.normal / (weight * latent).sqrt(),
        )
    }

    fn expected_response(&self, eta: f64) -> Option<f64> {
        Some(eta)
    }

    fn affine(&self) -> Option<[f64; 2]> {
        (!self.is_log && self.degrees.is_none()).then_some(self.units)
    }

    /// Only normal errors may be censored.
    fn impute(&self, theta: &[f64], eta: &[f64], reading: Reading, rng: &mut Rng) -> f64 {
        let scale = self.scale_in(theta).of_row(eta) / reading.weight.sqrt();
        if !scale.is_finite() {
            return reading.y;
        }
        let [lower, upper] = reading.standard_ends(eta[0], scale);
        eta[0] + scale * random::normal_between(lower, upper, rng)
    }

    fn log_likelihood(&self, theta: &[f64], eta: &[f64], reading: Reading) -> f64 {
        let (y, scale) = (reading.y, self.scale_in(theta).of_row(eta) / reading.weight.sqrt());
        if reading.censoring != 0.0 {
            let [lower, upper] = reading.standard_ends(eta[0], scale);
            return Gauss::ln_between(lower, upper);
        }
        let square = ((y - eta[0]) / scale).powi(2);
        let student = |df: f64| student_constant(df) - 0.5 * (df + 1.0) * ln(1.0 + square / df);
        self.df(theta).map_or(-0.5 * (square + ln(TAU)), student) - ln(scale)
    }
}
