//! The logistic step 1 / (1 + exp(-2u)), rising away from the middle of the data.

use super::{Atom, Description, Generator, Support, standardised};
use crate::numeric::elementary::exp;

pub const DESCRIPTION: Description = Description { is_endless: true, ..Description::PLAIN };

/// Beyond this many widths the sigmoid is exactly zero or one.
const RADIUS: f64 = 4.0;

#[derive(serde::Deserialize)]
pub struct Sigmoid;

impl Generator for Sigmoid {
    fn support(&self, _: &Atom) -> Support {
        Support::Outward(RADIUS)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let outward = atom.outward();
        let row = |u: f64| x.partition_point(|&x| x < atom.location + u * atom.width);
        let (start, end) = (row(-RADIUS), row(RADIUS));
        out[..start].fill(0.5 - 0.5 * outward);
        out[end..].fill(0.5 + 0.5 * outward);
        let rise = move |u: f64| (1.0 + exp(-2.0 * outward * u)).recip();
        standardised(atom, &x[start..end], &mut out[start..end], rise);
    }
}
