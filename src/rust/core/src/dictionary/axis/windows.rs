//! Splits an axis into windows, so that a move touches only the rows under its own.

use super::Axis;
use crate::dictionary::defaults::{BROAD_WINDOW, NARROW_WIDTHS};
use crate::dictionary::region::EVERYWHERE;
use crate::dictionary::{Mixture, Region};
use crate::numeric::random::{self, Rng};

impl Axis {
    /// Regions whose blocks each expect at most about `size` of the `mass` atoms: randomly shifted
    /// windows for the atoms below a random width, and one region for all wider atoms.
    pub(super) fn windows(
        &self,
        mixture: &Mixture,
        mass: f64,
        size: f64,
        rng: &mut Rng,
    ) -> Vec<Region> {
        if mass <= size {
            return vec![Region::broad(0.0, mass, size)];
        }
        let boundary = size / mass * random::log_between(NARROW_WIDTHS, rng);
        let narrow_mass = mass * self.share_narrower(mixture, boundary);
        let mut regions = vec![Region::broad(boundary, mass - narrow_mass, size)];
        regions.extend(self.tiles(size / narrow_mass.max(1.0), narrow_mass, boundary, rng));
        regions
    }

    /// Randomly shifted windows of some length, for the `mass` atoms below a width.
    pub(super) fn tiles(
        &self,
        length: f64,
        mass: f64,
        boundary: f64,
        rng: &mut Rng,
    ) -> Vec<Region> {
        let (mut regions, mut start) = (Vec::new(), -length * random::uniform(rng));
        while start < 1.0 {
            let end = start + length;
            let first = if start > 0.0 { start } else { EVERYWHERE.0 };
            let last = if end < 1.0 { end } else { EVERYWHERE.1 };
            regions.push(Region {
                positions: (first, last),
                locations: (self.warp.location(first), self.warp.location(last)),
                widths: (0.0, boundary),
                mass: mass * (end.min(1.0) - start.max(0.0)),
                labels: 1,
                is_broad: length > BROAD_WINDOW,
            });
            start = end;
        }
        regions
    }

    fn share_narrower(&self, mixture: &Mixture, width: f64) -> f64 {
        let entries = self.entries.iter().zip(&mixture.by_generator).zip(&mixture.generators.0);
        entries
            .map(|((entry, learned), weight)| {
                weight * entry.widths.share_narrower(&learned.laws[0], width)
            })
            .sum()
    }
}
