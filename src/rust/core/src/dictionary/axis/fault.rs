//! A deliberate mistake, which shows that the correctness tests can fail.

use super::Axis;
use super::generator::{Described, Description, Generator, Support};
use crate::dictionary::{Atom, Dictionary};
use crate::numeric::random::Rng;

/// A Gabor generator whose density forgets the Jacobian from period to frequency.
struct Forgetful(Box<dyn Generator>);

impl Described for Forgetful {
    fn description(&self) -> &'static Description {
        self.0.description()
    }
}

impl Generator for Forgetful {
    fn support(&self, atom: &Atom) -> Support {
        self.0.support(atom)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        self.0.evaluate(atom, x, out);
    }

    fn draw_shape(&self, atom: &mut Atom, rng: &mut Rng) {
        self.0.draw_shape(atom, rng);
    }

    fn shape_density(&self, atom: &Atom) -> f64 {
        self.0.shape_density(atom) * atom.shape[0].powi(2)
    }

    fn perturb_shape(&self, atom: &mut Atom, step: f64, rng: &mut Rng) {
        self.0.perturb_shape(atom, step, rng);
    }
}

pub fn forgetful(mut axis: Axis) -> Box<dyn Dictionary> {
    let mut entry = axis.entries.remove(0);
    entry.generator = Box::new(Forgetful(entry.generator));
    axis.entries.push(entry);
    Box::new(axis)
}
