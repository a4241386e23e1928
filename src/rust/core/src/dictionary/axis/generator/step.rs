//! A hard step: zero toward the middle of the data, one beyond the location.

use super::{Atom, Generator, Rng, Support, cut, standardised};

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

    fn has_width(&self) -> bool {
        false
    }

    fn pivot(&self, _: &mut Rng) -> f64 {
        0.0
    }
}
