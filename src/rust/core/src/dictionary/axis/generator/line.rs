//! A straight line, rising away from the middle of the data. It is the drift of a monotone field, whose slope must
//! keep its sign and so cannot be a Gaussian part.

use super::{Atom, Description, Generator, Support, standardised};

pub const DESCRIPTION: Description =
    Description { is_offered: false, is_signed: true, is_endless: true, ..Description::PLAIN };

#[derive(serde::Deserialize)]
pub struct Line;

impl Generator for Line {
    fn support(&self, _: &Atom) -> Support {
        Support::Everywhere
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let outward = atom.outward();
        standardised(atom, x, out, move |u| outward * u);
    }
}
