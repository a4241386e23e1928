//! The Gamma prior on the total mass ν₊, which makes the number of atoms negative binomial.

use serde::Deserialize;

use crate::numeric::random::{self, Rng};
use crate::spec::positive;

/// The number of atoms has this `size` and `mean`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MassPrior {
    #[serde(deserialize_with = "positive")]
    size: f64,
    #[serde(deserialize_with = "positive")]
    pub mean: f64,
}

impl MassPrior {
    fn rate(&self) -> f64 {
        self.size / self.mean
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        random::gamma(self.size, rng) / self.rate()
    }

    pub fn draw_given(&self, atoms: usize, rng: &mut Rng) -> f64 {
        random::gamma(self.size + atoms as f64, rng) / (self.rate() + 1.0)
    }
}
