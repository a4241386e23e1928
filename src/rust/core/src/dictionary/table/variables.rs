//! The variables of a table, and the sparse weights with which atoms pick them.

use serde::Deserialize;

use super::factor::MOST_LEVELS;
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;

/// The share of the variables' weights that is spread evenly.
const FLOOR: f64 = 0.02;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Zero for a numeric variable.
    pub levels: usize,
    /// The mean and the standard deviation on the ranked scale.
    pub mean: f64,
    pub sd: f64,
}

impl Variable {
    pub fn is_sound(&self) -> bool {
        self.levels != 1 && self.levels <= MOST_LEVELS && self.sd > 0.0
    }
}

/// Redraws the weights given the variables in use. They are a sparse Dirichlet plus an even floor,
/// without which a variable out of use would almost never be let in.
pub fn update_weights(weights: &mut Weights, used: impl Iterator<Item = usize>, rng: &mut Rng) {
    let (share, count) = (FLOOR, weights.0.len() as f64);
    let above_floor: Vec<usize> =
        used.filter(|&v| random::uniform(rng) * weights.0[v] > share / count).collect();
    weights.update(1.0 / count, above_floor.into_iter(), rng);
    *weights = weights.flattened(share);
}
