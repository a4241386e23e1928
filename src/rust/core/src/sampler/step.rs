//! Step sizes for random walks, scaled to how well the data pin an atom down.
//!
//! An atom whose coefficient lies z standard deviations from zero can change by about 1/z of its
//! size. The step is a random power of two near that. It depends on the state, so it enters the
//! Hastings ratio.

use crate::numeric::random::{self, Rng};

/// The chances of the levels around the central one.
const CHANCES: [f64; 9] = [0.02, 0.04, 0.10, 0.22, 0.28, 0.20, 0.08, 0.04, 0.02];

pub struct Step {
    level: i32,
    chance: f64,
}

/// The level of the first of `CHANCES`. A step is 2^-level.
fn first_level(z_score: f64) -> i32 {
    let binary_exponent = ((4.0 + z_score * z_score).to_bits() >> 52) as i32 - 1023;
    (binary_exponent - 3).div_euclid(2) - 4
}

impl Step {
    pub fn draw(z_score: f64, rng: &mut Rng) -> Self {
        let offset = random::category(&CHANCES, rng);
        Self { level: first_level(z_score) + offset as i32, chance: CHANCES[offset] }
    }

    pub fn size(&self) -> f64 {
        0.5f64.powi(self.level)
    }

    /// The chance of this step from an atom with the proposed z-score, over its chance as drawn.
    pub fn hastings(&self, z_score: f64) -> f64 {
        let offset = usize::try_from(self.level - first_level(z_score)).ok();
        offset.and_then(|offset| CHANCES.get(offset)).map_or(0.0, |chance| chance / self.chance)
    }
}
