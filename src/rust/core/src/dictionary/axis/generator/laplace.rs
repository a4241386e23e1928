//! exp(-|u|): the power exponential with p = 1, at a third of its cost.

use super::{Atom, Description, Generator, Support, cut, standardised};
use crate::numeric::elementary::exp;

pub const DESCRIPTION: Description = Description::PLAIN;

/// The generator is cut this many widths out, where its height is 3e-4.
const RADIUS: f64 = 8.0;

#[derive(serde::Deserialize)]
pub struct Laplace;

impl Generator for Laplace {
    fn support(&self, _: &Atom) -> Support {
        Support::Local(-RADIUS, RADIUS)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        standardised(atom, x, out, |u| cut(u.abs() < RADIUS, exp(-u.abs())));
    }
}
