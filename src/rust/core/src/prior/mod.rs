//! Lévy measures: the law of an atom's coefficient, and of the number of atoms.
//!
//! A finite Lévy measure is ν₊ π(dβ) π(dω). This folder holds ν₊ and π(dβ); the dictionary
//! holds π(dω).

mod defaults;
mod direct;
mod mass;

pub use mass::MassPrior;

use crate::dictionary::{Atom, Jump};
use crate::numeric::random::Rng;
use crate::numeric::scalar::LogUniform;
use crate::parameter::Parameter;
use crate::spec::registry;

registry! { Levy:
    gamma { "smooth_gamma" => SmoothGamma, "truncated_gamma" => TruncatedGamma }
    normal { "normal" => Normal }
    stable { "smooth_stable" => Stable }
    truncated_stable { "truncated_stable" => TruncatedStable }
}

/// The log density of coefficients up to a constant, with each hyperparameter at the middle of
/// its range.
pub fn log_density(levy: &dyn Levy, coefficients: &[f64]) -> Vec<f64> {
    let theta: Vec<f64> = levy.hyperpriors().iter().map(|(_, prior)| prior.quantile(0.5)).collect();
    coefficients.iter().map(|&coefficient| levy.log_density(&theta, coefficient)).collect()
}

/// The log of a prior's density over that of the normal mixture that proposes for it, at a coefficient and a variance.
pub type Reweight<'a> = Box<dyn Fn(f64, f64) -> f64 + 'a>;

/// The law of a coefficient, seen as normal given a variance so that it can be integrated out.
/// `theta` holds the hyperparameters, in the order of [`Levy::hyperpriors`].
pub trait Levy: Send + Sync {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)>;

    /// The factor by which an atom's width multiplies its coefficient.
    fn size(&self, _atom: &Atom) -> f64 {
        1.0
    }

    /// The log density of the coefficient of an atom of unit size, up to a constant.
    fn log_density(&self, theta: &[f64], coefficient: f64) -> f64;

    /// The coefficient of an atom of unit size.
    fn draw_coefficient(&self, theta: &[f64], rng: &mut Rng) -> f64;

    /// The variance for a newborn atom of unit size.
    fn draw_variance(&self, theta: &[f64], rng: &mut Rng) -> f64;

    /// Updates `theta` given the coefficients, and returns a fresh variance for each.
    fn update(&self, theta: &mut [f64], jumps: &[Jump], rng: &mut Rng) -> Vec<f64>;

    /// `None` if the coefficient really is normal given its variance.
    fn reweight(&self, _theta: &[f64]) -> Option<Reweight<'_>> {
        None
    }
}
