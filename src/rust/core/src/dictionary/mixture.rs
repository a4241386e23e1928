//! What is learned of π(dω). Through it, atoms borrow each other's kind, size and shape.

use super::defaults::GENERATOR_CONCENTRATION;
use super::{Dictionary, Jump};
use crate::numeric::random::{self, Rng};
use crate::numeric::weights::Weights;
use crate::parameter::Parameter;

#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    pub(super) generators: Weights,
    pub(super) by_generator: Vec<Hyperparameters>,
    /// The hyperparameters of what every atom has whatever its generator, such as a place.
    pub(super) by_attribute: Vec<Hyperparameters>,
    /// Values that all atoms of the field share.
    pub(super) common: Vec<f64>,
    /// Whether this is a proposal for births, which the data may guide, and not the prior.
    pub(super) is_proposal: bool,
}

/// What the data teach about one generator's atoms. [`Names`] says what each entry is.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Hyperparameters {
    /// The law of each property that an atom has for itself, such as its width.
    pub laws: Vec<Weights>,
    /// The values that all its atoms share.
    pub shared: Vec<f64>,
}

/// A dictionary's declaration of its mixture, entry by entry.
#[derive(Default)]
pub struct MixtureNames {
    pub(super) by_generator: Vec<Names>,
    /// Each with the name of its attribute.
    pub(super) by_attribute: Vec<(&'static str, Names)>,
    pub(super) common: Vec<Parameter>,
}

/// The declaration of one set of [`Hyperparameters`].
#[derive(Default)]
pub struct Names {
    /// The property of which each is the law.
    pub laws: Vec<&'static str>,
    pub shared: Vec<Parameter>,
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

    /// How many generators it mixes.
    pub fn generators(&self) -> usize {
        self.by_generator.len()
    }

    pub(super) fn update_generators(&mut self, jumps: &[Jump], rng: &mut Rng) {
        self.generators.update(
            GENERATOR_CONCENTRATION,
            jumps.iter().map(|jump| jump.atom.generator),
            rng,
        );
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

    /// Visits every number in the stored order, with a way to make its declaration.
    pub fn visit(
        &mut self,
        names: &MixtureNames,
        mut visit: impl FnMut(&dyn Fn() -> Parameter, &mut f64),
    ) {
        let kernel = |g: usize| format!("kernel{}", g + 1);
        for (g, weight) in self.generators.0.iter_mut().enumerate() {
            visit(&|| Parameter::hidden("weight").within(&kernel(g)), weight);
        }
        for (i, value) in self.common.iter_mut().enumerate() {
            visit(&|| names.common[i].clone(), value);
        }
        let mut visit_set = |learned: &mut Hyperparameters, names: &Names, owner: &str| {
            for (i, value) in learned.shared.iter_mut().enumerate() {
                visit(&|| names.shared[i].clone().within(owner), value);
            }
            for (i, law) in learned.laws.iter_mut().enumerate() {
                let chance = |cell| Parameter::hidden("chance").nth(cell).within(names.laws[i]);
                for (cell, value) in law.0.iter_mut().enumerate() {
                    visit(&|| chance(cell).within(owner), value);
                }
            }
        };
        for (g, learned) in self.by_generator.iter_mut().enumerate() {
            visit_set(learned, &names.by_generator[g], &kernel(g));
        }
        for (i, learned) in self.by_attribute.iter_mut().enumerate() {
            visit_set(learned, &names.by_attribute[i].1, names.by_attribute[i].0);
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
