//! Turns steps, sigmoids, ramps, hinges and lines so that they all rise, or all fall. Under a positive Lévy measure
//! their sum is then monotone.
//!
//! Such a generator g rises away from the middle of the data, so half the atoms face the wrong way. Those become
//! −g, which is still zero toward the middle: an atom beyond the data then leaves the data alone.

use serde::Deserialize;

use crate::dictionary::Atom;
use crate::dictionary::region::EVERYWHERE;
use crate::numeric::vector;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Monotone {
    rises: bool,
    /// Whether no atom may be negative. A turned one is then 1 − g, so g must not pass one.
    positive: bool,
}

impl Monotone {
    fn turns(self, atom: &Atom) -> bool {
        (atom.outward() > 0.0) != self.rises
    }

    /// Takes the generator's values to the atom's.
    pub fn turn(self, atom: &Atom, values: &mut [f64]) {
        if self.turns(atom) {
            let level = f64::from(self.positive);
            vector::apply(values, move |value| level - value);
        }
    }

    /// The atom's extent, given the generator's.
    pub fn extent(self, atom: &Atom, extent: (f64, f64)) -> (f64, f64) {
        if self.positive && self.turns(atom) { EVERYWHERE } else { extent }
    }

    /// Whether a tile beyond the data has atoms. On its low side, a positive field has only the intercept left.
    pub fn fills(self, tile: f64) -> bool {
        !self.positive || (tile > 0.0) == self.rises
    }
}
