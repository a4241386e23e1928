//! Marks: an atom belongs to one pollutant, or is shared by all with a loading on each.
//!
//! An atom has a factor for each pollutant that it loads on. A shared atom's first loading is one.
//! The logs of its others are normal, with a learned mean for each pollutant and a learned spread.

use std::sync::LazyLock;

use crate::dictionary::mixture::Hyperparameters;
use crate::dictionary::{Atom, Factor};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::normal_density;
use crate::numeric::vector::multiply;
use crate::numeric::weights::Weights;

pub const MOST_POLLUTANTS: usize = Atom::MOST_FACTORS - 1;

static SPREAD: LazyLock<LogUniform> = LazyLock::new(|| LogUniform::new(0.1, 1.5));

/// Its hyperparameters have the weights of each pollutant's own atoms and then of shared ones; and they
/// share the spread, then the mean log loading of each later pollutant.
pub struct Marks {
    pub pollutants: usize,
}

fn loading(pollutant: usize, weight: f64) -> Factor {
    Factor { variable: pollutant, weight, ..Factor::default() }
}

impl Marks {
    fn kind(&self, loadings: &[Factor]) -> usize {
        if let [own] = loadings { own.variable } else { self.pollutants }
    }

    pub fn even_hyperparameters(&self) -> Hyperparameters {
        let mut shared = vec![0.0; self.pollutants];
        shared[0] = 0.5;
        Hyperparameters { laws: vec![Weights::even(self.pollutants + 1)], shared }
    }

    /// Redraws the hyperparameters given each atom's loadings.
    pub fn update<'a>(
        &self,
        learned: &mut Hyperparameters,
        atoms: impl Iterator<Item = &'a [Factor]> + Clone,
        rng: &mut Rng,
    ) {
        learned.laws[0].update(1.0, atoms.clone().map(|loadings| self.kind(loadings)), rng);
        let shared = atoms.filter(|loadings| loadings.len() > 1);
        let (count, unit) = (shared.clone().count() as f64, learned.shared[0].powi(-2));
        let mut squares = 0.0;
        for pollutant in 1..self.pollutants {
            let logs = shared.clone().map(|loadings| loadings[pollutant].weight.ln());
            let precision = 1.0 + count * unit;
            let mean = unit * logs.clone().sum::<f64>() / precision
                + random::normal(rng) / precision.sqrt();
            squares += logs.map(|log| (log - mean).powi(2)).sum::<f64>();
            learned.shared[pollutant] = mean;
        }
        let terms = count * (self.pollutants - 1) as f64;
        let log_likelihood = |spread: f64| -terms * spread.ln() - 0.5 * squares / (spread * spread);
        learned.shared[0] = SPREAD.update(learned.shared[0], log_likelihood, rng);
    }

    /// Appends loadings to an atom's factors.
    pub fn draw(&self, learned: &Hyperparameters, atom: &mut Atom, rng: &mut Rng) {
        let kind = learned.laws[0].draw_cell(rng);
        atom.factors.push(loading(kind % self.pollutants, 1.0));
        if kind == self.pollutants {
            for pollutant in 1..self.pollutants {
                let log = learned.shared[pollutant] + learned.shared[0] * random::normal(rng);
                atom.factors.push(loading(pollutant, log.exp()));
            }
        }
    }

    /// The density per unit of each log loading.
    pub fn density(&self, learned: &Hyperparameters, loadings: &[Factor]) -> f64 {
        let spread = learned.shared[0];
        let each = loadings[1..].iter().map(|factor| {
            let deviate = (factor.weight.ln() - learned.shared[factor.variable]) / spread;
            normal_density(deviate) / spread
        });
        learned.laws[0].0[self.kind(loadings)] * each.product::<f64>()
    }

    pub fn admits(&self, loadings: &[Factor]) -> bool {
        [1, self.pollutants].contains(&loadings.len())
            && loadings
                .iter()
                .all(|factor| factor.variable < self.pollutants && factor.weight > 0.0)
    }

    pub fn perturb(loadings: &mut [Factor], step: f64, rng: &mut Rng) {
        loadings[1..]
            .iter_mut()
            .for_each(|factor| factor.weight *= (2.0 * step * random::normal(rng)).exp());
    }

    /// Multiplies `out` by the loading on each row's pollutant.
    pub fn apply(loadings: &[Factor], pollutants: &[f64], out: &mut [f64]) {
        let mut table = [0.0; MOST_POLLUTANTS.next_power_of_two()];
        loadings.iter().for_each(|factor| table[factor.variable] = factor.weight);
        multiply(pollutants, out, move |pollutant| table[pollutant as usize % table.len()]);
    }
}
