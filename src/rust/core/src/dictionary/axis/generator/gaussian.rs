//! exp(-u²/2), cut at a given radius.

use serde::Deserialize;

use super::{Atom, Description, Generator, Support, cut, standardised};
use crate::numeric::elementary::exp;
use crate::spec::positive;

pub const DESCRIPTION: Description =
    Description { settings: &[("radius", Some(4.0))], rate_power: 2.0, ..Description::PLAIN };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gaussian {
    #[serde(deserialize_with = "positive")]
    radius: f64,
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
