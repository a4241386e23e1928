//! Families: how the response depends on the linear predictor.

mod gaussian;

use crate::error::Result;
use crate::numeric::random::Rng;
use crate::numeric::vector::Buffer;
use crate::settings::Settings;

/// The registry of families.
pub fn family(settings: &Settings) -> Result<Box<dyn Family>> {
    Ok(match settings.name.as_str() {
        "gaussian" => Box::new(gaussian::Gaussian::new(settings)?),
        _ => return Err(settings.unknown("family")),
    })
}

/// The data as a family sees them, with the current linear predictor.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub y: &'a [f64],
    pub weights: &'a [f64],
    pub eta: &'a [f64],
}

/// A Gaussian log likelihood for a change δ in the linear predictor:
/// Σ score δ - precision δ² / 2.
#[derive(Debug, Clone, Default)]
pub struct Quadratic {
    pub precision: Buffer,
    pub score: Buffer,
}

impl Quadratic {
    pub fn zeros(rows: usize) -> Self {
        Self { precision: Buffer::filled(rows, 0.0), score: Buffer::filled(rows, 0.0) }
    }
}

/// A likelihood. `theta` holds its own parameters, in the order of [`Family::names`].
pub trait Family: Send + Sync {
    fn names(&self) -> &'static [&'static str];

    fn draw_parameters(&self, rng: &mut Rng) -> Vec<f64>;

    /// Updates `theta` given the linear predictor.
    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng);

    fn quadratic(&self, theta: &[f64], rows: Rows, out: &mut Quadratic);

    /// A new observation, made from a standard normal `noise`.
    fn observe(&self, theta: &[f64], eta: f64, weight: f64, noise: f64) -> f64;
}
