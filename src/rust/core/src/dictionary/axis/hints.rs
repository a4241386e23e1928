//! Guided births. Blind births would seldom hit a narrow feature among many rows, so some go to places
//! where the data hint at one. The hints are fixed, and change only the proposal.

use crate::dictionary::{Atom, Region};
use crate::error::{Result, ensure};
use crate::numeric::random::{self, Rng};
use crate::settings::Settings;

/// The share of births that are guided, in a region that has a hint.
const SHARE: f64 = 0.2;

/// A guided birth is within a width of its hint, and its log width is within this of the hint's.
const LOG_REACH: f64 = 1.2;

/// Each hint is the location and the width of an atom.
pub struct Hints(Vec<Atom>);

impl Hints {
    pub fn new(space: &Settings) -> Result<Self> {
        let numbers = if space.has("hints") { space.numbers("hints")? } else { &[] };
        let hint = |pair: &[f64]| Atom::plain(0, pair[0], pair[1], Default::default());
        let hints: Vec<Atom> = numbers.chunks_exact(2).map(hint).collect();
        ensure(hints.iter().all(|hint| hint.width > 0.0), "a hint has no width")?;
        Ok(Self(hints))
    }

    fn within<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = &'a Atom> {
        self.0.iter().filter(|hint| region.contains(hint))
    }

    /// A location and a width, or `None` if this birth is to be blind.
    pub fn draw(&self, region: &Region, rng: &mut Rng) -> Option<(f64, f64)> {
        let count = self.within(region).count();
        if count == 0 || random::uniform(rng) > SHARE {
            return None;
        }
        let hint = self.within(region).nth(random::index(count, rng))?;
        let location = hint.location + hint.width * random::between(-1.0, 1.0, rng);
        Some((location, hint.width * random::between(-LOG_REACH, LOG_REACH, rng).exp()))
    }

    /// The density of an atom's location and log width, given that of a `blind` birth.
    pub fn density(&self, region: &Region, atom: &Atom, blind: f64) -> f64 {
        let count = self.within(region).count();
        if count == 0 {
            return blind;
        }
        let reaches = |hint: &&Atom| {
            (atom.location - hint.location).abs() < hint.width
                && (atom.width / hint.width).ln().abs() < LOG_REACH
        };
        let guided: f64 = self
            .within(region)
            .filter(reaches)
            .map(|hint| (4.0 * LOG_REACH * hint.width).recip())
            .sum();
        (1.0 - SHARE) * blind + SHARE * guided / count as f64
    }
}
