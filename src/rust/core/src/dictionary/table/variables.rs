//! The variables of a table, and the sparse weights with which atoms pick them.

use super::factor::MOST_LEVELS;
use crate::error::{Result, ensure};
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;
use crate::settings::Settings;

/// The share of the variables' weights that is spread evenly.
const FLOOR: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Variable {
    /// Zero for a numeric variable.
    pub levels: usize,
    /// The mean and the standard deviation on the ranked scale.
    pub mean: f64,
    pub sd: f64,
}

pub fn read(settings: &Settings) -> Result<Vec<Variable>> {
    let [levels, means, sds] = ["levels", "means", "sds"].map(|key| settings.numbers(key));
    let variable = |((&levels, &mean), &sd): ((&f64, &f64), &f64)| Variable {
        levels: levels as usize,
        mean,
        sd,
    };
    let variables: Vec<_> = levels?.iter().zip(means?).zip(sds?).map(variable).collect();
    let sound = |variable: &Variable| {
        variable.levels != 1 && variable.levels <= MOST_LEVELS && variable.sd > 0.0
    };
    ensure(
        !variables.is_empty() && variables.iter().all(sound),
        "a table's variables are malformed",
    )?;
    Ok(variables)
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
