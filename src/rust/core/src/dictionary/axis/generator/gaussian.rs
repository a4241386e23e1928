//! exp(-u²/2), cut at a given radius.

use super::{Atom, Generator, Support, cut, standardised};
use crate::error::Result;
use crate::numeric::elementary::exp;
use crate::settings::Settings;

pub struct Gaussian {
    radius: f64,
}

impl Gaussian {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { radius: settings.positive("radius")? })
    }
}

impl Generator for Gaussian {
    fn support(&self, _: &Atom) -> Support {
        Support::Local(-self.radius, self.radius)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let radius = self.radius;
        standardised(atom, x, out, move |u| cut(u.abs() < radius, exp(-0.5 * u * u)));
    }
}
