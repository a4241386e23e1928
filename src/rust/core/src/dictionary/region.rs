//! Splits the Poisson process of atoms into independent blocks.
//!
//! A split may depend on ν₊ and the mixture, but never on the atoms themselves.

use super::Atom;

/// A window of locations within a band of widths, cut into `labels` blocks at random.
#[derive(Debug, Clone)]
pub struct Region {
    /// The window on the warped scale, and then on the scale of the data.
    pub(super) positions: (f64, f64),
    pub(super) locations: (f64, f64),
    pub(super) widths: (f64, f64),
    /// The expected number of atoms in each block.
    pub mass: f64,
    pub labels: usize,
    /// Whether its atoms may well span the data, and so compete with the intercept.
    pub is_broad: bool,
}

pub(super) const EVERYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

impl Region {
    /// All locations and widths.
    pub const WHOLE: Self = Self {
        positions: EVERYWHERE,
        locations: EVERYWHERE,
        widths: (0.0, f64::INFINITY),
        mass: 0.0,
        labels: 1,
        is_broad: true,
    };

    /// The atoms of at least some width, of which `mass` are expected, in blocks of about `size`.
    pub(super) fn broad(least_width: f64, mass: f64, size: f64) -> Self {
        let labels = (mass / size).ceil().max(1.0);
        Self {
            widths: (least_width, f64::INFINITY),
            mass: mass / labels,
            labels: labels as usize,
            ..Self::WHOLE
        }
    }

    pub fn contains(&self, atom: &Atom) -> bool {
        (self.locations.0..self.locations.1).contains(&atom.location)
            && (self.widths.0..self.widths.1).contains(&atom.width)
    }

    /// The number of the region that holds an atom. The first region may be one for wide atoms, and the
    /// others must be windows in ascending order.
    pub fn home(regions: &[Self], atom: &Atom) -> usize {
        if regions[0].contains(atom) {
            return 0;
        }
        regions.partition_point(|region| region.locations.0 <= atom.location).max(1) - 1
    }
}
