//! The Gamma measure β⁻¹ exp(-β/τ) of equations (29) and (30), made finite in two ways.
//! The hyperparameters are ε and the scale τ.

use serde::Deserialize;
use statrs::function::{exponential::integral, gamma::digamma};

use super::defaults::{FAR_INTEGRAL, TRIGAMMA_SLOPE, TRUNCATED_MEAN, TRUNCATED_SD};
use super::direct::{Direct, Magnitude};
use crate::numeric::elementary::ln;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::ln_gamma;
use crate::parameter::{Parameter, Shown};

pub type TruncatedGamma = Direct<Truncated>;
pub type SmoothGamma = Direct<Smooth>;

/// Cut at |β| > ε, equation (26).
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Truncated {
    epsilon: LogUniform,
    scale: LogUniform,
    positive: bool,
}

impl Magnitude for Truncated {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![
            (Parameter::of_link("epsilon"), self.epsilon),
            (Parameter::of_link("scale"), self.scale),
        ]
    }

    fn is_positive(&self) -> bool {
        self.positive
    }

    fn draw(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        // Reject from an envelope that is 1/x up to a knee, and exponential beyond it.
        let cut = theta[0] / theta[1];
        let knee = cut.max(1.0);
        let (body, tail) = ((knee / cut).ln(), (-1f64).exp());
        loop {
            let (x, log_ratio) = if random::uniform(rng) * (body + tail) < body {
                let x = cut * (body * random::uniform(rng)).exp();
                (x, -x)
            } else {
                let x = knee + random::exponential(rng);
                (x, (knee / x).ln())
            };
            if random::accept(log_ratio, rng) {
                return x * theta[1];
            }
        }
    }

    fn log_kernel(&self, theta: &[f64], magnitude: f64) -> f64 {
        if magnitude >= theta[0] { -magnitude / theta[1] } else { f64::NEG_INFINITY }
    }

    fn log_normaliser(&self, theta: &[f64]) -> f64 {
        // The total mass is E₁(ε / τ).
        let x = theta[0] / theta[1];
        if x > FAR_INTEGRAL {
            -x - (x + 1.0 - (x + 3.0).recip()).ln()
        } else {
            integral(x, 1).map_or(f64::NAN, f64::ln)
        }
    }

    fn log_spread(&self, theta: &[f64]) -> (f64, f64) {
        let span = (theta[1] / theta[0]).ln_1p();
        (theta[0].ln() + TRUNCATED_MEAN * span, TRUNCATED_SD * span)
    }
}

/// β^(ε - 1) exp(-β/τ), the approximation of section 3.2.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smooth {
    shape: LogUniform,
    scale: LogUniform,
    positive: bool,
}

impl Magnitude for Smooth {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![
            (Parameter::new("shape").shown(Shown::Draws), self.shape),
            (Parameter::of_link("scale"), self.scale),
        ]
    }

    fn is_positive(&self) -> bool {
        self.positive
    }

    fn draw(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        theta[1] * random::gamma(theta[0], rng)
    }

    fn log_kernel(&self, theta: &[f64], magnitude: f64) -> f64 {
        theta[0] * ln(magnitude) - magnitude / theta[1]
    }

    fn log_normaliser(&self, theta: &[f64]) -> f64 {
        ln_gamma(theta[0]) + theta[0] * theta[1].ln()
    }

    fn log_spread(&self, theta: &[f64]) -> (f64, f64) {
        (digamma(theta[0]) + theta[1].ln(), (1.0 + TRIGAMMA_SLOPE * theta[0]).sqrt() / theta[0])
    }
}
