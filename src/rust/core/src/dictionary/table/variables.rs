//! The variables of a table, and the sparse weights with which atoms pick them.

use serde::Deserialize;

use crate::dictionary::defaults::VARIABLE_FLOOR;
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;

/// A set of levels is stored in this many bits.
const MOST_LEVELS: usize = 100;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Zero for a numeric variable.
    pub levels: usize,
    /// The mean and the standard deviation on the ranked scale.
    pub mean: f64,
    pub sd: f64,
}

/// The input that holds a variable on its own scale, or on the ranked one.
pub fn input(variable: usize, is_ranked: bool) -> usize {
    2 * variable + usize::from(is_ranked)
}

impl Variable {
    pub fn is_sound(&self) -> bool {
        self.levels != 1 && self.levels <= MOST_LEVELS && self.sd > 0.0
    }
}

/// Redraws the weights given the variables in use. They are a sparse Dirichlet plus an even floor,
/// without which a variable out of use would almost never be let in.
pub fn update_weights(weights: &mut Weights, used: impl Iterator<Item = usize>, rng: &mut Rng) {
    let (share, count) = (VARIABLE_FLOOR, weights.0.len() as f64);
    // Each use came from the floor or from the Dirichlet. Only the latter informs the Dirichlet.
    let above_floor: Vec<usize> =
        used.filter(|&v| random::uniform(rng) * weights.0[v] > share / count).collect();
    weights.update(1.0 / count, above_floor.into_iter(), rng);
    *weights = weights.flattened(share);
}
