//! Ordinary coefficients: each mode is a column of the design.

use ndarray::Array2;
use serde::Deserialize;

use super::{Basis, Hyperparameters};
use crate::dictionary::Points;
use crate::parameter::{Parameter, Scale};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub columns: usize,
}

impl Basis for Identity {
    fn inputs(&self) -> usize {
        self.columns
    }

    fn rank(&self) -> usize {
        self.columns
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        let all = 0..points.count();
        Array2::from_shape_fn((self.columns, all.end), |(k, i)| points.input(k, all.clone())[i])
    }

    fn weight(&self, mode: usize) -> Parameter {
        Parameter::of_link("weight").nth(mode).times(Scale::Input(mode), -1.0)
    }

    fn deviations(&self, hyperparameters: Hyperparameters, _: f64) -> Vec<f64> {
        vec![hyperparameters.size; self.columns]
    }
}
