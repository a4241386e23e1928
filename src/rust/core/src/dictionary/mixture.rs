//! The learned part of π(dω). Through it, atoms borrow each other's kind, size and shape.

use super::{Dictionary, Jump};
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;

/// The Dirichlet concentration of each generator's weight.
const CONCENTRATION: f64 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    pub(super) generators: Weights,
    pub(super) habits: Vec<Habits>,
    /// The habits of the parts that every atom has, whatever its generator.
    pub(super) parts: Vec<Habits>,
    /// Values that all atoms of the field share.
    pub(super) common: Vec<f64>,
    /// Whether this is no prior but a proposal for births, which the data may guide.
    pub(super) is_proposal: bool,
}

/// What the data teach about one generator's atoms. Its dictionary gives the parts their meaning.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Habits {
    /// The law of each trait that an atom has for itself, such as its width.
    pub traits: Vec<Weights>,
    /// The values that all its atoms share.
    pub shared: Vec<f64>,
}

impl Mixture {
    pub(super) fn new(generators: Weights, habits: Vec<Habits>) -> Self {
        Self { generators, habits, parts: Vec::new(), common: Vec::new(), is_proposal: false }
    }

    pub(super) fn update_generators(&mut self, jumps: &[Jump], rng: &mut Rng) {
        self.generators.update(CONCENTRATION, jumps.iter().map(|jump| jump.atom.generator), rng);
    }

    /// Redraws the shared values of each generator that has no atom, and so no data.
    pub fn refresh_unused(&mut self, dictionary: &dyn Dictionary, jumps: &[Jump], rng: &mut Rng) {
        if jumps.is_empty() {
            dictionary.draw_common(self, rng);
        }
        for (g, habits) in self.habits.iter_mut().enumerate() {
            if !habits.shared.is_empty() && jumps.iter().all(|jump| jump.atom.generator != g) {
                dictionary.draw_shared(g, &mut habits.shared, rng);
            }
        }
    }

    /// A random one of the generators whose atoms share values.
    pub(super) fn pick_sharing(&self, rng: &mut Rng) -> Option<usize> {
        let mut sharing = (0..self.habits.len()).filter(|&g| !self.habits[g].shared.is_empty());
        let count = sharing.clone().count();
        if count == 0 { None } else { sharing.nth(random::index(count, rng)) }
    }

    /// Visits every number in the stored order, with a way to make its name.
    pub fn visit(&mut self, mut visit: impl FnMut(&dyn Fn() -> String, &mut f64)) {
        for (weight, g) in self.generators.0.iter_mut().zip(1..) {
            visit(&|| format!("kernel{g}.weight"), weight);
        }
        for (value, i) in self.common.iter_mut().zip(1..) {
            visit(&|| format!("common{i}"), value);
        }
        let kernels = self.habits.iter_mut().zip(1..).map(|habits| ("kernel", habits));
        let parts = self.parts.iter_mut().zip(1..).map(|habits| ("part", habits));
        for (owner, (habits, g)) in kernels.chain(parts) {
            for (value, i) in habits.shared.iter_mut().zip(1..) {
                visit(&|| format!("{owner}{g}.shared{i}"), value);
            }
            for (law, i) in habits.traits.iter_mut().zip(1..) {
                for (value, cell) in law.0.iter_mut().zip(1..) {
                    visit(&|| format!("{owner}{g}.trait{i}.cell{cell}"), value);
                }
            }
        }
    }

    /// A proposal: this mixture with `share` of each set of weights spread evenly.
    pub fn flattened(&self, share: f64) -> Self {
        let flatten = |habits: &Habits| Habits {
            traits: habits.traits.iter().map(|law| law.flattened(share)).collect(),
            shared: habits.shared.clone(),
        };
        Self {
            generators: self.generators.flattened(share),
            habits: self.habits.iter().map(flatten).collect(),
            parts: self.parts.iter().map(flatten).collect(),
            common: self.common.clone(),
            is_proposal: true,
        }
    }
}
