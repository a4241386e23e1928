//! Directions that stand out in the data, along which some ridges are born.
//!
//! A ridge of many variables gains little until it has them all, so blind births would rarely build one.

use rand::seq::SliceRandom;

use crate::dictionary::{Atom, Factor};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;

/// The share of ridges' births that are guided, and the standard deviation of their weights.
const SHARE: f64 = 0.3;
const JITTER: f64 = 0.12;

/// Each option is the largest few weights of one direction, with their variables.
pub struct Directions(Vec<Vec<(usize, f64)>>);

impl Directions {
    /// Takes one direction after another. They must be zero for categorical variables.
    pub fn new(directions: &[f64], variables: usize) -> Self {
        let mut options = Vec::new();
        for direction in directions.chunks_exact(variables) {
            let mut weights: Vec<_> =
                direction.iter().copied().enumerate().filter(|it| it.1 != 0.0).collect();
            weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            for count in 2..Atom::MOST_FACTORS.min(weights.len() + 1) {
                let squares: f64 = weights[..count].iter().map(|(_, weight)| weight * weight).sum();
                let scale = (count as f64 / squares).sqrt();
                options.push(
                    weights[..count].iter().map(|&(v, weight)| (v, scale * weight)).collect(),
                );
            }
        }
        Self(options)
    }

    /// The members of a guided ridge, or `None` if this birth is blind.
    pub fn draw(&self, rng: &mut Rng) -> Option<Vec<Factor>> {
        if self.0.is_empty() || random::uniform(rng) > SHARE {
            return None;
        }
        let option = &self.0[random::index(self.0.len(), rng)];
        let member = |&(variable, mean): &(usize, f64)| Factor {
            variable,
            weight: mean + JITTER * random::normal(rng),
            ..Factor::default()
        };
        let mut members: Vec<Factor> = option.iter().map(member).collect();
        members.shuffle(rng);
        Some(members)
    }

    /// The density of a birth's members, whose density in a blind birth is given.
    pub fn density(&self, members: &[Factor], blind: f64) -> f64 {
        if self.0.is_empty() {
            return blind;
        }
        let of_option = |option: &Vec<(usize, f64)>| {
            // Each of the count! orders is as likely.
            let each = option.iter().zip(1..).map(|(&(variable, mean), place)| {
                let member = members.iter().find(|member| member.variable == variable)?;
                Some(normal_density((member.weight - mean) / JITTER) / (JITTER * f64::from(place)))
            });
            each.product::<Option<f64>>()
        };
        let alike = self.0.iter().filter(|option| option.len() == members.len());
        (1.0 - SHARE) * blind
            + SHARE * alike.filter_map(of_option).sum::<f64>() / self.0.len() as f64
    }
}
