//! The covariance 1 / (1 + Σ rate × distance²) between points and some fixed centres. It is a mixture of
//! Gaussian kernels of all widths, as equation (22) gives for atoms of many widths.

use ndarray::{Array2, Axis};
use serde::Deserialize;

use crate::dictionary::{Points, add_square};
use crate::error::{Error, Result, ensure};
use crate::numeric::vector::apply;
use crate::spec::matrix;

/// It reads each variable of a table on its own scale, which is the first of its two inputs.
#[derive(Deserialize)]
#[serde(try_from = "Spec")]
pub struct Covariance {
    rates: Vec<f64>,
    is_categorical: Vec<bool>,
    /// One row for each centre, one column for each variable.
    centres: Array2<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    rates: Vec<f64>,
    categorical: Vec<bool>,
    /// One centre after another.
    centres: Vec<f64>,
}

impl TryFrom<Spec> for Covariance {
    type Error = Error;

    fn try_from(Spec { rates, categorical, centres }: Spec) -> Result<Self> {
        let sound = rates.len() == categorical.len() && rates.iter().all(|&rate| rate > 0.0);
        ensure(sound && !rates.is_empty(), "the rates of a process are malformed")?;
        let centres = matrix(centres, rates.len(), "a process's centres")?;
        Ok(Self { rates, is_categorical: categorical, centres })
    }
}

impl Covariance {
    pub fn inputs(&self) -> usize {
        2 * self.rates.len()
    }

    pub fn centres(&self) -> usize {
        self.centres.nrows()
    }

    /// One row for each centre, one column for each point.
    pub fn at(&self, points: &Points) -> Array2<f64> {
        let count = points.count();
        let (mut values, mut sum) = (Array2::zeros((self.centres(), count)), vec![0.0; count]);
        for (centre, mut values) in self.centres.rows().into_iter().zip(values.rows_mut()) {
            sum.fill(1.0);
            for (v, (&rate, &is_categorical)) in
                self.rates.iter().zip(&self.is_categorical).enumerate()
            {
                add_square(
                    points.input(2 * v, 0..count),
                    is_categorical,
                    centre[v],
                    rate,
                    &mut sum,
                );
            }
            apply(&mut sum, f64::recip);
            values.assign(&ndarray::aview1(&sum));
        }
        values
    }

    pub fn among_centres(&self) -> Array2<f64> {
        let twice: Vec<usize> = (0..self.inputs()).map(|input| input / 2).collect();
        let rows: Vec<usize> = (0..self.centres()).collect();
        self.at(&Points::new(self.centres.select(Axis(1), &twice).view(), &rows))
    }
}
