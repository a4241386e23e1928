//! Lévy measures: the law of an atom's coefficient, and of the number of atoms.
//!
//! A finite Lévy measure is ν₊ π(dβ) π(dω). This folder holds ν₊ and π(dβ); the dictionary
//! holds π(dω).

mod mass;
mod stable;

pub use mass::MassPrior;

use crate::dictionary::Jump;
use crate::error::Result;
use crate::numeric::random::Rng;
use crate::settings::Settings;

/// The law of a coefficient, seen as normal given a variance so that it can be integrated out.
/// `theta` holds the hyperparameters, in the order of [`Levy::names`].
pub trait Levy: Send + Sync {
    fn names(&self) -> &'static [&'static str];

    fn draw_hyperparameters(&self, rng: &mut Rng) -> Vec<f64>;

    fn admits(&self, theta: &[f64]) -> bool;

    fn draw_coefficient(&self, theta: &[f64], rng: &mut Rng) -> f64;

    /// The variance of a newborn atom's coefficient.
    fn draw_variance(&self, theta: &[f64], rng: &mut Rng) -> f64;

    /// Updates `theta` given the coefficients, and returns a fresh variance for each.
    fn update(&self, theta: &mut [f64], jumps: &[Jump], rng: &mut Rng) -> Vec<f64>;
}

/// The registry of Lévy measures.
pub fn levy(settings: &Settings) -> Result<Box<dyn Levy>> {
    Ok(match settings.name.as_str() {
        "stable" => Box::new(stable::Stable::new(settings)?),
        _ => return Err(settings.unknown("prior")),
    })
}
