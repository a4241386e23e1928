//! The drift: a slope for each numeric variable, and an effect for each level of a categorical one.
//!
//! A size that is learned alone would shrink a weak effect among null ones to nothing, with an interval to
//! match. So the weights' standard deviation has a floor, which follows the noise.

use ndarray::{Array2, Axis};
use serde::Deserialize;

use super::{Basis, Changes, Hyperparameters};
use crate::dictionary::Points;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drift {
    /// For each input: zero if it is a standardised number, else the count of its levels.
    levels: Vec<u16>,
    /// The least size, as a multiple of the family's scale if it has one.
    floor: f64,
}

impl Drift {
    /// Each mode's input, and its level if it has one. Two levels need only one mode.
    fn columns(&self) -> impl Iterator<Item = (usize, Option<u16>)> {
        self.levels.iter().enumerate().flat_map(|(input, &levels)| {
            let modes = if levels > 2 { levels } else { 1 };
            (0..modes).map(move |level| (input, (levels > 0).then_some(level)))
        })
    }

    /// Two levels differ by twice a weight's standard deviation, as for a standardised indicator.
    fn some_modes(&self, columns: &[(usize, Option<u16>)], points: &Points) -> Array2<f64> {
        let mut modes = Array2::zeros((columns.len(), points.count()));
        for (&(input, level), mut mode) in columns.iter().zip(modes.rows_mut()) {
            let levels = f64::from(self.levels[input]);
            let height = if levels > 2.0 { std::f64::consts::SQRT_2 } else { 2.0 };
            for (out, &x) in mode.iter_mut().zip(points.input(input, 0..points.count())) {
                *out = level.map_or(x, |level| {
                    height * (f64::from(x == f64::from(level)) - levels.recip())
                });
            }
        }
        modes
    }
}

impl Basis for Drift {
    fn inputs(&self) -> usize {
        self.levels.len()
    }

    fn rank(&self) -> usize {
        self.columns().count()
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        self.some_modes(&self.columns().collect::<Vec<_>>(), points)
    }

    fn changes(&self, weights: Array2<f64>, before: Points, after: Points) -> Changes<'_> {
        Box::new(move |inputs| {
            let (places, columns): (Vec<_>, Vec<_>) =
                self.columns().enumerate().filter(|(_, (input, _))| inputs.contains(input)).unzip();
            let change = self.some_modes(&columns, &after) - self.some_modes(&columns, &before);
            weights.select(Axis(1), &places).dot(&change)
        })
    }

    /// The size is that of all variables' effects together.
    fn deviations(&self, Hyperparameters { size, .. }: Hyperparameters, noise: f64) -> Vec<f64> {
        vec![size.hypot(self.floor * noise) / (self.inputs() as f64).sqrt(); self.rank()]
    }

    fn follows_noise(&self) -> bool {
        self.floor > 0.0
    }
}
