//! An axis whose widths follow a trend, and whose atoms all have the area of one of the `reference`
//! width. So a coefficient measures abundance, as that of a peak in a spectrum should.

use std::ops::Range;

use serde::Deserialize;

use super::Axis;
use super::trend::Trend;
use crate::dictionary::defaults::EQUAL_AREA_MOVES;
use crate::dictionary::{Atom, Dictionary, Jump, Mixture, MixtureNames, Points, Region, Slot};
use crate::error::Result;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector;
use crate::parameter::Parameter;
use crate::spec::positive;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EqualArea {
    axis: Axis,
    trend: Trend,
    #[serde(deserialize_with = "positive")]
    reference: f64,
    /// The longest window. Every window gets some births, so even a lone narrow peak is found.
    #[serde(deserialize_with = "positive")]
    window: f64,
}

/// Shorter windows would be too many to hold.
const SHORTEST_WINDOW: f64 = 1e-6;

/// The stretch of a region's window that lies within the data.
fn window(region: &Region) -> (f64, f64) {
    (region.positions.0.max(0.0), region.positions.1.min(1.0))
}

impl Dictionary for EqualArea {
    fn check(&self) -> Result<()> {
        self.trend.check()
    }

    fn inputs(&self) -> usize {
        1
    }

    fn even_mixture(&self) -> Mixture {
        Mixture { common: self.trend.start(), ..self.axis.even_mixture() }
    }

    fn mixture_names(&self) -> MixtureNames {
        MixtureNames { common: self.trend.names(), ..self.axis.mixture_names() }
    }

    fn atom_names(&self, generator: usize) -> Vec<(Parameter, Slot)> {
        self.axis.atom_names(generator)
    }

    fn update_mixture(&self, mixture: &mut Mixture, jumps: &[Jump], rng: &mut Rng) {
        self.axis.update_mixture(mixture, jumps, rng);
        if !jumps.is_empty() {
            self.trend.update(&mut mixture.common, jumps, rng);
        }
    }

    fn draw_common(&self, mixture: &mut Mixture, rng: &mut Rng) {
        self.trend.update(&mut mixture.common, &[], rng);
    }

    fn draw(&self, mixture: &Mixture, region: &Region, rng: &mut Rng) -> Atom {
        let (first, last) = window(region);
        let location = self.axis.warp.location(random::between(first, last, rng));
        let width = self.trend.draw_width(&mixture.common, location, rng);
        Atom { location, ..self.axis.draw_form(mixture, Some(width), rng) }
    }

    fn density(&self, mixture: &Mixture, region: &Region, atom: &Atom) -> f64 {
        if !(0.0..=1.0).contains(&atom.location) {
            return 0.0;
        }
        let (first, last) = window(region);
        self.axis.shape_density(mixture, atom)
            * self.trend.density(&mixture.common, atom.location, atom.width)
            * self.axis.warp.intensity(atom.location)
            / (last - first)
    }

    fn admits(&self, atom: &Atom) -> bool {
        self.axis.admits(atom)
    }

    fn evaluate(
        &self,
        mixture: &Mixture,
        atom: &Atom,
        points: &Points,
        rows: Range<usize>,
        out: &mut [f64],
    ) {
        self.axis.evaluate(mixture, atom, points, rows, out);
        let height = self.reference / atom.width;
        vector::apply(out, move |value| value * height);
    }

    fn move_chances(&self) -> [f64; 4] {
        EQUAL_AREA_MOVES
    }

    fn perturb(&self, atom: &Atom, step: f64, rng: &mut Rng) -> Atom {
        self.axis.perturb(atom, step, rng)
    }

    /// A peak keeps its width, since all its generators have the same half height.
    fn regenerate(&self, mixture: &Mixture, atom: &Atom, rng: &mut Rng) -> (Atom, f64) {
        let (next, hastings) = self.axis.regenerate(mixture, atom, rng);
        (Atom { width: atom.width, ..next }, hastings)
    }

    fn split(&self, _: &Mixture, mass: f64, size: f64, rng: &mut Rng) -> Vec<Region> {
        self.axis.tiles(
            (size / mass).min(self.window.max(SHORTEST_WINDOW)),
            mass,
            f64::INFINITY,
            rng,
        )
    }

    fn extent(&self, atom: &Atom) -> (f64, f64) {
        self.axis.extent(atom)
    }
}
