//! How a point source spreads over the plane: a Gaussian around its place.
//!
//! An episode's squared radius grows by `PLUME_GROWTH` of itself with each decay time past its peak. A
//! wind w then carries the centre by carry × w × age, and multiplies the squared radius along the wind
//! by 1 + (stretch × |w|)².

use std::ops::Range;

use serde::Deserialize;

use crate::dictionary::defaults::{
    CELLS, PLUME_GROWTH, RESCALING_WALKS, WIDTH_CONCENTRATION, WIND_STEPS,
};
use crate::dictionary::mixture::{Hyperparameters, Names};
use crate::dictionary::{Atom, Place, Points, Slot};
use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::vector::dispatch;
use crate::numeric::weights::Weights;
use crate::parameter::{Parameter, Scale::Input};

/// Its hyperparameters have a histogram of log radii, and with wind they share the carry and the stretch.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plume {
    /// The first of its inputs, which are the easting, the northing and any wind's two components.
    #[serde(skip)]
    pub input: usize,
    /// Sources are uniform on this rectangle: its least and greatest easting, then northing.
    region: [f64; 4],
    radii: LogUniform,
    disperses: bool,
    /// The priors of the carry and of the stretch.
    wind: Option<[LogUniform; 2]>,
}

impl Plume {
    pub fn inputs(&self) -> usize {
        2 + 2 * usize::from(self.has_wind())
    }

    pub fn has_wind(&self) -> bool {
        self.wind.is_some()
    }

    pub fn even_hyperparameters(&self) -> Hyperparameters {
        let shared = self.wind.iter().flatten().map(|prior| prior.quantile(0.5)).collect();
        Hyperparameters { laws: vec![Weights::even(CELLS)], shared }
    }

    pub fn names(&self) -> Names {
        let (time, plane, wind) = (Input(0), Input(self.input), Input(self.input + 2));
        let carry =
            Parameter::hidden("carry").times(plane, 1.0).times(wind, -1.0).times(time, -1.0);
        let shared = vec![carry, Parameter::hidden("stretch").times(wind, -1.0)];
        Names { laws: vec!["radius"], shared: if self.has_wind() { shared } else { Vec::new() } }
    }

    /// The centre stays on the standard scale, since only the map's projection can take it back.
    pub fn atom_names(&self) -> [(Parameter, Slot); 3] {
        [
            (Parameter::hidden("east"), Slot::East),
            (Parameter::hidden("north"), Slot::North),
            (Parameter::hidden("radius").times(Input(self.input), 1.0), Slot::Radius),
        ]
    }

    pub fn update(
        &self,
        learned: &mut Hyperparameters,
        places: impl Iterator<Item = Place>,
        rng: &mut Rng,
    ) {
        learned.laws[0].update_histogram(
            WIDTH_CONCENTRATION,
            places.map(|place| self.radii.share(place.radius)),
            rng,
        );
    }

    pub fn draw_wind(&self, learned: &mut Hyperparameters, rng: &mut Rng) {
        learned.shared = self.wind.iter().flatten().map(|prior| prior.draw(rng)).collect();
    }

    /// Changes the carry or the stretch. Returns the log of the prior ratio.
    pub fn walk_wind(&self, learned: &mut Hyperparameters, rng: &mut Rng) -> f64 {
        let which = random::index(2, rng);
        learned.shared[which] *= (random::log_between(WIND_STEPS, rng) * random::normal(rng)).exp();
        let inside = self.wind.is_some_and(|priors| priors[which].contains(learned.shared[which]));
        f64::from(inside).ln()
    }

    pub fn draw(&self, learned: &Hyperparameters, rng: &mut Rng) -> Place {
        let [west, east, south, north] = self.region;
        Place {
            east: random::between(west, east, rng),
            north: random::between(south, north, rng),
            radius: self.radii.quantile(learned.laws[0].draw_point(rng)),
        }
    }

    pub fn density(&self, learned: &Hyperparameters, place: &Place) -> f64 {
        let [west, east, south, north] = self.region;
        let inside = (west..=east).contains(&place.east) && (south..=north).contains(&place.north);
        f64::from(inside) * learned.laws[0].density(self.radii.share(place.radius))
            / (self.radii.log_span() * (east - west) * (north - south))
    }

    /// Shifts the place, or rescales its radius.
    pub fn perturb(place: &mut Place, step: f64, rng: &mut Rng) {
        if random::one_in(RESCALING_WALKS, rng) {
            place.radius *= (step * random::normal(rng)).exp();
        } else {
            place.east += step * place.radius * random::normal(rng);
            place.north += step * place.radius * random::normal(rng);
        }
    }

    /// Multiplies `out` by the plume. The first input is the time, if the plume disperses.
    pub fn apply(
        &self,
        learned: &Hyperparameters,
        atom: &Atom,
        (points, rows): (&Points, Range<usize>),
        out: &mut [f64],
    ) {
        let Place { east, north, radius } = atom.place;
        let input = |input: usize| &points.input(input, rows.clone())[..out.len()];
        let (time, x, y) = (input(0), input(self.input), input(self.input + 1));
        let (peak, rate) = (atom.location, -0.5 / (radius * radius));
        let growth = if self.disperses { PLUME_GROWTH / atom.width } else { 0.0 };
        let wind = self.has_wind().then(|| (input(self.input + 2), input(self.input + 3)));
        dispatch(
            #[inline(always)]
            move || {
                let age = |i: usize| (time[i] - peak).max(0.0);
                let Some((u, v)) = wind else {
                    for (i, out) in out.iter_mut().enumerate() {
                        let square = (x[i] - east).powi(2) + (y[i] - north).powi(2);
                        *out *= exp(rate * square / (1.0 + growth * age(i)));
                    }
                    return;
                };
                let (carry, stretch) = (learned.shared[0], learned.shared[1].powi(2));
                for (i, out) in out.iter_mut().enumerate() {
                    let dx = x[i] - east - carry * u[i] * age(i);
                    let dy = y[i] - north - carry * v[i] * age(i);
                    let along = stretch * (dx * u[i] + dy * v[i]).powi(2)
                        / (1.0 + stretch * (u[i] * u[i] + v[i] * v[i]));
                    *out *= exp(rate * (dx * dx + dy * dy - along) / (1.0 + growth * age(i)));
                }
            },
        );
    }
}
