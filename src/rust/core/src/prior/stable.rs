//! The symmetric α-stable measure in the smooth approximation of Clyde (2008); α = 1 is Cauchy.
//!
//! β is N(0, 1/φ) and φ is Gamma(α/2, αε²/2), cut so that the standard deviation is at most
//! `bound`. Without the cut, an atom that barely touches the data could take a huge coefficient,
//! and predictions would have no mean.

use serde::Deserialize;
use statrs::function::gamma::gamma_ur;

use super::Levy;
use crate::dictionary::Jump;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::parameter::Parameter;
use crate::spec::positive;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stable {
    #[serde(deserialize_with = "positive")]
    alpha: f64,
    epsilon: LogUniform,
    #[serde(deserialize_with = "positive")]
    bound: f64,
}

impl Stable {
    fn rate(&self, epsilon: f64) -> f64 {
        self.alpha * epsilon * epsilon / 2.0
    }

    /// The share of a Gamma precision that lies above the cut.
    fn kept(&self, shape: f64, rate: f64) -> f64 {
        gamma_ur(shape, (rate * self.bound.powi(-2)).clamp(f64::MIN_POSITIVE, f64::MAX))
    }

    /// The reciprocal of a Gamma precision above the cut.
    fn variance(&self, shape: f64, rate: f64, rng: &mut Rng) -> f64 {
        rate / gamma_above(shape, rate * self.bound.powi(-2), rng)
    }
}

/// A unit-scale Gamma draw above `cut`, for a shape below 2.
fn gamma_above(shape: f64, cut: f64, rng: &mut Rng) -> f64 {
    // Far in the tail, propose from the exponential that touches the density at the cut.
    let slope = (shape - 1.0).max(0.0) / cut;
    loop {
        if cut < 1.0 {
            let draw = random::gamma(shape, rng);
            if draw > cut {
                return draw;
            }
        } else {
            let excess = random::exponential(rng) / (1.0 - slope);
            if random::accept((shape - 1.0) * (excess / cut).ln_1p() - slope * excess, rng) {
                return cut + excess;
            }
        }
    }
}

impl Levy for Stable {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![(Parameter::of_link("epsilon"), self.epsilon)]
    }

    fn log_density(&self, theta: &[f64], coefficient: f64) -> f64 {
        let (shape, rate) =
            (0.5 * (self.alpha + 1.0), self.rate(theta[0]) + 0.5 * coefficient * coefficient);
        self.kept(shape, rate).ln() - shape * rate.ln()
    }

    fn draw_coefficient(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        self.draw_variance(theta, rng).sqrt() * random::normal(rng)
    }

    fn draw_variance(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        self.variance(self.alpha / 2.0, self.rate(theta[0]), rng)
    }

    fn update(&self, theta: &mut [f64], jumps: &[Jump], rng: &mut Rng) -> Vec<f64> {
        let shape = self.alpha / 2.0;
        let rate_given = |jump: &Jump| self.rate(theta[0]) + jump.coefficient.powi(2) / 2.0;
        let variances: Vec<f64> =
            jumps.iter().map(|jump| self.variance(shape + 0.5, rate_given(jump), rng)).collect();
        let precision: f64 = variances.iter().map(|variance| variance.recip()).sum();
        let log_likelihood = |epsilon: f64| {
            let rate = self.rate(epsilon);
            let kept = self.kept(shape, rate);
            jumps.len() as f64 * (shape * rate.ln() - kept.ln()) - rate * precision
        };
        theta[0] = self.epsilon.update(theta[0], log_likelihood, rng);
        variances
    }
}
