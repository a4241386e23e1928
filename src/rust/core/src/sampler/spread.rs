//! The likelihood of the log variance when there is serial noise, which it scales along with the rest.
//!
//! The residuals over their scales, t, then have a precision Σ⁻¹ that is free of the scales, and the log
//! likelihood is −t' Σ⁻¹ t / 2 − Σ log scale. It is no sum over rows, so each move is checked on it whole.

use super::operator::SerialPosterior;
use crate::likelihood::{NoiseScale, Quadratic, Whole};
use crate::numeric::random::{self, Rng};

/// The information that a row holds about a log variance that changes slowly.
const INFORMATION: f64 = 0.5;

pub struct Spread {
    serial: SerialPosterior,
    scale: NoiseScale,
    /// Each row's residual from the function, and its weight.
    residuals: Vec<f64>,
    weights: Vec<f64>,
}

impl Spread {
    pub fn new(serial: SerialPosterior, scale: NoiseScale, residuals: Vec<f64>) -> Self {
        let weights = serial.weights.iter().zip(&serial.scales).map(|(a, b)| a * b).collect();
        Self { serial, scale, residuals, weights }
    }

    /// t, and its pull on each knot.
    fn standardised(&self, log_variances: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut standard, scale) = (self.residuals.clone(), self.scale);
        crate::numeric::vector::fold(log_variances, &mut standard, move |residual, value| {
            residual / scale.at(value)
        });
        let pulls =
            self.serial.knots.sum(standard.iter().zip(&self.weights).map(|(t, weight)| t * weight));
        (standard, pulls)
    }

    /// Each row's t times its element of Σ⁻¹ t.
    fn squares(&self, log_variances: &[f64]) -> Vec<f64> {
        let (mut standard, mut noise) = self.standardised(log_variances);
        let knots = &self.serial.knots;
        self.serial.smoother.solve(&mut noise, 0..knots.count(), &mut Vec::new());
        for ((t, weight), &knot) in standard.iter_mut().zip(&self.weights).zip(&knots.of_row) {
            *t *= weight * (*t - noise[knot]);
        }
        standard
    }

    /// The quadratic in the change from `eta`, expanded about `point`.
    pub fn approximate(&self, eta: &[f64], point: &[f64], out: &mut Quadratic) {
        for (row, square) in self.squares(point).into_iter().enumerate() {
            out.precision[row] = if self.weights[row] > 0.0 { INFORMATION } else { 0.0 };
            out.score[row] = out.precision[row] * (square - 1.0 - (eta[row] - point[row]));
        }
    }

    /// The states of the serial noise, given new log variances.
    pub fn draw_states(&self, log_variances: &[f64], rng: &mut Rng) -> Vec<f64> {
        self.serial
            .smoother
            .states(&self.standardised(log_variances).1, &mut |_| random::normal(rng))
    }
}

impl Whole for Spread {
    fn log_likelihood(&self, log_variances: &[f64]) -> f64 {
        let weighed = log_variances.iter().zip(&self.weights).filter(|row| *row.1 > 0.0);
        let logs: f64 = weighed.map(|(&value, _)| self.scale.held(value)).sum();
        -0.5 * (self.squares(log_variances).iter().sum::<f64>() + logs)
    }
}
