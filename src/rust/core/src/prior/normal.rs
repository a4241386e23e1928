//! The compound Poisson field with normal coefficients (section 2.1). Their standard deviation is
//! scale × width^power, as in the reply to the discussion.

use serde::Deserialize;

use super::Levy;
use crate::dictionary::{Atom, Jump};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::parameter::Parameter;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Normal {
    scale: LogUniform,
    width_power: f64,
}

impl Levy for Normal {
    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        vec![(Parameter::of_link("scale"), self.scale)]
    }

    fn size(&self, atom: &Atom) -> f64 {
        atom.width.powf(self.width_power)
    }

    fn log_density(&self, theta: &[f64], coefficient: f64) -> f64 {
        -0.5 * (coefficient / theta[0]).powi(2)
    }

    fn draw_coefficient(&self, theta: &[f64], rng: &mut Rng) -> f64 {
        theta[0] * random::normal(rng)
    }

    fn draw_variance(&self, theta: &[f64], _: &mut Rng) -> f64 {
        theta[0] * theta[0]
    }

    fn update(&self, theta: &mut [f64], jumps: &[Jump], rng: &mut Rng) -> Vec<f64> {
        let squares: f64 =
            jumps.iter().map(|jump| (jump.coefficient / self.size(&jump.atom)).powi(2)).sum();
        let log_likelihood =
            |scale: f64| -(jumps.len() as f64) * scale.ln() - 0.5 * squares / (scale * scale);
        theta[0] = self.scale.update(theta[0], log_likelihood, rng);
        jumps.iter().map(|jump| (theta[0] * self.size(&jump.atom)).powi(2)).collect()
    }
}
