//! The Gaussian posterior of each level's effects.
//!
//! With Gram matrix G and prior precision Λ, a level's effects have the precision C C' = G + Λ. Everything is measured
//! from the effects at the start, where the score is small, so that little cancels even if the data have no noise.
//! The matrices are tiny and there may be millions, so they lie in one vector, each row by row.

use super::{add_scaled, by_rank, dot};
use crate::grouped::Precision;

/// Rounding can leave a pivot at or below zero. It is then this share of its diagonal entry.
const LEAST_PIVOT: f64 = 1e-13;

/// What the rows say about each level's effects.
pub struct Readings {
    pub rank: usize,
    /// Only the lower triangles are filled.
    pub grams: Vec<f64>,
    pub scores: Vec<f64>,
}

/// The posterior under one population.
pub struct Solution {
    rank: usize,
    /// Each C, with the reciprocals of its diagonal.
    factors: Vec<f64>,
    /// C' times the posterior mean of the change from the start.
    pub means: Vec<f64>,
    /// The log marginal likelihood, up to a constant.
    pub evidence: f64,
}

/// Multiplies a vector by the inverse of a factor.
#[inline(always)]
fn forward(factor: &[f64], vector: &mut [f64]) {
    let rank = vector.len();
    for i in 0..rank {
        let row = &factor[i * rank..][..rank];
        vector[i] = (vector[i] - dot(&row[..i], &vector[..i])) * row[i];
    }
}

/// Factors a lower triangle in place, and gives the product of the reciprocal pivots' roots.
#[inline(always)]
fn factorise(matrix: &mut [f64], rank: usize) -> f64 {
    let mut product = 1.0;
    for i in 0..rank {
        let (above, rest) = matrix.split_at_mut(i * rank);
        let row = &mut rest[..=i];
        for j in 0..i {
            let other = &above[j * rank..][..=j];
            row[j] = (row[j] - dot(&row[..j], &other[..j])) * other[j];
        }
        row[i] = (row[i] - dot(&row[..i], &row[..i])).max(LEAST_PIVOT * row[i]).sqrt().recip();
        product *= row[i];
    }
    product
}

impl Readings {
    pub fn solve(&self, prior: &Precision, start: &[f64]) -> Solution {
        let (mut factors, mut means) = (self.grams.clone(), self.scores.clone());
        let mut evidence = 0.0;
        by_rank(
            self.rank,
            #[inline(always)]
            |rank| {
                let precision = &prior.matrix.as_slice()[..rank * rank];
                let levels =
                    factors.chunks_exact_mut(rank * rank).zip(means.chunks_exact_mut(rank));
                for ((factor, mean), start) in levels.zip(start.chunks_exact(rank)) {
                    for ((row, mean), effect) in
                        precision.chunks_exact(rank).zip(&mut *mean).zip(start)
                    {
                        let pull = dot(row, start);
                        *mean -= pull;
                        evidence -= 0.5 * pull * effect;
                    }
                    add_scaled(factor, 1.0, precision);
                    evidence += prior.log_root + factorise(factor, rank).ln();
                    forward(factor, mean);
                    evidence += 0.5 * dot(mean, mean);
                }
            },
        );
        Solution { rank: self.rank, factors, means, evidence }
    }
}

impl Solution {
    /// Multiplies each row's vector by the inverse of its level's C.
    pub fn whiten(&self, vectors: &mut [f64], of_row: &[u32]) {
        by_rank(
            self.rank,
            #[inline(always)]
            |rank| {
                for (vector, &level) in vectors.chunks_exact_mut(rank).zip(of_row) {
                    forward(&self.factors[level as usize * rank * rank..][..rank * rank], vector);
                }
            },
        );
    }

    /// Multiplies each level's vector by the inverse of its C'.
    pub fn colour(&self, mut vectors: Vec<f64>) -> Vec<f64> {
        by_rank(
            self.rank,
            #[inline(always)]
            |rank| {
                let factors = self.factors.chunks_exact(rank * rank);
                for (vector, factor) in vectors.chunks_exact_mut(rank).zip(factors) {
                    for i in (0..rank).rev() {
                        let (row, value) =
                            (&factor[i * rank..][..i], vector[i] * factor[i * rank + i]);
                        vector[i] = value;
                        add_scaled(&mut vector[..i], -value, row);
                    }
                }
            },
        );
        vectors
    }

    /// The change from the start to the effects that lie these standard normal deviates from their mean.
    pub fn change(&self, deviates: &[f64]) -> Vec<f64> {
        self.colour(self.means.iter().zip(deviates).map(|(mean, deviate)| mean + deviate).collect())
    }
}
