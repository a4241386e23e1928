//! A long Matérn 3/2 process along an axis, whose shape is the log of its range.
//!
//! Within the data it is a series in the modes of a free beam. These are orthonormal on [0, 1], are the
//! natural basis of a cubic smoothing spline, and hold neither the value nor the slope still at an end. Each
//! weight's variance is the Matérn spectrum at the mode's frequency. Beyond the data, the Markov process
//! goes on from the value and the slope at the end.

use std::f64::consts::{FRAC_PI_4, PI, SQRT_2, TAU};

use ndarray::Array2;
use rand_distr::{Distribution, StudentT};
use serde::Deserialize;

use super::line::unit_line;
use super::{Basis, Beyond, GaussianDraw, Hyperparameters, WAVES, draw_wave_height};
use crate::dictionary::Points;
use crate::numeric::elementary::{cos_turns, exp};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::vector;
use crate::parameter::Parameter;
use crate::serial::SMOOTH_RATE;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smooth {
    rank: u8,
    /// The distance at which the correlation has fallen to 1/e.
    range: LogUniform,
}

/// The angular frequency of mode k. Mode zero is a line, and has none.
fn frequency(k: usize) -> f64 {
    PI * (k as f64 + 0.5)
}

/// Mode k at some points, in the asymptotic form that is good to 1% from the first on.
fn mode(k: usize, x: &[f64], out: &mut [f64]) {
    if k == 0 {
        return vector::map(x, out, unit_line);
    }
    let (beta, sign) = (frequency(k), if k % 2 == 1 { 1.0 } else { -1.0 });
    vector::map(
        x,
        out,
        #[inline(always)]
        move |x| {
            SQRT_2 * cos_turns((beta * x + FRAC_PI_4) / TAU)
                + exp(-beta * x)
                + sign * exp(-beta * (1.0 - x))
        },
    );
}

impl Smooth {
    /// The value, and the slope away from the data, at the end that is 0 or 1.
    fn state_at(end: f64, weights: &[f64]) -> [f64; 2] {
        const NUDGE: f64 = 1e-5;
        let x = [end, end + NUDGE * (2.0 * end - 1.0)];
        let (mut sums, mut values) = ([0.0; 2], [0.0; 2]);
        for (k, &weight) in weights.iter().enumerate() {
            mode(k, &x, &mut values);
            vector::add_scaled(&mut sums, weight, &values);
        }
        [sums[0], (sums[1] - sums[0]) / NUDGE]
    }

    /// A free path, corrected to meet the state at the end (Matheron's rule).
    fn add_beyond(draw: &GaussianDraw, x: &[f64], rng: &mut Rng, out: &mut [f64]) {
        let Hyperparameters { size, shape, .. } = draw.hyperparameters;
        let kappa = SMOOTH_RATE * (-shape).exp();
        // The spectrum of ν = 3/2 is Student's law with three degrees of freedom.
        let Ok(spectrum) = StudentT::new(3.0) else { return };
        for (end, outward) in [(0.0, -1.0), (1.0, 1.0)] {
            let waves: [[f64; 3]; WAVES] = std::array::from_fn(|_| {
                let height = size * draw_wave_height(rng);
                [height, kappa * spectrum.sample(rng) / 3f64.sqrt(), TAU * random::uniform(rng)]
            });
            let [mut value, mut slope] = Self::state_at(end, &draw.weights);
            for [height, frequency, phase] in waves {
                value -= height * phase.cos();
                slope += height * frequency * phase.sin();
            }
            for (x, out) in x.iter().zip(out.iter_mut()) {
                let d = outward * (x - end);
                if d > 0.0 {
                    let wave = |[height, frequency, phase]: [f64; 3]| {
                        height * cos_turns((frequency * d + phase) / TAU)
                    };
                    *out += waves.map(wave).iter().sum::<f64>()
                        + exp(-kappa * d) * (value * (1.0 + kappa * d) + slope * d);
                }
            }
        }
    }
}

impl Basis for Smooth {
    fn inputs(&self) -> usize {
        1
    }

    fn rank(&self) -> usize {
        self.rank.into()
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        let x = points.input(0, 0..points.count());
        let mut values = vec![0.0; self.rank() * x.len()];
        for (k, out) in values.chunks_exact_mut(x.len().max(1)).enumerate() {
            mode(k, x, out);
            vector::fold(x, out, |value, x| vector::cut((0.0..=1.0).contains(&x), value));
        }
        Array2::from_shape_fn((self.rank(), x.len()), |(k, i)| values[k * x.len() + i])
    }

    fn shape(&self) -> Option<(Parameter, [f64; 2])> {
        Some((Parameter::hidden("log_range"), [self.range.lower.ln(), self.range.upper.ln()]))
    }

    /// The line's variance runs from κ² / 12 for a long range, which is the process's own slope, to the
    /// flat spectrum's 4 / κ for a short one.
    fn deviations(&self, Hyperparameters { size, shape, .. }: Hyperparameters, _: f64) -> Vec<f64> {
        let kappa = SMOOTH_RATE * (-shape).exp();
        let stiffness = |k: usize| match k {
            0 => (kappa.powi(4) + 24.0 * kappa * kappa + 48.0 * kappa).sqrt(),
            _ => kappa * kappa + frequency(k).powi(2),
        };
        let numerator = 2.0 * size * kappa.powf(1.5);
        (0..self.rank()).map(|k| numerator / stiffness(k)).collect()
    }

    fn beyond<'a>(&'a self, points: &'a Points, _: &Array2<f64>) -> Option<Beyond<'a>> {
        let x = points.input(0, 0..points.count());
        x.iter().any(|x| !(0.0..=1.0).contains(x)).then_some(())?;
        Some(Box::new(move |draw, rng, out| Self::add_beyond(draw, x, rng, out)))
    }
}
