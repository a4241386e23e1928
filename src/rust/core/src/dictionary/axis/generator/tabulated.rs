//! A shape known at the midpoints of equal cells, with straight lines between.
//!
//! A family of shapes has one table for each of some evenly spaced values of its index, and blends
//! the two nearest.

use serde::Deserialize;

use super::{Atom, Description, Generator, Support};
use crate::error::{Error, Result, ensure};

pub const DESCRIPTION: Description = Description {
    settings: &[("support", None), ("values", None)],
    is_offered: false,
    is_signed: true,
    ..Description::PLAIN
};

#[derive(Deserialize)]
#[serde(try_from = "Spec")]
pub struct Tabulated {
    support: [f64; 2],
    tables: Vec<Vec<f64>>,
    /// The index of the first table and of the last.
    indices: [f64; 2],
}

/// A user's shape.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    support: [f64; 2],
    values: Vec<f64>,
}

impl TryFrom<Spec> for Tabulated {
    type Error = Error;

    fn try_from(spec: Spec) -> Result<Self> {
        Self::new(spec.support, vec![spec.values], [0.0; 2])
    }
}

impl Tabulated {
    pub fn new(support: [f64; 2], tables: Vec<Vec<f64>>, indices: [f64; 2]) -> Result<Self> {
        let whole = !tables.is_empty() && tables.iter().all(|table| table.len() >= 2);
        ensure(whole && support[0] < support[1], "a tabulated shape is empty")?;
        Ok(Self { support, tables, indices })
    }
}

/// The two neighbours of a fractional place in a list, and the share that goes to the second.
#[inline(always)]
fn bracket(place: f64, length: usize) -> (usize, usize, f64) {
    let place = place.max(0.0);
    let below = (place as u32 as usize).min(length - 1);
    (below, (below + 1).min(length - 1), place - below as f64)
}

impl Generator for Tabulated {
    fn support(&self, _: &Atom) -> Support {
        Support::Local(self.support[0], self.support[1])
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let along = (atom.shape[0] - self.indices[0]) / (self.indices[1] - self.indices[0]);
        let (first, second, blend) =
            bracket(along * (self.tables.len() - 1) as f64, self.tables.len());
        let cells = self.tables[first].len();
        let start = atom.location + self.support[0] * atom.width;
        let rate = cells as f64 / ((self.support[1] - self.support[0]) * atom.width);
        out.fill(0.0);
        for (table, share) in [(&self.tables[first], 1.0 - blend), (&self.tables[second], blend)] {
            if share == 0.0 {
                continue;
            }
            for (out, x) in out.iter_mut().zip(x) {
                let place = (x - start) * rate;
                if place > 0.0 && place < cells as f64 {
                    let (below, above, fraction) = bracket(place - 0.5, cells);
                    *out += share * (table[below] + fraction * (table[above] - table[below]));
                }
            }
        }
    }
}
