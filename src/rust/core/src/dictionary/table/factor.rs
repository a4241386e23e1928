//! One-variable factors: their values, their prior and their walks.
//!
//! A variable is two adjacent inputs, each spanning [0, 1]: its own scale, and one halfway to its
//! ranks. For a categorical variable both hold the level, counted from zero.

use std::sync::LazyLock;

use rand::Rng as _;

use crate::dictionary::Factor;
use crate::dictionary::mixture::Hyperparameters;
use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::logistic;
use crate::numeric::vector::multiply;
use crate::numeric::weights::Weights;

pub const MOST_LEVELS: usize = 100;

const BUMP: u8 = 0;
const SIGMOID: u8 = 1;
const HINGE: u8 = 2;
/// The only shape that can be negative, and so the last.
const LINE: u8 = 3;

const LOCATIONS: (f64, f64) = (-0.1, 1.1);
const CELLS: usize = 6;

/// The places of a factor's laws among its generator's laws. Trait zero is the generator's own.
const SHAPE: usize = 1;
const RANKED: usize = 2;
const WIDTH: usize = 3;

/// A threshold may be sharp. A bump may not, or it would single out one odd row.
static WIDTHS: LazyLock<[LogUniform; 3]> =
    LazyLock::new(|| [0.05, 0.003, 0.003].map(|least| LogUniform::new(least, 1.5)));

fn widths(shape: u8) -> &'static LogUniform {
    &WIDTHS[usize::from(shape)]
}

/// Even laws of the shape, of the choice of scale, and of each shape's width.
pub fn even_laws(is_positive: bool) -> Vec<Weights> {
    let shapes = usize::from(LINE) + usize::from(!is_positive);
    [shapes, 2, CELLS, CELLS, CELLS].map(Weights::even).into()
}

/// Redraws those laws given the factors of numeric variables.
pub fn update_laws(
    learned: &mut Hyperparameters,
    factors: impl Iterator<Item = Factor> + Clone,
    rng: &mut Rng,
) {
    learned.laws[SHAPE].update(1.0, factors.clone().map(|factor| factor.shape.into()), rng);
    learned.laws[RANKED].update(1.0, factors.clone().map(|factor| factor.is_ranked.into()), rng);
    for shape in [BUMP, SIGMOID, HINGE] {
        let shares = factors
            .clone()
            .filter(|factor| factor.shape == shape)
            .map(|factor| widths(shape).share(factor.width));
        learned.laws[WIDTH + usize::from(shape)].update_histogram(0.3, shares, rng);
    }
}

impl Factor {
    pub(super) fn is_sound(&self) -> bool {
        self.shape <= LINE && self.width > 0.0
    }

    pub(super) fn is_signed(&self) -> bool {
        self.shape == LINE
    }

    /// Draws all but the variable of a numeric factor.
    pub(super) fn draw_curve(self, learned: &Hyperparameters, rng: &mut Rng) -> Self {
        let shape = learned.laws[SHAPE].draw_cell(rng);
        Self {
            shape: shape as u8,
            is_ranked: learned.laws[RANKED].draw_cell(rng) == 1,
            is_flipped: random::coin(rng),
            location: random::between(LOCATIONS.0, LOCATIONS.1, rng),
            width: learned
                .laws
                .get(WIDTH + shape)
                .map_or(1.0, |law| widths(shape as u8).quantile(law.draw_point(rng))),
            ..self
        }
    }

    pub(super) fn curve_density(&self, learned: &Hyperparameters) -> f64 {
        if !(LOCATIONS.0..=LOCATIONS.1).contains(&self.location) {
            return 0.0;
        }
        let shape = usize::from(self.shape);
        let width = learned.laws.get(WIDTH + shape).map_or(1.0, |law| {
            law.density(widths(self.shape).share(self.width)) / widths(self.shape).log_span()
        });
        let discrete = 0.5
            * learned.laws[SHAPE].0[shape]
            * learned.laws[RANKED].0[usize::from(self.is_ranked)];
        discrete * width / (LOCATIONS.1 - LOCATIONS.0)
    }

    pub(super) fn perturb_curve(&mut self, step: f64, rng: &mut Rng) {
        let change = step * random::normal(rng);
        if self.shape == LINE || random::coin(rng) {
            self.location += change * if self.shape < HINGE { self.width } else { 0.3 };
        } else {
            let before = self.width;
            self.width *= (change * if self.shape == HINGE { 3.0 } else { 1.0 }).exp();
            self.location +=
                random::normal(rng) * (before - self.width) * f64::from(random::coin(rng));
        }
    }

    /// Multiplies `out` by the factor of a numeric variable.
    pub(super) fn apply_curve(&self, x: &[f64], out: &mut [f64]) {
        let (location, width) = (self.location, self.width);
        let sign = if self.is_flipped { -1.0 } else { 1.0 };
        let rate = sign / width;
        match self.shape {
            BUMP => multiply(x, out, move |x| exp(-0.5 * ((x - location) * rate).powi(2))),
            SIGMOID => multiply(x, out, move |x| logistic(2.0 * (x - location) * rate)),
            HINGE => multiply(x, out, move |x| {
                sign * (x - location) + ((x - location).powi(2) + width * width).sqrt()
            }),
            _ => multiply(x, out, move |x| 2.0 * sign * (x - location)),
        }
    }

    /// Draws a set of levels: half the time a single one, else any set but none and all.
    pub(super) fn draw_levels(self, levels: usize, rng: &mut Rng) -> Self {
        let set = if random::coin(rng) {
            1 << random::index(levels, rng)
        } else {
            rng.random_range(1..(1u128 << levels) - 1)
        };
        Self { levels: set, ..self }
    }

    pub(super) fn levels_density(&self, levels: usize) -> f64 {
        let any = 0.5 / ((levels as f64).exp2() - 2.0);
        match self.levels.count_ones() as usize {
            0 => 0.0,
            1 => any + 0.5 / levels as f64,
            count if count < levels => any,
            _ => 0.0,
        }
    }

    /// Adds or removes one level; of two levels, takes the other.
    pub(super) fn perturb_levels(&mut self, levels: usize, rng: &mut Rng) {
        self.levels ^= if levels == 2 { 0b11 } else { 1 << random::index(levels, rng) };
    }

    /// Multiplies `out` by the indicator of the set.
    pub(super) fn apply_levels(&self, x: &[f64], out: &mut [f64]) {
        let words = [self.levels as u64, (self.levels >> 64) as u64];
        multiply(x, out, move |level| {
            // Adding 2^52 leaves a whole number in the low bits.
            let level = (level + 4_503_599_627_370_496.0).to_bits() & 127;
            let word = if level < 64 { words[0] } else { words[1] };
            if (word >> (level & 63)) & 1 == 1 { 1.0 } else { 0.0 }
        });
    }
}
