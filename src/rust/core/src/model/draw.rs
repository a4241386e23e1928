//! One value of every unknown. A draw is also the whole state of a chain.

use super::{Field, Model};
use crate::dictionary::{Jump, Mixture};
use crate::numeric::random::{self, Rng};

#[derive(Debug, Clone, PartialEq)]
pub struct Draw {
    /// The family's own parameters.
    pub(crate) family: Vec<f64>,
    pub(crate) intercept: f64,
    pub(crate) fields: Vec<FieldDraw>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FieldDraw {
    /// ν₊, the expected number of atoms.
    pub mass: f64,
    /// The Lévy measure's hyperparameters.
    pub theta: Vec<f64>,
    pub mixture: Mixture,
    pub jumps: Vec<Jump>,
}

impl Field {
    /// A field with no atoms, and hyperparameters from their priors.
    fn draw_empty(&self, rng: &mut Rng) -> FieldDraw {
        FieldDraw {
            mass: self.mass.mean(),
            theta: self.levy.draw_hyperparameters(rng),
            mixture: self.dictionary.even_mixture(),
            jumps: Vec::new(),
        }
    }

    fn draw_from_prior(&self, rng: &mut Rng) -> FieldDraw {
        let mut draw = self.draw_empty(rng);
        self.dictionary.update_mixture(&mut draw.mixture, &[], rng);
        let count = loop {
            draw.mass = self.mass.draw(rng);
            let count = random::poisson(draw.mass, rng) as usize;
            if count <= self.most_atoms {
                break count;
            }
        };
        for _ in 0..count {
            let atom = self.dictionary.draw_atom(&draw.mixture, rng);
            draw.jumps
                .push(Jump { coefficient: self.levy.draw_coefficient(&draw.theta, rng), atom });
        }
        draw
    }
}

impl Model {
    /// A draw with no atoms, from which a chain starts.
    pub(crate) fn draw_empty(&self, rng: &mut Rng) -> Draw {
        Draw {
            family: self.family.draw_parameters(rng),
            intercept: 0.0,
            fields: self.fields.iter().map(|field| field.draw_empty(rng)).collect(),
        }
    }

    pub(crate) fn draw_from_prior(&self, rng: &mut Rng) -> Draw {
        Draw {
            family: self.family.draw_parameters(rng),
            intercept: self.intercept_variance.sqrt() * random::normal(rng),
            fields: self.fields.iter().map(|field| field.draw_from_prior(rng)).collect(),
        }
    }
}
