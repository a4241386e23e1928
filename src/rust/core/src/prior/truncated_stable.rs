//! The symmetric α-stable measure |β|^(-1-α) of equation (27), cut to ε < |β| < bound.

use super::direct::Magnitude;
use crate::error::Result;
use crate::numeric::elementary::ln;
use crate::numeric::random::{self, Rng};
use crate::settings::Settings;

pub struct Stable {
    alpha: f64,
    bound: f64,
}

impl Stable {
    pub fn new(settings: &Settings) -> Result<Self> {
        let bound = settings.positive("bound")?;
        if settings.numbers("epsilon")?.iter().any(|&epsilon| epsilon >= bound) {
            return Err(settings.bad("epsilon"));
        }
        Ok(Self { alpha: settings.positive("alpha")?, bound })
    }

    /// The measure above a magnitude, times α.
    fn above(&self, magnitude: f64) -> f64 {
        magnitude.powf(-self.alpha)
    }
}

impl Magnitude for Stable {
    const HYPERPARAMETERS: &[&str] = &["epsilon"];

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
