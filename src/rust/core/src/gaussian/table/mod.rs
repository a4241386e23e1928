//! A process over the variables of a table: the leading modes of a fixed covariance. Its shape tilts
//! the weights toward smooth or rough modes.

mod covariance;
mod modes;

use ndarray::Array2;
use serde::Deserialize;

use super::{Basis, Changes, Hyperparameters};
use crate::dictionary::Points;
use crate::error::{Error, Result};
use crate::numeric::elementary::{exp, ln};
use crate::parameter::Parameter;
use crate::spec::matrix;
pub use covariance::Covariance;

/// Weight k, from zero, has the standard deviation size × ((k + FIRST) / PIVOT)^tilt. The tilt is
/// uniform up to STEEPEST from zero.
const FIRST: f64 = 4.0;
const PIVOT: f64 = 24.0;
const STEEPEST: f64 = 0.4;

#[derive(Deserialize)]
#[serde(try_from = "Spec")]
pub struct TableProcess {
    covariance: Covariance,
    /// Each row gives a mode as a weighted sum of the covariances with the centres.
    modes: Array2<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    covariance: Covariance,
    /// From [`leading_modes`].
    modes: Vec<f64>,
}

impl TryFrom<Spec> for TableProcess {
    type Error = Error;

    fn try_from(Spec { covariance, modes }: Spec) -> Result<Self> {
        Ok(Self { modes: matrix(modes, covariance.centres(), "a process's modes")?, covariance })
    }
}

/// At most `rank` modes, one after another.
pub fn leading_modes(covariance: &Covariance, rank: usize) -> Vec<f64> {
    modes::leading(&covariance.among_centres(), rank).iter().copied().collect()
}

impl Basis for TableProcess {
    fn inputs(&self) -> usize {
        self.covariance.inputs()
    }

    fn rank(&self) -> usize {
        self.modes.nrows()
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        self.modes.dot(&self.covariance.at(points))
    }

    fn changes(&self, weights: Array2<f64>, before: Points, after: Points) -> Changes<'_> {
        let (weights, sums) = (weights.dot(&self.modes), self.covariance.sums(&before));
        let covariances = sums.recip();
        Box::new(move |inputs| {
            let variables = || inputs.iter().filter(|&input| input % 2 == 0).map(|input| input / 2);
            let mut sums = sums.clone();
            self.covariance.add_squares(variables(), &before, -1.0, &mut sums);
            self.covariance.add_squares(variables(), &after, 1.0, &mut sums);
            weights.dot(&(sums.recip() - &covariances))
        })
    }

    fn shape(&self) -> Option<(Parameter, [f64; 2])> {
        Some((Parameter::hidden("tilt"), [-STEEPEST, STEEPEST]))
    }

    fn deviations(&self, Hyperparameters { size, shape, .. }: Hyperparameters, _: f64) -> Vec<f64> {
        (0..self.rank()).map(|k| size * exp(shape * ln((k as f64 + FIRST) / PIVOT))).collect()
    }
}
