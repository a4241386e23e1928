//! Lévy measures: the law of an atom's coefficient, and of the number of atoms.
//!
//! A finite Lévy measure is ν₊ π(dβ) π(dω). This folder holds ν₊ and π(dβ); the dictionary
//! holds π(dω).

mod direct;
mod gamma;
mod mass;
mod normal;
mod stable;
mod truncated_stable;

pub use mass::MassPrior;

use crate::dictionary::{Atom, Jump};
use crate::error::Result;
use crate::numeric::random::Rng;
use crate::numeric::scalar::LogUniform;
use crate::settings::Settings;
use direct::Direct;

/// The registry of Lévy measures.
pub fn levy(settings: &Settings) -> Result<Box<dyn Levy>> {
    Ok(match settings.name.as_str() {
        "normal" => Box::new(normal::Normal::new(settings)?),
        "smooth_gamma" => Box::new(Direct::new(gamma::Smooth, settings)?),
        "smooth_stable" => Box::new(stable::Stable::new(settings)?),
        "truncated_gamma" => Box::new(Direct::new(gamma::Truncated, settings)?),
        "truncated_stable" => {
            Box::new(Direct::new(truncated_stable::Stable::new(settings)?, settings)?)
        }
        _ => return Err(settings.unknown("prior")),
    })
}

/// The log density of coefficients up to a constant, with each hyperparameter at the middle of
/// its range.
pub fn log_density(settings: &Settings, coefficients: &[f64]) -> Result<Vec<f64>> {
    let levy = levy(settings)?;
    let theta: Vec<f64> = levy.hyperpriors().iter().map(|(_, prior)| prior.quantile(0.5)).collect();
    Ok(coefficients.iter().map(|&coefficient| levy.log_density(&theta, coefficient)).collect())
}

/// The log of a prior's density over that of its normal stand-in, at a coefficient and a variance.
pub type Reweight<'a> = Box<dyn Fn(f64, f64) -> f64 + 'a>;

/// The law of a coefficient, seen as normal given a variance so that it can be integrated out.
/// `theta` holds the hyperparameters, in the order of [`Levy::hyperpriors`].
pub trait Levy: Send + Sync {
    fn hyperpriors(&self) -> Vec<(&'static str, LogUniform)>;

    /// The factor by which an atom's form multiplies its coefficient.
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
