//! The drift along an axis: one slope, whose size is the standard deviation of the line over the axis.

use ndarray::Array2;
use serde::Deserialize;

use super::{Basis, Hyperparameters};
use crate::dictionary::Points;

#[derive(Deserialize)]
pub struct Line;

/// The line of mean zero and unit variance on [0, 1].
#[inline(always)]
pub fn unit_line(x: f64) -> f64 {
    12f64.sqrt() * (x - 0.5)
}

impl Basis for Line {
    fn inputs(&self) -> usize {
        1
    }

    fn rank(&self) -> usize {
        1
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        let x = points.input(0, 0..points.count());
        Array2::from_shape_fn((1, x.len()), |(_, i)| unit_line(x[i]))
    }

    fn deviations(&self, hyperparameters: Hyperparameters, _: f64) -> Vec<f64> {
        vec![hyperparameters.size]
    }
}
