//! The leading modes of a covariance matrix K, by randomised subspace iteration (Halko, Martinsson and
//! Tropp 2011).
//!
//! A mode is φ = K v. If the v are orthonormal in the inner product K, then Σ φ φ' is the Nyström
//! approximation of K, however far they are from its eigenvectors.

use nalgebra::DMatrix;
use ndarray::{Array2, Axis};

use crate::numeric::random;

const ITERATIONS: usize = 2;
/// A mode whose eigenvalue is below this is left out.
const LEAST: f64 = 0.01;
/// Centres that are all alike have no variance by which to scale the modes.
const LEAST_SD: f64 = 1e-6;

/// The v of at most `rank` modes, one to a row, strongest first. Their scale is such that Σ z φ, for
/// standard normal z, has unit variance about its mean over the centres.
pub fn leading(covariance: &Array2<f64>, rank: usize) -> Array2<f64> {
    let (count, rng) = (covariance.nrows(), &mut random::stream(&[]));
    let full = DMatrix::from_iterator(count, count, covariance.iter().copied());
    let mut subspace = DMatrix::from_fn(count, rank.clamp(1, count), |_, _| random::normal(rng));
    for _ in 0..ITERATIONS {
        subspace = (&full * subspace).qr().q();
    }
    let eigen = (subspace.transpose() * &full * &subspace).symmetric_eigen();
    let (vectors, values) = (subspace * eigen.eigenvectors, eigen.eigenvalues);
    let mut kept: Vec<usize> = (0..values.len()).filter(|&k| values[k] > LEAST).collect();
    kept.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let weights = Array2::from_shape_fn((kept.len(), count), |(k, centre)| {
        vectors[(centre, kept[k])] / values[kept[k]].sqrt()
    });
    let variance = weights.dot(covariance).var_axis(Axis(1), 0.0).sum();
    weights / variance.sqrt().max(LEAST_SD)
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
