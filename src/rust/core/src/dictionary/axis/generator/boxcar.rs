//! One on 0 < u ≤ 1: equation (12) of the paper.

use super::{Atom, Description, Generator, Rng, Support, cut, random, standardised};

pub const DESCRIPTION: Description = Description::PLAIN;

#[derive(serde::Deserialize)]
pub struct Boxcar;

impl Generator for Boxcar {
    fn support(&self, _: &Atom) -> Support {
        Support::Local(0.0, 1.0)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        standardised(atom, x, out, |u| cut((u > 0.0) & (u <= 1.0), 1.0));
    }

    fn pivot(&self, rng: &mut Rng) -> f64 {
        random::index(2, rng) as f64
    }
}
