//! The symmetric α-stable measure |β|^(-1-α) of equation (27), cut to ε < |β| < bound.

use serde::Deserialize;

use super::direct::{Direct, Magnitude};
use crate::numeric::elementary::ln;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::parameter::Parameter;
use crate::spec::positive;

pub type TruncatedStable = Direct<Stable>;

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
    /// The measure above a magnitude, times α.
    fn above(&self, magnitude: f64) -> f64 {
        magnitude.powf(-self.alpha)
    }
}

impl Magnitude for Stable {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![(Parameter::of_link("epsilon"), self.epsilon)]
    }

    fn draw(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        random::between(self.above(self.bound), self.above(theta[0]), rng).powf(-self.alpha.recip())
    }

    fn log_kernel(&self, theta: &[f64], magnitude: f64) -> f64 {
        if (theta[0]..=self.bound).contains(&magnitude) {
            -self.alpha * ln(magnitude)
        } else {
            f64::NEG_INFINITY
        }
    }

    fn log_normaliser(&self, theta: &[f64]) -> f64 {
        ((self.above(theta[0]) - self.above(self.bound)) / self.alpha).ln()
    }

    fn log_spread(&self, theta: &[f64]) -> (f64, f64) {
        let spread = self.alpha.recip().min(0.5 * (self.bound / theta[0]).ln());
        (theta[0].ln() + spread, spread)
    }
}
