//! Changes to an atom on an axis.

use super::Axis;
use crate::dictionary::defaults::{
    COPY_SHIFT_SD, COPY_WIDTH_SD, OWN_SHAPE_WALKS, REGENERATED_WIDTH_SD, SHARED_INDEX_STEPS,
    WIDTH_STEP_WITH_INDICES,
};
use crate::dictionary::{Atom, Mixture, SharedMove};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;

impl Axis {
    pub(super) fn walk_shared(&self, mixture: &Mixture, rng: &mut Rng) -> Option<SharedMove> {
        let generator = mixture.pick_sharing(rng)?;
        let [lower, upper] = self.entries[generator].shared?;
        let mut mixture = mixture.clone();
        let value = &mut mixture.by_generator[generator].shared[0];
        *value +=
            (upper - lower) * random::log_between(SHARED_INDEX_STEPS, rng) * random::normal(rng);
        (lower..=upper).contains(value).then_some(SharedMove {
            generator: Some(generator),
            mixture,
            log_ratio: 0.0,
        })
    }

    /// An atom beside `parent`, of about its width. A wave's neighbour is its sequel.
    pub(super) fn draw_neighbour(&self, mixture: &Mixture, parent: &Atom, rng: &mut Rng) -> Atom {
        let width = parent.width * (COPY_WIDTH_SD * random::normal(rng)).exp();
        let location = parent.location + COPY_SHIFT_SD * parent.width * random::normal(rng);
        let Some(wave) = self.entries[parent.generator].generator.as_wave() else {
            return Atom { location, ..self.draw_form(mixture, Some(width), rng) };
        };
        let mut atom = Atom::plain(parent.generator, location, width, Default::default());
        wave.draw_sequel(parent, &mut atom, rng);
        atom
    }

    pub(super) fn neighbour_density(&self, mixture: &Mixture, parent: &Atom, atom: &Atom) -> f64 {
        let shift = (atom.location - parent.location) / (COPY_SHIFT_SD * parent.width);
        let stretch = (atom.width / parent.width).ln() / COPY_WIDTH_SD;
        let place = normal_density(shift.hypot(stretch)) * normal_density(0.0)
            / (COPY_SHIFT_SD * parent.width * COPY_WIDTH_SD);
        match self.entries[parent.generator].generator.as_wave() {
            _ if place == 0.0 => 0.0,
            None => place * self.shape_density(mixture, atom),
            Some(wave) if atom.generator == parent.generator => {
                place * wave.sequel_density(parent, atom)
            }
            Some(_) => 0.0,
        }
    }

    /// Shifts, rescales or reshapes an atom.
    pub(super) fn walk(&self, atom: &Atom, step: f64, rng: &mut Rng) -> Atom {
        let entry = &self.entries[atom.generator];
        let generator = &entry.generator;
        let mut next = atom.clone();
        let free = entry.indices.iter().filter(|[lower, upper]| lower < upper).count();
        let has_own_shape = generator.description().own_shapes().next().is_some();
        let kinds = 2 + free + OWN_SHAPE_WALKS * usize::from(has_own_shape);
        let change = step * random::normal(rng);
        match random::index(kinds, rng) {
            0 => generator.relocate(&mut next, atom.location + change * atom.width),
            1 => {
                next.width *= change.exp();
                let shift = generator.pivot(rng) * (atom.width - next.width);
                generator.relocate(&mut next, atom.location + shift);
            }
            kind if kind < 2 + free => {
                // A change of one index can be offset by the others and the width, so all move at once.
                for (index, [lower, upper]) in next.shape.iter_mut().zip(&entry.indices) {
                    *index += step * (upper - lower) * random::normal(rng);
                }
                next.width *= (WIDTH_STEP_WITH_INDICES * change).exp();
            }
            _ => generator.perturb_shape(&mut next, step, rng),
        }
        if self.is_periodic {
            next.location -= next.location.floor();
        }
        next
    }

    /// An atom of a random generator at the same place and about the same width, with the ratio
    /// of the reverse proposal's density to this one's.
    pub(super) fn change_generator(
        &self,
        mixture: &Mixture,
        atom: &Atom,
        rng: &mut Rng,
    ) -> (Atom, f64) {
        let generator = mixture.generators.draw_cell(rng);
        let width = atom.width * (REGENERATED_WIDTH_SD * random::normal(rng)).exp();
        let mut next = Atom::plain(generator, atom.location, width, atom.shape);
        self.entries[generator].draw_shape(&mixture.by_generator[generator], &mut next, rng);
        let hastings = self.shape_density(mixture, atom) / self.shape_density(mixture, &next);
        (next, hastings)
    }
}
