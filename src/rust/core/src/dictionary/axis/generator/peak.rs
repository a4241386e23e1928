//! (1 + c |u|^p)^(-1 / (p t)): a peak whose indices are its power p and its tail weight t.
//! c = exp(p t) - 1 puts every such peak at 1/e one width out, which untangles width from shape.
//!
//! As t falls to zero it becomes the power exponential. At p = 2 it runs from the Gaussian to the
//! Lorentzian (t = 1/2).

use super::{Atom, Description, Generator, Shape, Support, cut, standardised};
use crate::numeric::elementary::{exp, ln};

pub const DESCRIPTION: Description = Description {
    shapes: &[
        Shape::Index { name: "power", default: [0.5, 2.0], allowed: [0.4, 4.0] },
        Shape::Index { name: "tail", default: [0.01, 0.5], allowed: [0.001, 0.6] },
    ],
    ..Description::PLAIN
};

/// The generator is cut where it falls to exp(-DEPTH).
const DEPTH: f64 = 7.0;

#[derive(serde::Deserialize)]
pub struct Peak;

fn radius(power: f64, tail: f64) -> f64 {
    ((DEPTH * power * tail).exp_m1() / (power * tail).exp_m1()).powf(power.recip())
}

impl Generator for Peak {
    fn support(&self, atom: &Atom) -> Support {
        let radius = radius(atom.shape[0], atom.shape[1]);
        Support::Local(-radius, radius)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let [power, tail, _] = atom.shape;
        let (radius, exponent) = (radius(power, tail), -(power * tail).recip());
        let scale = (power * tail).exp_m1();
        standardised(
            atom,
            x,
            out,
            #[inline(always)]
            move |u| {
                cut(u.abs() < radius, exp(exponent * ln(1.0 + scale * exp(power * ln(u.abs())))))
            },
        );
    }
}
