//! Probabilities over a few cells, with a Dirichlet prior.

use super::random::{self, Rng};

/// Probabilities that sum to one. Over equal cells of [0, 1] they make a histogram.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights(pub Vec<f64>);

fn cell(point: f64, cells: usize) -> usize {
    ((point * cells as f64) as usize).min(cells - 1)
}

impl Weights {
    pub fn even(cells: usize) -> Self {
        Self(vec![1.0 / cells as f64; cells])
    }

    /// Redraws the weights given the cells of some observations, under a symmetric Dirichlet prior.
    pub fn update(&mut self, concentration: f64, seen: impl Iterator<Item = usize>, rng: &mut Rng) {
        self.0.fill(concentration);
        seen.for_each(|cell| self.0[cell] += 1.0);
        self.0.iter_mut().for_each(|weight| *weight = random::gamma(*weight, rng));
        let total: f64 = self.0.iter().sum();
        self.0.iter_mut().for_each(|weight| *weight /= total);
    }

    /// These weights with `share` of their mass spread evenly.
    pub fn flattened(&self, share: f64) -> Self {
        let floor = share / self.0.len() as f64;
        Self(self.0.iter().map(|weight| floor + (1.0 - share) * weight).collect())
    }

    pub fn draw_cell(&self, rng: &mut Rng) -> usize {
        random::category(&self.0, rng)
    }

    /// Redraws a histogram given some points of [0, 1].
    pub fn update_histogram(
        &mut self,
        concentration: f64,
        points: impl Iterator<Item = f64>,
        rng: &mut Rng,
    ) {
        let cells = self.0.len();
        self.update(concentration, points.map(|point| cell(point, cells)), rng);
    }

    pub fn draw_point(&self, rng: &mut Rng) -> f64 {
        (self.draw_cell(rng) as f64 + random::uniform(rng)) / self.0.len() as f64
    }

    /// The histogram's density, which is zero outside [0, 1].
    pub fn density(&self, point: f64) -> f64 {
        if (0.0..=1.0).contains(&point) {
            self.0[cell(point, self.0.len())] * self.0.len() as f64
        } else {
            0.0
        }
    }

    /// The histogram's mass below `point`.
    pub fn below(&self, point: f64) -> f64 {
        let position = point * self.0.len() as f64;
        self.0
            .iter()
            .zip(0..)
            .map(|(w, cell)| w * (position - f64::from(cell)).clamp(0.0, 1.0))
            .sum()
    }
}
