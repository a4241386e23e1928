//! A fast rise to the location, then the decay exp(-u). The index is the rise's share of that time.

use super::{Atom, Description, Generator, Shape, Support, cut, standardised};
use crate::numeric::elementary::exp;

pub const DESCRIPTION: Description = Description {
    shapes: &[Shape::Index { name: "rise", default: [0.1, 0.6], allowed: [0.001, 1.0] }],
    ..Description::PLAIN
};

/// The generator is cut where it falls to exp(-DEPTH).
const DEPTH: f64 = 5.0;

#[derive(serde::Deserialize)]
pub struct Episode;

impl Generator for Episode {
    fn support(&self, atom: &Atom) -> Support {
        Support::Local(-DEPTH * atom.shape[0], DEPTH)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let rate = atom.shape[0].recip();
        standardised(
            atom,
            x,
            out,
            #[inline(always)]
            move |u| {
                let depth = u.max(-rate * u);
                cut(depth < DEPTH, exp(-depth))
            },
        );
    }
}
