//! Harmonics of a cycle: a smooth periodic process, or the steady change of a cycle over time.
//!
//! The first input is the phase. If there is a second, it is the standardised time, by which every mode is
//! multiplied. The shape is the power at which the weights fall off with the order.

use ndarray::Array2;
use serde::Deserialize;

use super::{Basis, Hyperparameters};
use crate::dictionary::Points;
use crate::numeric::elementary::cos_turns;
use crate::parameter::Parameter;

/// From a cycle whose phases are all but unrelated, to one as smooth as Matérn 5/2.
const DECAYS: [f64; 2] = [0.0, 3.0];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Harmonics {
    /// The number of modes: a cosine and then a sine of each order.
    rank: u8,
    changes: bool,
}

pub(super) fn order(k: usize) -> f64 {
    (1 + k / 2) as f64
}

pub(super) fn harmonic(k: usize, phase: f64) -> f64 {
    cos_turns(order(k) * phase - 0.25 * (k % 2) as f64)
}

pub(super) fn decay() -> (Parameter, [f64; 2]) {
    (Parameter::hidden("decay"), DECAYS)
}

/// The standard deviations of the harmonics' weights in a cycle of unit variance.
pub(super) fn relative_sizes(count: usize, decay: f64) -> Vec<f64> {
    let relative: Vec<f64> = (0..count).map(|k| order(k).powf(-decay)).collect();
    let variance = 0.5 * relative.iter().map(|sd| sd * sd).sum::<f64>();
    relative.iter().map(|sd| sd / variance.sqrt()).collect()
}

impl Basis for Harmonics {
    fn inputs(&self) -> usize {
        1 + usize::from(self.changes)
    }

    fn rank(&self) -> usize {
        self.rank.into()
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        let [phase, last] =
            [0, self.inputs() - 1].map(|input| points.input(input, 0..points.count()));
        Array2::from_shape_fn((self.rank(), points.count()), |(k, i)| {
            harmonic(k, phase[i]) * if self.changes { last[i] } else { 1.0 }
        })
    }

    fn shape(&self) -> Option<(Parameter, [f64; 2])> {
        Some(decay())
    }

    fn deviations(&self, Hyperparameters { size, shape, .. }: Hyperparameters, _: f64) -> Vec<f64> {
        relative_sizes(self.rank(), shape).iter().map(|sd| size * sd).collect()
    }
}
