//! exp(-|u|^p / p), equation (10) of the paper with λ = 1 / (p width^p). The index is p.

use super::{Atom, Description, Generator, Shape, Support, cut, standardised};
use crate::numeric::elementary::{exp, ln};

pub const DESCRIPTION: Description = Description {
    shapes: &[Shape::Index { name: "power", default: [0.5, 2.0], allowed: [0.4, 20.0] }],
    ..Description::PLAIN
};

/// The generator is cut where it falls to exp(-DEPTH).
const DEPTH: f64 = 8.0;

#[derive(serde::Deserialize)]
pub struct PowerExponential;

fn radius(power: f64) -> f64 {
    (DEPTH * power).powf(power.recip())
}

impl Generator for PowerExponential {
    fn support(&self, atom: &Atom) -> Support {
        let radius = radius(atom.shape[0]);
        Support::Local(-radius, radius)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let power = atom.shape[0];
        let (radius, scale) = (radius(power), -power.recip());
        standardised(
            atom,
            x,
            out,
            #[inline(always)]
            move |u| cut(u.abs() < radius, exp(scale * exp(power * ln(u.abs())))),
        );
    }
}
