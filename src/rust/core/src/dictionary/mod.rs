//! Dictionaries: which atoms there are, their prior π(dω), and proposals among them.

mod atom;
mod axis;
mod entry;
#[cfg(test)]
mod fault;
mod generator;
mod proposal;
mod region;
mod widths;

use std::ops::Range;

pub use atom::{Atom, Jump, SHAPES};
pub use generator::unit_shape;
pub use proposal::Proposer;
pub use region::Region;

use crate::error::{Result, ensure};
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;
use crate::settings::Settings;
use axis::Axis;
use entry::{Entry, Habits};

/// A periodic atom has at most this many images on each side.
const MOST_IMAGES: f64 = 1000.0;

/// The Dirichlet concentration of each generator's weight.
const CONCENTRATION: f64 = 0.25;

/// A mixture of generators along one axis. Its prior is over the atoms whose support meets
/// [0, 1]; all others are independent of the data.
pub struct Dictionary {
    axis: Axis,
    entries: Vec<Entry>,
    /// Whether [0, 1) is a circle. Each atom is then the sum of its images, one period apart.
    is_periodic: bool,
}

/// The learned part of π(dω): the generators' weights, and each one's habits.
#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    pub generators: Weights,
    habits: Vec<Habits>,
}

impl Mixture {
    /// Visits every number in the stored order, with a way to make its name.
    pub fn visit(&mut self, mut visit: impl FnMut(&dyn Fn() -> String, &mut f64)) {
        for ((weight, habits), g) in self.generators.0.iter_mut().zip(&mut self.habits).zip(1..) {
            visit(&|| format!("kernel{g}.weight"), weight);
            if let Some(shared) = &mut habits.shared {
                visit(&|| format!("kernel{g}.shared"), shared);
            }
            for (histogram, i) in
                std::iter::once(&mut habits.width).chain(&mut habits.indices).zip(0..)
            {
                for (value, cell) in histogram.0.iter_mut().zip(1..) {
                    let of = || if i == 0 { "width".into() } else { format!("shape{i}") };
                    visit(&|| format!("kernel{g}.{}.cell{cell}", of()), value);
                }
            }
        }
    }

    /// This mixture with `share` of each set of weights spread evenly.
    fn flattened(&self, share: f64) -> Self {
        let flatten = |h: &Habits| Habits {
            width: h.width.flattened(share),
            indices: h.indices.iter().map(|index| index.flattened(share)).collect(),
            shared: h.shared,
        };
        Self {
            generators: self.generators.flattened(share),
            habits: self.habits.iter().map(flatten).collect(),
        }
    }
}

impl Dictionary {
    pub fn new(axis: &Settings, generators: &[Settings]) -> Result<Self> {
        ensure(!generators.is_empty(), "a dictionary needs a generator")?;
        Ok(Self {
            axis: Axis::new(axis.numbers("knots")?)?,
            is_periodic: axis.flag("periodic"),
            entries: generators.iter().map(Entry::new).collect::<Result<_>>()?,
        })
    }

    pub fn even_mixture(&self) -> Mixture {
        Mixture {
            generators: Weights::even(self.entries.len()),
            habits: self.entries.iter().map(Entry::even_habits).collect(),
        }
    }

    /// Redraws the mixture given the atoms. With no atoms that is a draw from its prior.
    pub fn update_mixture(&self, mixture: &mut Mixture, jumps: &[Jump], rng: &mut Rng) {
        let atoms = jumps.iter().map(|jump| &jump.atom);
        mixture.generators.update(CONCENTRATION, atoms.clone().map(|atom| atom.generator), rng);
        for (g, (entry, habits)) in self.entries.iter().zip(&mut mixture.habits).enumerate() {
            entry.update_habits(habits, atoms.clone().filter(|atom| atom.generator == g), rng);
        }
    }

    /// Draws all of an atom but its location.
    fn draw_form(&self, mixture: &Mixture, rng: &mut Rng) -> Atom {
        let generator = mixture.generators.draw_cell(rng);
        let (entry, habits) = (&self.entries[generator], &mixture.habits[generator]);
        let mut atom =
            Atom { generator, width: entry.widths.draw(&habits.width, rng), ..Atom::default() };
        entry.draw_shape(habits, &mut atom, rng);
        atom
    }

    /// The density of [`Self::draw_form`], per unit of log width.
    fn form_density(&self, mixture: &Mixture, atom: &Atom) -> f64 {
        let (entry, habits) = (&self.entries[atom.generator], &mixture.habits[atom.generator]);
        mixture.generators.0[atom.generator]
            * entry.widths.density(&habits.width, atom.width)
            * entry.shape_density(habits, atom)
    }

