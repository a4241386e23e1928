//! A straight rise from zero to one over -1 < u < 1: two kinks, and bounded beyond the data.

use super::{Atom, Description, Generator, Rng, Support, random, standardised};

pub const DESCRIPTION: Description = Description { is_endless: true, ..Description::PLAIN };

#[derive(serde::Deserialize)]
pub struct Ramp;

impl Generator for Ramp {
    fn support(&self, _: &Atom) -> Support {
        Support::Outward(1.0)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let slope = 0.5 * atom.outward();
        standardised(atom, x, out, move |u| (0.5 + slope * u).clamp(0.0, 1.0));
    }

    fn pivot(&self, rng: &mut Rng) -> f64 {
        random::index(3, rng) as f64 - 1.0
    }
}
