//! One-variable factors: their values, their prior and their walks.
//!
//! A variable is two adjacent inputs, each spanning [0, 1]: its own scale, and one halfway to its
//! ranks. For a categorical variable both hold the level, counted from zero.

use std::sync::LazyLock;

use rand::Rng as _;

use crate::dictionary::Factor;
use crate::dictionary::defaults::{
    CELLS, COPY_CURVE_SD, CURVE_LOCATIONS, CURVE_WIDTH_CONCENTRATION, FLAT_CONCENTRATION,
    HINGE_WIDTH_STEP, LINE_SHIFT, NARROWEST_CURVES, WIDEST_CURVE,
};
use crate::dictionary::mixture::Hyperparameters;
use crate::numeric::elementary::{ROUNDER, exp};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::{logistic, normal_density};
use crate::numeric::vector::multiply;
use crate::numeric::weights::Weights;

const BUMP: u8 = 0;
const SIGMOID: u8 = 1;
const HINGE: u8 = 2;
/// The only shape that can be negative, and so the last.
const LINE: u8 = 3;

/// The places of a factor's laws among its generator's laws. The first is the generator's own.
const SHAPE: usize = 1;
const RANKED: usize = 2;
const WIDTH: usize = 3;

/// The names of the laws from `SHAPE` on.
pub const LAW_NAMES: [&str; 5] = ["curve", "ranked", "bump_width", "sigmoid_width", "hinge_width"];

static WIDTHS: LazyLock<[LogUniform; 3]> =
    LazyLock::new(|| NARROWEST_CURVES.map(|least| LogUniform::new(least, WIDEST_CURVE)));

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
    learned.laws[SHAPE].update(
        FLAT_CONCENTRATION,
        factors.clone().map(|factor| factor.shape.into()),
        rng,
    );
    learned.laws[RANKED].update(
        FLAT_CONCENTRATION,
        factors.clone().map(|factor| factor.is_ranked.into()),
        rng,
    );
    for shape in [BUMP, SIGMOID, HINGE] {
        let shares = factors
            .clone()
            .filter(|factor| factor.shape == shape)
            .map(|factor| widths(shape).share(factor.width));
        learned.laws[WIDTH + usize::from(shape)].update_histogram(
            CURVE_WIDTH_CONCENTRATION,
            shares,
            rng,
        );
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
            location: random::between(CURVE_LOCATIONS.0, CURVE_LOCATIONS.1, rng),
            width: learned
                .laws
                .get(WIDTH + shape)
                .map_or(1.0, |law| widths(shape as u8).quantile(law.draw_point(rng))),
            ..self
        }
    }

    pub(super) fn curve_density(&self, learned: &Hyperparameters) -> f64 {
        if !(CURVE_LOCATIONS.0..=CURVE_LOCATIONS.1).contains(&self.location) {
            return 0.0;
        }
        let shape = usize::from(self.shape);
        let width = learned.laws.get(WIDTH + shape).map_or(1.0, |law| {
            law.density(widths(self.shape).share(self.width)) / widths(self.shape).log_span()
        });
        // The half is the chance of the direction.
        let discrete = 0.5
            * learned.laws[SHAPE].0[shape]
            * learned.laws[RANKED].0[usize::from(self.is_ranked)];
        discrete * width / (CURVE_LOCATIONS.1 - CURVE_LOCATIONS.0)
    }

    /// The shift that changes the curve by about its own size.
    fn length(&self) -> f64 {
        if self.shape < HINGE { self.width } else { LINE_SHIFT }
    }

    pub(super) fn jitter_curve(&mut self, rng: &mut Rng) {
        self.location += COPY_CURVE_SD * self.length() * random::normal(rng);
        if self.shape != LINE {
            self.width *= (COPY_CURVE_SD * random::normal(rng)).exp();
        }
    }

    /// The density with which [`Self::jitter_curve`] gives `other`.
    pub(super) fn jittered_curve_density(&self, other: &Self) -> f64 {
        let form = |it: &Self| (it.shape, it.is_flipped, it.is_ranked);
        if form(self) != form(other) {
            return 0.0;
        }
        let normal = |change: f64, sd: f64| normal_density(change / sd) / sd;
        let width = || normal((other.width / self.width).ln(), COPY_CURVE_SD);
        normal(other.location - self.location, COPY_CURVE_SD * self.length())
            * if self.shape == LINE { 1.0 } else { width() }
    }

    pub(super) fn perturb_curve(&mut self, step: f64, rng: &mut Rng) {
        let change = step * random::normal(rng);
        if self.shape == LINE || random::coin(rng) {
            self.location += change * self.length();
        } else {
            let before = self.width;
            self.width *= (change * if self.shape == HINGE { HINGE_WIDTH_STEP } else { 1.0 }).exp();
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

    /// What [`Self::apply_curve`] multiplies by, as text, given the text of x.
    pub(super) fn curve_formula(&self, x: &str) -> String {
        let (location, width) = (self.location, self.width);
        let sign = if self.is_flipped { "-" } else { "" };
        let d = format!("({sign}({x} - {location:?}))");
        match self.shape {
            BUMP => format!("exp(-({d} / {width:?})^2 / 2)"),
            SIGMOID => format!("stats::plogis(2 * {d} / {width:?})"),
            HINGE => format!("({d} + sqrt({d}^2 + {width:?}^2))"),
            _ => format!("2 * {d}"),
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
            // This cast to a whole number below 128 can be vectorised, unlike `as`.
            let level = (level + ROUNDER).to_bits() & 127;
            let word = if level < 64 { words[0] } else { words[1] };
            if (word >> (level & 63)) & 1 == 1 { 1.0 } else { 0.0 }
        });
    }
}
