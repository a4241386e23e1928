//! Proposals for new and changed atoms, with their prior and proposal ratios.
//!
//! Densities are per unit of location and of log width, the measure in which the random walks
//! below are symmetric.

use super::{Atom, Dictionary, Mixture, Region};
use crate::numeric::random::{self, Rng};

/// The share of each set of weights that births spread evenly.
const FLATTENING: f64 = 0.3;

pub struct Proposer<'a> {
    dictionary: &'a Dictionary,
    prior: &'a Mixture,
    /// Births come from a flatter mixture, so that a generator out of use is still tried.
    births: Mixture,
}

impl<'a> Proposer<'a> {
    pub fn new(dictionary: &'a Dictionary, prior: &'a Mixture) -> Self {
        Self { dictionary, prior, births: prior.flattened(FLATTENING) }
    }

    pub fn density(&self, atom: &Atom) -> f64 {
        self.dictionary.density(self.prior, atom)
    }

    /// The positions in `region` open to an atom of this form, and their share of all open to it.
    fn opening(&self, atom: &Atom, region: &Region) -> (f64, f64, f64) {
        let (first, last) = self.dictionary.domain(atom);
        let (start, end) = (first.max(region.positions.0), last.min(region.positions.1));
        (start, end, (end - start) / (last - first))
    }

    pub fn birth(&self, region: &Region, rng: &mut Rng) -> Atom {
        let atom = self.dictionary.draw_form(&self.births, rng);
        let (start, end, _) = self.opening(&atom, region);
        Atom { location: self.dictionary.axis.location(random::between(start, end, rng)), ..atom }
    }

    /// The density of [`Self::birth`].
    pub fn birth_density(&self, atom: &Atom, region: &Region) -> f64 {
        self.dictionary.density(&self.births, atom) / self.opening(atom, region).2
    }

    /// A symmetric random walk that changes the function by about `step` of its size.
    pub fn perturb(&self, atom: &Atom, step: f64, rng: &mut Rng) -> Atom {
        let entry = &self.dictionary.entries[atom.generator];
        let generator = &entry.generator;
        let mut next = *atom;
        let free = entry.indices.iter().filter(|[lower, upper]| lower < upper).count();
        let kinds = 2 + free + 3 * usize::from(generator.has_own_shape());
        let change = step * random::normal(rng);
        match random::index(kinds, rng) {
            0 => generator.relocate(&mut next, atom.location + change * atom.width),
            1 => {
                next.width *= change.exp();
                let shift = generator.pivot(rng) * (atom.width - next.width);
                generator.relocate(&mut next, atom.location + shift);
            }
            kind if kind < 2 + free => {
                // Indices trade off against each other and the width, in no known direction.
                for (index, [lower, upper]) in next.shape.iter_mut().zip(&entry.indices) {
                    *index += step * (upper - lower) * random::normal(rng);
                }
                next.width *= (0.3 * change).exp();
            }
            _ => generator.perturb_shape(&mut next, step, rng),
        }
        if self.dictionary.is_periodic {
            next.location -= next.location.floor();
        }
        next
    }

    /// An atom of a random generator at the same place and about the same width, with the ratio
    /// of the reverse proposal's density to this one's.
    pub fn regenerate(&self, atom: &Atom, rng: &mut Rng) -> (Atom, f64) {
        let generator = self.births.generators.draw_cell(rng);
        let width = atom.width * (0.4 * random::normal(rng)).exp();
        let mut next = Atom { generator, width, ..*atom };
        let entries = &self.dictionary.entries;
        entries[generator].draw_shape(&self.births.habits[generator], &mut next, rng);
        let density = |atom: &Atom| {
            let g = atom.generator;
            self.births.generators.0[g] * entries[g].shape_density(&self.births.habits[g], atom)
        };
        (next, density(atom) / density(&next))
    }
}
