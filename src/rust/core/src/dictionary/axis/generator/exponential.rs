//! The one-sided exponential: a jump at the location, then exp(-u).

use super::{Atom, Generator, Rng, Support, cut, standardised};
use crate::numeric::elementary::exp;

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
