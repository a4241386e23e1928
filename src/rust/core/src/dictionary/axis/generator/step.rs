//! A hard step: zero toward the middle of the data, one beyond the location.

use super::{Atom, Description, Generator, Rng, Support, cut, standardised};

pub const DESCRIPTION: Description =
    Description { is_endless: true, has_width: false, ..Description::PLAIN };

#[derive(serde::Deserialize)]
pub struct Step;

impl Generator for Step {
    fn support(&self, _: &Atom) -> Support {
        Support::Outward(0.0)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let outward = atom.outward();
        standardised(atom, x, out, move |u| cut(outward * u > 0.0, 1.0));
    }

    fn pivot(&self, _: &mut Rng) -> f64 {
        0.0
    }
}
