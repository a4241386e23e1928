//! max(u, 0), rising away from the middle of the data: a free knot of a linear spline.

use super::{Atom, Description, Generator, Rng, Support, standardised};

pub const DESCRIPTION: Description = Description { is_endless: true, ..Description::PLAIN };

#[derive(serde::Deserialize)]
pub struct Hinge;

impl Generator for Hinge {
    fn support(&self, _: &Atom) -> Support {
        Support::Outward(0.0)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let outward = atom.outward();
        standardised(atom, x, out, move |u| (outward * u).max(0.0));
    }

    fn pivot(&self, _: &mut Rng) -> f64 {
        0.0
    }
}
