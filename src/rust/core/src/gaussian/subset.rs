//! The variables that a Gaussian part keeps. Their number is uniform from one to all, and so is the set given
//! its number.

use crate::numeric::random::{self, Rng};

/// One bit for each variable.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Subset(u128);

impl Subset {
    pub const MOST: usize = u128::BITS as usize;

    pub fn all(variables: usize) -> Self {
        (0..variables).fold(Self::default(), Self::toggled)
    }

    pub fn draw(variables: usize, rng: &mut Rng) -> Self {
        if variables == 0 {
            return Self::default();
        }
        let count = 1 + random::index(variables, rng);
        rand::seq::index::sample(rng, variables, count)
            .into_iter()
            .fold(Self::default(), Self::toggled)
    }

    pub fn contains(self, variable: usize) -> bool {
        self.0 >> variable & 1 == 1
    }

    pub fn toggled(self, variable: usize) -> Self {
        Self(self.0 ^ 1 << variable)
    }

    /// The log of its prior probability, up to a constant.
    pub fn log_prior(self, variables: usize) -> f64 {
        match self.0.count_ones() {
            0 => f64::NEG_INFINITY,
            count => -statrs::function::factorial::ln_binomial(variables as u64, count.into()),
        }
    }
}
