//! The covariance 1 / (1 + Σ rate × distance²) between points and some fixed centres. It is a mixture of
//! Gaussian kernels of all widths, as equation (22) gives for atoms of many widths.

use ndarray::{Array2, Axis};
use serde::Deserialize;

use crate::dictionary::{Points, add_square};
use crate::error::{Error, Result, ensure};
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
        self.sums(points).mapv_into(f64::recip)
    }

    /// The reciprocals of those covariances.
    pub fn sums(&self, points: &Points) -> Array2<f64> {
        let mut sums = Array2::ones((self.centres(), points.count()));
        self.add_squares(0..self.rates.len(), points, 1.0, &mut sums);
        sums
    }

    /// Adds to such sums a multiple of some variables' terms.
    pub fn add_squares(
        &self,
        variables: impl Iterator<Item = usize> + Clone,
        points: &Points,
        multiple: f64,
        sums: &mut Array2<f64>,
    ) {
        for (centre, mut sum) in self.centres.rows().into_iter().zip(sums.rows_mut()) {
            let Some(sum) = sum.as_slice_mut() else { continue };
            for v in variables.clone() {
                let x = points.input(2 * v, 0..points.count());
                add_square(x, self.is_categorical[v], centre[v], multiple * self.rates[v], sum);
            }
        }
    }

    pub fn among_centres(&self) -> Array2<f64> {
        let twice: Vec<usize> = (0..self.inputs()).map(|input| input / 2).collect();
        let rows: Vec<usize> = (0..self.centres()).collect();
        self.at(&Points::new(self.centres.select(Axis(1), &twice).view(), &rows))
    }
}
