//! One value of every unknown. A draw is also the whole state of a chain.

use super::{Field, Model, Placed};
use crate::dictionary::{Atom, Jump, Mixture, Region};
use crate::gaussian::GaussianDraw;
use crate::grouped::GroupDraw;
use crate::numeric::random::{self, Rng};
use crate::serial::{Serial, SerialDraw};

#[derive(Debug, Clone, PartialEq)]
pub struct Draw {
    /// The family's own parameters.
    pub(crate) family: Vec<f64>,
    pub(crate) intercepts: Vec<f64>,
    pub(crate) parts: Vec<GaussianDraw>,
    pub(crate) fields: Vec<FieldDraw>,
    pub(crate) groups: Vec<GroupDraw>,
    /// It is absent if the model has none.
    pub(crate) serial: SerialDraw,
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
            mass: self.mass.mean,
            theta: self.levy.hyperpriors().iter().map(|(_, prior)| prior.draw(rng)).collect(),
            mixture: self.dictionary.even_mixture(),
            jumps: Vec::new(),
        }
    }

    pub(super) fn draw_hyperparameters(&self, rng: &mut Rng) -> FieldDraw {
        let mut draw = self.draw_empty(rng);
        self.dictionary.update_mixture(&mut draw.mixture, &[], rng);
        draw.mixture.refresh_unused(&*self.dictionary, &[], rng);
        draw
    }

    pub(crate) fn draw_jump(&self, theta: &[f64], atom: Atom, rng: &mut Rng) -> Jump {
        Jump { coefficient: self.levy.size(&atom) * self.levy.draw_coefficient(theta, rng), atom }
    }

    fn draw_from_prior(&self, rng: &mut Rng) -> FieldDraw {
        let mut draw = self.draw_hyperparameters(rng);
        let count = loop {
            draw.mass = self.mass.draw(rng);
            let count = random::poisson(draw.mass, rng) as usize;
            if count <= self.most_atoms {
                break count;
            }
        };
        for _ in 0..count {
            let atom = self.dictionary.draw(&draw.mixture, &Region::WHOLE, rng);
            let jump = self.draw_jump(&draw.theta, atom, rng);
            draw.jumps.push(jump);
        }
        draw
    }
}

impl Model {
    /// The log prior density of a draw's jumps given its hyperparameters, up to a constant for each.
    pub fn log_prior(&self, draw: &Draw) -> f64 {
        let of_field = |(field, draw): (&Placed<Field>, &FieldDraw)| {
            let of_jump = |Jump { coefficient, atom }: &Jump| {
                (draw.mass * field.dictionary.density(&draw.mixture, &Region::WHOLE, atom)).ln()
                    + field.levy.log_density(&draw.theta, coefficient / field.levy.size(atom))
            };
            draw.jumps.iter().map(of_jump).sum::<f64>() - draw.mass
        };
        self.fields.iter().zip(&draw.fields).map(of_field).sum()
    }

    /// The log prior density of the weights that follow the noise, if the family's σ were `noise`.
    pub(crate) fn log_prior_given_noise(&self, parts: &[GaussianDraw], noise: f64) -> f64 {
        let followers = self.parts.iter().zip(parts).filter(|(part, _)| part.basis.follows_noise());
        followers.map(|(part, draw)| part.log_density(draw, noise)).sum()
    }

    /// A draw without the group effects that are too many to store.
    pub(crate) fn stored_part(&self, draw: &Draw) -> Draw {
        let mut draw = draw.clone();
        let left_out = self.groups.iter().zip(&mut draw.groups).filter(|(term, _)| !term.is_stored);
        left_out.for_each(|(_, draw)| draw.effects = Vec::new());
        draw
    }

    /// A draw with no atoms, from which a chain starts.
    pub(crate) fn draw_empty(&self, rng: &mut Rng) -> Draw {
        let mut intercepts = vec![0.0; self.family.predictors()];
        intercepts[0] = f64::from(self.is_positive);
        Draw {
            family: self.family.draw_parameters(rng),
            intercepts,
            parts: self.parts.iter().map(|part| part.start()).collect(),
            groups: self.groups.iter().map(|term| term.start()).collect(),
            serial: self.serial.as_ref().map(Serial::start).unwrap_or_default(),
            fields: self.fields.iter().map(|field| field.draw_empty(rng)).collect(),
        }
    }

    pub(crate) fn draw_from_prior(&self, rng: &mut Rng) -> Draw {
        let family = self.family.draw_parameters(rng);
        let mut normal = |predictor: usize, variance: f64| {
            let draw = variance.sqrt() * random::normal(rng);
            if self.is_cut(predictor) { draw.abs() } else { draw }
        };
        Draw {
            intercepts: (0..self.family.predictors())
                .map(|predictor| normal(predictor, self.intercept_variance(predictor)))
                .collect(),
            parts: self.parts.iter().map(|part| part.draw(self.noise(&family), rng)).collect(),
            groups: self.groups.iter().map(|term| term.draw(rng)).collect(),
            serial: self.serial.as_ref().map(|serial| serial.draw(rng)).unwrap_or_default(),
            family,
            fields: self.fields.iter().map(|field| field.draw_from_prior(rng)).collect(),
        }
    }
}
