//! Splits the Poisson process of atoms into independent parts.
//!
//! A split may depend on ν₊ and the mixture, but never on the atoms themselves.

use super::{Atom, Dictionary, Mixture};
use crate::numeric::random::{self, Rng};

/// A window of locations within a band of widths, cut into `labels` parts at random.
#[derive(Debug, Clone)]
pub struct Region {
    pub(super) positions: (f64, f64),
    locations: (f64, f64),
    widths: (f64, f64),
    /// The expected number of atoms in each part.
    pub mass: f64,
    pub labels: usize,
    /// Whether its atoms may well span the data, and so compete with the intercept.
    pub is_broad: bool,
}

const EVERYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

impl Region {
    pub fn contains(&self, atom: &Atom) -> bool {
        (self.locations.0..self.locations.1).contains(&atom.location)
            && (self.widths.0..self.widths.1).contains(&atom.width)
    }
}

impl Dictionary {
    /// Regions whose parts each expect at most about `size` of the `mass` atoms: randomly shifted
    /// windows for the atoms below a random width, and one region for all wider atoms.
    pub fn split(&self, mixture: &Mixture, mass: f64, size: f64, rng: &mut Rng) -> Vec<Region> {
        let broad = |least_width: f64, mass: f64| {
            let labels = (mass / size).ceil().max(1.0);
            Region {
                positions: EVERYWHERE,
                locations: EVERYWHERE,
                widths: (least_width, f64::INFINITY),
                mass: mass / labels,
                labels: labels as usize,
                is_broad: true,
            }
        };
        if mass <= size {
            return vec![broad(0.0, mass)];
        }
        let boundary = size / mass * random::between(-3.0, 1.0, rng).exp();
        let narrow_mass = mass * self.share_narrower(mixture, boundary);
        let length = size / narrow_mass.max(1.0);
        let mut regions = vec![broad(boundary, mass - narrow_mass)];
        let mut start = -length * random::uniform(rng);
        while start < 1.0 {
            let end = start + length;
            let first = if start > 0.0 { start } else { EVERYWHERE.0 };
            let last = if end < 1.0 { end } else { EVERYWHERE.1 };
            regions.push(Region {
                positions: (first, last),
                locations: (self.axis.location(first), self.axis.location(last)),
                widths: (0.0, boundary),
                mass: narrow_mass * (end.min(1.0) - start.max(0.0)),
                labels: 1,
                is_broad: length > 0.25,
            });
            start = end;
        }
        regions
    }

    fn share_narrower(&self, mixture: &Mixture, width: f64) -> f64 {
        let entries = self.entries.iter().zip(&mixture.habits).zip(&mixture.generators.0);
        entries
            .map(|((entry, habits), weight)| {
                weight * entry.widths.share_narrower(&habits.width, width)
            })
            .sum()
    }
}
