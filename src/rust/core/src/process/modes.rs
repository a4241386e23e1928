//! The leading modes of a covariance matrix K, by orthogonal iteration.
//!
//! A mode is φ = K v. If the v are orthonormal in the inner product K, then Σ φ φ' is the Nyström
//! approximation of K, however far they are from its eigenvectors.

use ndarray::{Array2, Axis};

use crate::numeric::random;
use crate::numeric::vector::{Buffer, add_scaled, dot};

const ITERATIONS: usize = 4;
/// A mode whose eigenvalue is below this is left out.
const LEAST: f64 = 0.01;

/// The v of at most `rank` modes, one to a row, strongest first. Their scale is such that Σ z φ, for
/// standard normal z, has unit variance about its mean over the centres.
pub fn leading(covariance: &Array2<f64>, rank: usize) -> Array2<f64> {
    let (count, rng) = (covariance.nrows(), &mut random::stream(&[]));
    let mut values = Array2::from_shape_simple_fn((rank.min(count), count), || random::normal(rng));
    let mut weights = values.clone();
    for _ in 0..ITERATIONS {
        (weights, values) = orthonormal(&values, &values.dot(covariance));
    }
    let strengths = values.rows().into_iter().map(|mode| mode.dot(&mode));
    let kept: Vec<usize> =
        strengths.enumerate().filter(|&(k, it)| k == 0 || it > LEAST).map(|(k, _)| k).collect();
    let variance = values.select(Axis(0), &kept).var_axis(Axis(1), 0.0).sum();
    weights.select(Axis(0), &kept) / variance.sqrt().max(1e-6)
}

/// Gram-Schmidt on the rows v of `weights`, whose K v are `values`. It drops those that are dependent.
fn orthonormal(weights: &Array2<f64>, values: &Array2<f64>) -> (Array2<f64>, Array2<f64>) {
    let count = weights.ncols();
    let mut done: Vec<[Buffer; 2]> = Vec::new();
    for (weights, values) in weights.rows().into_iter().zip(values.rows()) {
        let mut pair = [weights, values].map(|row| Buffer::padded(row.iter().copied()));
        let before = dot(&pair[0], &pair[1]);
        for earlier in &done {
            let along = dot(&pair[0], &earlier[1]);
            pair.iter_mut()
                .zip(earlier)
                .for_each(|(row, earlier)| add_scaled(row, -along, earlier));
        }
        let norm = dot(&pair[0], &pair[1]);
        if norm > 1e-11 * before.max(dot(&pair[0], &pair[0])) {
            let scale = norm.sqrt().recip();
            pair.iter_mut().for_each(|row| row.iter_mut().for_each(|value| *value *= scale));
            done.push(pair);
        }
    }
    [0, 1].map(|part| Array2::from_shape_fn((done.len(), count), |(k, i)| done[k][part][i])).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covariance(x: &[f64]) -> Array2<f64> {
        Array2::from_shape_fn((x.len(), x.len()), |(i, j)| 1.0 / (1.0 + (x[i] - x[j]).powi(2)))
    }

    #[test]
    fn all_modes_give_the_covariance_back_and_copies_add_none() {
        let full = covariance(&[0.0, 1.0, 2.5, 2.5, 4.0, 0.0]);
        let values = leading(&full, 6).dot(&full);
        let again = values.t().dot(&values);
        assert_eq!(values.nrows(), 4);
        assert!((&again / again[(0, 0)] - &full).iter().all(|error| error.abs() < 1e-9));
        assert!((values.var_axis(Axis(1), 0.0).sum() - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_few_modes_hold_most_of_a_smooth_covariance() {
        let full = covariance(&(0..60).map(|i| f64::from(i) / 20.0).collect::<Vec<_>>());
        let values = leading(&full, 8).dot(&full);
        let again = values.t().dot(&values);
        assert!((&again / again[(30, 30)] - &full).iter().all(|error| error.abs() < 0.01));
    }
}
