//! Covariates z that multiply all atoms of a field by exp(γ'z). Each γ is normal.

use std::ops::Range;

use crate::dictionary::Points;
use crate::dictionary::defaults::{EFFECT_SD, EFFECT_STEPS, RUN};
use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::{add_scaled, multiply};

pub fn draw(effects: &mut [f64], rng: &mut Rng) {
    effects.iter_mut().for_each(|effect| *effect = EFFECT_SD * random::normal(rng));
}

/// Changes one effect. Returns the log of the prior ratio.
pub fn walk(effects: &mut [f64], rng: &mut Rng) -> f64 {
    let effect = &mut effects[random::index(effects.len(), rng)];
    let before = *effect;
    *effect += random::log_between(EFFECT_STEPS, rng) * random::normal(rng);
    0.5 * (before.powi(2) - effect.powi(2)) / (EFFECT_SD * EFFECT_SD)
}

/// Multiplies `out` by exp(γ'z), where z starts at the given input.
pub fn apply(
    effects: &[f64],
    input: usize,
    (points, rows): (&Points, Range<usize>),
    out: &mut [f64],
) {
    for (start, out) in rows.step_by(RUN).zip(out.chunks_mut(RUN)) {
        let sum = &mut [0.0; RUN][..out.len()];
        for (&effect, input) in effects.iter().zip(input..) {
            add_scaled(sum, effect, points.input(input, start..start + out.len()));
        }
        multiply(sum, out, exp);
    }
}
