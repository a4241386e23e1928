//! Marks: an atom belongs to one pollutant, or is shared by all with a loading on each.
//!
//! An atom of one pollutant has a loading of one on it, and of zero on the others. A shared atom's first
//! loading is one. The logs of its others are normal, with a learned spread and, for each pollutant, a
//! learned mean whose prior is standard normal.

use crate::dictionary::Slot;
use crate::dictionary::defaults::{
    FIRST_LOADING_SPREAD, FLAT_CONCENTRATION, LOADING_SPREAD, LOADING_STEP,
};
use crate::dictionary::mixture::{Hyperparameters, Names};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;
use crate::numeric::vector::multiply;
use crate::numeric::weights::Weights;
use crate::parameter::Parameter;

/// The loadings of an atom are looked up in a table on the stack, of about this size.
pub const MOST_POLLUTANTS: usize = 10;

/// Its one law is over the kinds of atom: each pollutant's own, and then the shared kind.
pub struct Marks {
    pub pollutants: usize,
}

impl Marks {
    pub fn is_shared(loadings: &[f64]) -> bool {
        !loadings.is_empty() && !loadings.contains(&0.0)
    }

    fn kind(&self, loadings: &[f64]) -> usize {
        let own = loadings.iter().position(|&loading| loading > 0.0);
        own.filter(|_| !Self::is_shared(loadings)).unwrap_or(self.pollutants)
    }

    pub fn names(&self) -> Names {
        let means = (1..self.pollutants).map(|p| Parameter::hidden("log_loading").nth(p));
        let shared = std::iter::once(Parameter::hidden("spread")).chain(means).collect();
        Names { laws: vec!["kind"], shared }
    }

    pub fn atom_names(&self) -> impl Iterator<Item = (Parameter, Slot)> {
        (0..self.pollutants).map(|p| (Parameter::hidden("loading").nth(p), Slot::Loading(p)))
    }

    pub fn even_hyperparameters(&self) -> Hyperparameters {
        let mut shared = vec![0.0; self.pollutants];
        shared[0] = FIRST_LOADING_SPREAD;
        Hyperparameters { laws: vec![Weights::even(self.pollutants + 1)], shared }
    }

    /// Redraws the hyperparameters given each atom's loadings.
    pub fn update<'a>(
        &self,
        learned: &mut Hyperparameters,
        atoms: impl Iterator<Item = &'a [f64]> + Clone,
        rng: &mut Rng,
    ) {
        learned.laws[0].update(
            FLAT_CONCENTRATION,
            atoms.clone().map(|loadings| self.kind(loadings)),
            rng,
        );
        let shared = atoms.filter(|loadings| Self::is_shared(loadings));
        let (count, unit) = (shared.clone().count() as f64, learned.shared[0].powi(-2));
        let mut squares = 0.0;
        for pollutant in 1..self.pollutants {
            let logs = shared.clone().map(|loadings| loadings[pollutant].ln());
            let precision = 1.0 + count * unit;
            let mean = unit * logs.clone().sum::<f64>() / precision
                + random::normal(rng) / precision.sqrt();
            squares += logs.map(|log| (log - mean).powi(2)).sum::<f64>();
            learned.shared[pollutant] = mean;
        }
        let terms = count * (self.pollutants - 1) as f64;
        let log_likelihood = |spread: f64| -terms * spread.ln() - 0.5 * squares / (spread * spread);
        learned.shared[0] = LOADING_SPREAD.update(learned.shared[0], log_likelihood, rng);
    }

    /// Draws an atom's loadings.
    pub fn draw(&self, learned: &Hyperparameters, rng: &mut Rng) -> Vec<f64> {
        let kind = learned.laws[0].draw_cell(rng);
        let loading = |pollutant: usize| match pollutant {
            _ if kind < self.pollutants => f64::from(pollutant == kind),
            0 => 1.0,
            _ => (learned.shared[pollutant] + learned.shared[0] * random::normal(rng)).exp(),
        };
        (0..self.pollutants).map(loading).collect()
    }

    /// The density per unit of each log loading.
    pub fn density(&self, learned: &Hyperparameters, loadings: &[f64]) -> f64 {
        let (kind, spread) = (self.kind(loadings), learned.shared[0]);
        let each = (1..self.pollutants).map(|pollutant| {
            normal_density((loadings[pollutant].ln() - learned.shared[pollutant]) / spread) / spread
        });
        learned.laws[0].0[kind] * if kind == self.pollutants { each.product() } else { 1.0 }
    }

    pub fn admits(&self, loadings: &[f64]) -> bool {
        let loaded = loadings.iter().filter(|&&loading| loading > 0.0).count();
        [1, self.pollutants].contains(&loaded) && loadings.iter().all(|&loading| loading >= 0.0)
    }

    /// Rescales the free loadings of a shared atom.
    pub fn perturb(loadings: &mut [f64], step: f64, rng: &mut Rng) {
        for loading in &mut loadings[1..] {
            *loading *= (LOADING_STEP * step * random::normal(rng)).exp();
        }
    }

    /// Multiplies `out` by the loading on each row's pollutant.
    pub fn apply(loadings: &[f64], pollutants: &[f64], out: &mut [f64]) {
        let mut table = [0.0; MOST_POLLUTANTS.next_power_of_two()];
        table[..loadings.len()].copy_from_slice(loadings);
        multiply(pollutants, out, move |pollutant| table[pollutant as usize % table.len()]);
    }
}
