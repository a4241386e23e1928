//! The one-sided exponential: a jump at the location, then exp(-u).

use super::{Atom, Description, Generator, Rng, Support, cut, standardised};
use crate::numeric::elementary::exp;

pub const DESCRIPTION: Description = Description::PLAIN;

/// The generator is cut this many widths out, where its height is 3e-4.
const RADIUS: f64 = 8.0;

#[derive(serde::Deserialize)]
pub struct Exponential;

impl Generator for Exponential {
    fn support(&self, _: &Atom) -> Support {
        Support::Local(0.0, RADIUS)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        standardised(atom, x, out, move |u| cut((u > 0.0) & (u < RADIUS), exp(-u)));
    }

    fn pivot(&self, _: &mut Rng) -> f64 {
        0.0
    }
}
