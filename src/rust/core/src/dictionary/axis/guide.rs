//! Guided births. Blind births would seldom hit a narrow feature among many rows, so some go to places
//! where the data suggest one. These targets are fixed, and change only the proposal.

use serde::Deserialize;

use crate::dictionary::{Atom, Region};
use crate::error::{Error, Result, ensure};
use crate::numeric::random::{self, Rng};

/// The share of births that are guided, in a region that has a target.
const SHARE: f64 = 0.2;

/// A guided birth is within a width of its target, and its log width is within this of the target's.
const LOG_REACH: f64 = 1.2;

/// Each target is the location and the width of an atom.
#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub struct Guide(Vec<Atom>);

impl TryFrom<Vec<f64>> for Guide {
    type Error = Error;

    fn try_from(numbers: Vec<f64>) -> Result<Self> {
        let target = |pair: &[f64]| Atom::plain(0, pair[0], pair[1], Default::default());
        let targets: Vec<Atom> = numbers.chunks_exact(2).map(target).collect();
        ensure(targets.iter().all(|target| target.width > 0.0), "a guided birth has no width")?;
        Ok(Self(targets))
    }
}

impl Guide {
    fn within<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = &'a Atom> {
        self.0.iter().filter(|target| region.contains(target))
    }

    /// A location and a width, or `None` if this birth is to be blind.
    pub fn draw(&self, region: &Region, rng: &mut Rng) -> Option<(f64, f64)> {
        let count = self.within(region).count();
        if count == 0 || random::uniform(rng) > SHARE {
            return None;
        }
        let target = self.within(region).nth(random::index(count, rng))?;
        let location = target.location + target.width * random::between(-1.0, 1.0, rng);
        Some((location, target.width * random::between(-LOG_REACH, LOG_REACH, rng).exp()))
    }

    /// The density of an atom's location and log width, given that of a `blind` birth.
    pub fn density(&self, region: &Region, atom: &Atom, blind: f64) -> f64 {
        let count = self.within(region).count();
        if count == 0 {
            return blind;
        }
        let reaches = |target: &&Atom| {
            (atom.location - target.location).abs() < target.width
                && (atom.width / target.width).ln().abs() < LOG_REACH
        };
        let guided: f64 = self
            .within(region)
            .filter(reaches)
            .map(|target| (4.0 * LOG_REACH * target.width).recip())
            .sum();
        (1.0 - SHARE) * blind + SHARE * guided / count as f64
    }
}