    fn domain(&self, atom: &Atom) -> (f64, f64) {
        if self.is_periodic { (0.0, 1.0) } else { self.entries[atom.generator].domain(atom) }
    }

    pub fn draw_atom(&self, mixture: &Mixture, rng: &mut Rng) -> Atom {
        let atom = self.draw_form(mixture, rng);
        let (first, last) = self.domain(&atom);
        Atom { location: self.axis.location(random::between(first, last, rng)), ..atom }
    }

    /// The density of π(dω), per unit of location and of log width.
    pub fn density(&self, mixture: &Mixture, atom: &Atom) -> f64 {
        let form = self.form_density(mixture, atom);
        if form == 0.0 {
            return 0.0;
        }
        let (first, last) = self.domain(atom);
        if !(first..=last).contains(&atom.location) {
            return 0.0;
        }
        form * self.axis.intensity(atom.location) / (last - first)
    }

    /// Whether a stored atom can be evaluated.
    pub fn admits(&self, atom: &Atom) -> bool {
        atom.generator < self.entries.len() && atom.width > 0.0
    }

    /// Draws the atoms located in [start, start + 1) whose support misses the data, at the
    /// intensity per unit of x that a total `mass` implies.
    pub fn draw_beyond(
        &self,
        mixture: &Mixture,
        mass: f64,
        start: f64,
        rng: &mut Rng,
    ) -> Vec<Atom> {
        let count = random::poisson(mass, rng) as usize;
        let thinned = (0..count).filter_map(|_| {
            let location = start + random::uniform(rng);
            let atom = Atom { location, ..self.draw_form(mixture, rng) };
            let (first, last) = self.domain(&atom);
            let kept = random::uniform(rng) * (last - first) < 1.0;
            (kept && !(first..=last).contains(&location)).then_some(atom)
        });
        thinned.collect()
    }

    /// The farthest that an atom reaches from its location toward the data.
    pub fn reach(&self) -> f64 {
        self.entries.iter().map(Entry::reach).fold(0.0, f64::max)
    }

    /// The interval outside which the atom is zero.
    pub fn extent(&self, atom: &Atom) -> (f64, f64) {
        let (start, end) = self.entries[atom.generator].extent(atom);
        if self.is_periodic && (start < 0.0 || end > 1.0) { (0.0, 1.0) } else { (start, end) }
    }

    /// The rows of ascending `x` outside which the atom is zero.
    pub fn rows(&self, atom: &Atom, x: &[f64]) -> Range<usize> {
        rows_within(self.extent(atom), x)
    }

    /// Writes g(x, atom) for ascending `x`.
    pub fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let entry = &self.entries[atom.generator];
        if !self.is_periodic {
            return entry.generator.evaluate(atom, x, out);
        }
        out.fill(0.0);
        let (start, end) = entry.extent(atom);
        let mut values = [0.0; 64];
        for period in (-end).max(-MOST_IMAGES).ceil() as i32..=(1.0 - start).min(MOST_IMAGES) as i32
        {
            let image = Atom { location: atom.location + f64::from(period), ..*atom };
            let rows = rows_within(entry.extent(&image), x);
            for (x, out) in
                x[rows.clone()].chunks(values.len()).zip(out[rows].chunks_mut(values.len()))
            {
                entry.generator.evaluate(&image, x, &mut values[..x.len()]);
                out.iter_mut().zip(values).for_each(|(out, value)| *out += value);
            }
        }
    }

    /// Proposes a new value, by a symmetric walk, for each index that a generator's atoms share.
    /// `accept` gets the generator and the value.
    pub fn walk_shared(
        &self,
        mixture: &mut Mixture,
        rng: &mut Rng,
        mut accept: impl FnMut(usize, f64, &mut Rng) -> bool,
    ) {
        for (g, (entry, habits)) in self.entries.iter().zip(&mut mixture.habits).enumerate() {
            let (Some([lower, upper]), Some(value)) = (entry.shared, &mut habits.shared) else {
                continue;
            };
            let step = (upper - lower) * random::between(-7.0, 0.0, rng).exp();
            let next = *value + step * random::normal(rng);
            if (lower..=upper).contains(&next) && accept(g, next, rng) {
                *value = next;
            }
        }
    }
}

/// The rows of ascending `x` in a closed interval.
pub fn rows_within((start, end): (f64, f64), x: &[f64]) -> Range<usize> {
    x.partition_point(|&x| x < start)..x.partition_point(|&x| x <= end)
}
