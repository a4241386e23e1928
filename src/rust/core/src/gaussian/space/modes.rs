//! The modes of a covariance over some places.
//!
//! A pivoted Cholesky factorisation picks centres, each at the place that those before it predict worst. Its
//! factor is then rotated to be orthogonal over the places. If every place becomes a centre, the modes are
//! the covariance's eigenvectors, and between the places they are its kriging interpolants.

use nalgebra::DMatrix;
use ndarray::{Array2, aview1, s};
use serde::Deserialize;

use super::Matern;
use crate::error::{Error, Result, ensure};
use crate::numeric::vector;

/// A place with less variance than this, given the centres, does not become one.
const LEAST_VARIANCE: f64 = 1e-6;
/// It exceeds the rounding error of such a variance.
const ROUNDING: f64 = 1e-8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpaceModes {
    /// One centre after another.
    pub centres: Vec<f64>,
    /// One mode after another, strongest first, as a weighted sum of the covariances with the centres.
    pub weights: Vec<f64>,
    /// Each mode's mean square over the places.
    pub squares: Vec<f64>,
    /// No place has more variance than this that the modes leave out.
    pub slack: f64,
}

impl SpaceModes {
    /// At most `rank` modes.
    pub fn new(matern: Matern, [east, north]: [&[f64]; 2], rank: usize) -> Result<Self> {
        let count = east.len();
        ensure(count == north.len() && count * rank > 0, "a process in space needs places")?;
        let mut factor = Array2::<f64>::zeros((rank.min(count), count));
        let (mut left, mut row, mut pivots) = (vec![1.0_f64; count], vec![0.0; count], Vec::new());
        let slack = loop {
            let pivot = (0..count).max_by(|&a, &b| left[a].total_cmp(&left[b])).unwrap_or(0);
            let (done, variance) = (pivots.len(), left[pivot]);
            if done == factor.nrows() || variance < LEAST_VARIANCE {
                break variance.max(0.0) + ROUNDING;
            }
            matern.at([east[pivot], north[pivot]], [east, north], &mut row);
            for earlier in factor.slice(s![..done, ..]).rows() {
                vector::add_scaled(&mut row, -earlier[pivot], earlier.to_slice().unwrap_or(&[]));
            }
            vector::apply(&mut row, move |value| value / variance.sqrt());
            vector::fold(&row, &mut left, |left, value| left - value * value);
            factor.row_mut(done).assign(&aview1(&row));
            pivots.push(pivot);
        };
        let (rank, factor) = (pivots.len(), factor.slice(s![..pivots.len(), ..]));
        let gram = factor.dot(&factor.t()) / count as f64;
        let eigen = DMatrix::from_iterator(rank, rank, gram.iter().copied()).symmetric_eigen();
        let weights = DMatrix::from_fn(rank, rank, |k, centre| factor[(k, pivots[centre])])
            .solve_upper_triangular(&eigen.eigenvectors)
            .ok_or_else(|| Error::Invalid("a process in space has malformed places".into()))?;
        let mut order = Vec::from_iter(0..rank);
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        Ok(Self {
            centres: pivots.iter().flat_map(|&pivot| [east[pivot], north[pivot]]).collect(),
            weights: weights.select_columns(&order).as_slice().to_vec(),
            squares: order.iter().map(|&k| eigen.eigenvalues[k].max(f64::EPSILON)).collect(),
            slack,
        })
    }
}
