//! The learned part of π(dω). Through it, atoms borrow each other's kind, size and shape.

use super::{Dictionary, Jump};
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;

/// The Dirichlet concentration of each generator's weight.
const CONCENTRATION: f64 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    pub(super) generators: Weights,
    pub(super) by_generator: Vec<Hyperparameters>,
    /// The hyperparameters of what every atom has whatever its generator, such as a place.
    pub(super) by_attribute: Vec<Hyperparameters>,
    /// Values that all atoms of the field share.
    pub(super) common: Vec<f64>,
    /// Whether this is no prior but a proposal for births, which the data may guide.
    pub(super) is_proposal: bool,
}

/// What the data teach about one generator's atoms. Its dictionary gives the entries their meaning.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Hyperparameters {
    /// The law of each property that an atom has for itself, such as its width.
    pub laws: Vec<Weights>,
    /// The values that all its atoms share.
    pub shared: Vec<f64>,
}

impl Mixture {
    pub(super) fn new(generators: Weights, by_generator: Vec<Hyperparameters>) -> Self {
        Self {
            generators,
            by_generator,
            by_attribute: Vec::new(),
            common: Vec::new(),
            is_proposal: false,
        }
    }

    pub(super) fn update_generators(&mut self, jumps: &[Jump], rng: &mut Rng) {
        self.generators.update(CONCENTRATION, jumps.iter().map(|jump| jump.atom.generator), rng);
    }

    /// Redraws the shared values of each generator that has no atom, and so no data.
    pub fn refresh_unused(&mut self, dictionary: &dyn Dictionary, jumps: &[Jump], rng: &mut Rng) {
        if jumps.is_empty() {
            dictionary.draw_common(self, rng);
        }
        for (g, learned) in self.by_generator.iter_mut().enumerate() {
            if !learned.shared.is_empty() && jumps.iter().all(|jump| jump.atom.generator != g) {
                dictionary.draw_shared(g, &mut learned.shared, rng);
            }
        }
    }

    /// A random one of the generators whose atoms share values.
    pub(super) fn pick_sharing(&self, rng: &mut Rng) -> Option<usize> {
        let mut sharing =
            (0..self.by_generator.len()).filter(|&g| !self.by_generator[g].shared.is_empty());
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
        let kernels = self.by_generator.iter_mut().zip(1..).map(|learned| ("kernel", learned));
        let parts = self.by_attribute.iter_mut().zip(1..).map(|learned| ("part", learned));
        for (owner, (learned, g)) in kernels.chain(parts) {
            for (value, i) in learned.shared.iter_mut().zip(1..) {
                visit(&|| format!("{owner}{g}.shared{i}"), value);
            }
            for (law, i) in learned.laws.iter_mut().zip(1..) {
                for (value, cell) in law.0.iter_mut().zip(1..) {
                    visit(&|| format!("{owner}{g}.trait{i}.cell{cell}"), value);
                }
            }
        }
    }

    /// A proposal: this mixture with `share` of each set of weights spread evenly.
    pub fn flattened(&self, share: f64) -> Self {
        let flatten = |learned: &Hyperparameters| Hyperparameters {
            laws: learned.laws.iter().map(|law| law.flattened(share)).collect(),
            shared: learned.shared.clone(),
        };
        Self {
            generators: self.generators.flattened(share),
            by_generator: self.by_generator.iter().map(flatten).collect(),
            by_attribute: self.by_attribute.iter().map(flatten).collect(),
            common: self.common.clone(),
            is_proposal: true,
        }
    }
}
