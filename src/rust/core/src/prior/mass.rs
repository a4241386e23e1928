//! The Gamma prior on the total mass ν₊, which makes the number of atoms negative binomial.

use crate::error::Result;
use crate::numeric::random::{self, Rng};
use crate::settings::Settings;

#[derive(Debug, Clone, Copy)]
pub struct MassPrior {
    shape: f64,
    rate: f64,
}

impl MassPrior {
    /// Reads the `size` and `mean` of the negative binomial.
    pub fn new(settings: &Settings) -> Result<Self> {
        let shape = settings.positive("size")?;
        Ok(Self { shape, rate: shape / settings.positive("mean")? })
    }

    pub fn mean(&self) -> f64 {
        self.shape / self.rate
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        random::gamma(self.shape, rng) / self.rate
    }

    pub fn draw_given(&self, atoms: usize, rng: &mut Rng) -> f64 {
        random::gamma(self.shape + atoms as f64, rng) / (self.rate + 1.0)
    }
}
