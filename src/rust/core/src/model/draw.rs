//! One value of every unknown. A draw is also the whole state of a chain.

use std::ops::Range;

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
    /// One for each predictor of the mean, or none if the model has no serial noise.
    pub(crate) serial: Vec<SerialDraw>,
}

impl Draw {
    /// A predictor's serial noise, which is absent if it can have none.
    pub(crate) fn serial_of(&self, predictor: usize) -> SerialDraw {
        self.serial.get(predictor).copied().unwrap_or_default()
    }

    pub(crate) fn has_serial(&self) -> bool {
        self.serial.iter().any(SerialDraw::is_present)
    }

    /// Where a predictor's states are, among those of each predictor's serial noise in turn.
    pub(crate) fn states_of(&self, predictor: usize, knots: usize) -> Range<usize> {
        let before = self.serial.iter().take(predictor).map(SerialDraw::dimension).sum::<usize>();
        knots * before..knots * (before + self.serial_of(predictor).dimension())
    }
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

    /// The family's parameters from their prior, and each predictor's serial noise from `noise`.
    fn draw_noise(
        &self,
        noise: impl Fn(&Serial, &mut Rng) -> SerialDraw,
        rng: &mut Rng,
    ) -> (Vec<f64>, Vec<SerialDraw>) {
        let mut family = self.family.draw_parameters(rng);
        let Some(prior) = &self.serial else { return (family, Vec::new()) };
        let serial = Vec::from_iter((0..self.family.locations()).map(|_| noise(prior, rng)));
        if let Some(factor) = self.family.count_serial(&mut family, serial[0].size) {
            family[0] *= factor;
        }
        (family, serial)
    }

    /// A draw with no atoms, from which a chain starts.
    pub(crate) fn draw_empty(&self, rng: &mut Rng) -> Draw {
        let mut intercepts = vec![0.0; self.family.predictors()];
        intercepts[0] = f64::from(self.is_positive);
        let (family, serial) = self.draw_noise(|prior, _| prior.start(), rng);
        Draw {
            family,
            intercepts,
            parts: self.parts.iter().map(|part| part.start()).collect(),
            groups: self.groups.iter().map(|term| term.start()).collect(),
            serial,
            fields: self.fields.iter().map(|field| field.draw_empty(rng)).collect(),
        }
    }

    pub(crate) fn draw_from_prior(&self, rng: &mut Rng) -> Draw {
        let (family, serial) = self.draw_noise(Serial::draw, rng);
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
            serial,
            family,
            fields: self.fields.iter().map(|field| field.draw_from_prior(rng)).collect(),
        }
    }
}
