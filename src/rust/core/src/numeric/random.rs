//! Random streams and the standard draws.

use rand::{Rng as _, RngCore, SeedableRng};
use rand_distr::{Distribution, Exp1, Gamma, Open01, Poisson, StandardNormal};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub type Rng = Xoshiro256PlusPlus;

/// The stream named by `keys`, such as a seed, a chain and a sweep. Streams are independent, so
/// no result depends on the order of work, and no generator state has to be stored.
pub fn stream(keys: &[u64]) -> Rng {
    let mix = |hash: u64, key: &u64| SplitMix64::seed_from_u64(hash ^ key).next_u64();
    Rng::seed_from_u64(keys.iter().fold(0, mix))
}

/// Uniform on the open interval (0, 1).
pub fn uniform(rng: &mut Rng) -> f64 {
    rng.sample(Open01)
}

pub fn between(lower: f64, upper: f64, rng: &mut Rng) -> f64 {
    lower + (upper - lower) * uniform(rng)
}

/// A number whose logarithm is uniform between two ends.
pub fn log_between([lower, upper]: [f64; 2], rng: &mut Rng) -> f64 {
    between(lower, upper, rng).exp()
}

pub fn index(count: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..count)
}

/// An index drawn with the given probabilities.
pub fn category(chances: &[f64], rng: &mut Rng) -> usize {
    let (point, mut below) = (uniform(rng), 0.0);
    let passed = chances.iter().filter(|&chance| {
        below += chance;
        below < point
    });
    passed.count().min(chances.len() - 1)
}

/// True once in `times` draws.
pub fn one_in(times: usize, rng: &mut Rng) -> bool {
    index(times, rng) == 0
}

pub fn coin(rng: &mut Rng) -> bool {
    rng.random()
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// A standard normal above `cut`. In the tail it uses the exponential envelope of Robert (1995).
pub fn normal_above(cut: f64, rng: &mut Rng) -> f64 {
    let rate = 0.5 * (cut + (cut * cut + 4.0).sqrt());
    loop {
        if cut < 0.0 {
            let draw = normal(rng);
            if draw > cut {
                return draw;
            }
        } else {
            let draw = cut + exponential(rng) / rate;
            if !draw.is_finite() || !rate.is_finite() || accept(-0.5 * (draw - rate).powi(2), rng) {
                return draw;
            }
        }
    }
}

/// A standard normal between two bounds.
pub fn normal_between(lower: f64, upper: f64, rng: &mut Rng) -> f64 {
    if lower + upper < 0.0 {
        return -normal_between(-upper, -lower, rng);
    }
    // Over a short interval the density is flat enough for a uniform envelope.
    let nearest = lower.max(0.0);
    let is_short = (upper - lower) * (1.0 + nearest) < 1.5;
    loop {
        let draw = if is_short { between(lower, upper, rng) } else { normal_above(lower, rng) };
        let is_kept = if is_short {
            accept(0.5 * (nearest - draw) * (nearest + draw), rng)
        } else {
            draw <= upper
        };
        if is_kept || !(draw * draw).is_finite() || upper.is_nan() {
            return draw;
        }
    }
}

pub fn exponential(rng: &mut Rng) -> f64 {
    rng.sample(Exp1)
}

/// A Gamma draw of a small shape can underflow. This floor keeps its logarithm and its reciprocal finite.
const LEAST_GAMMA: f64 = 1e-300;

/// Gamma with unit scale. It is never zero, and NaN for a shape that is not positive.
pub fn gamma(shape: f64, rng: &mut Rng) -> f64 {
    Gamma::new(shape, 1.0).map_or(f64::NAN, |law| law.sample(rng).max(LEAST_GAMMA))
}

/// Poisson. A mean of zero, or one too large to sample, is returned as it is.
pub fn poisson(mean: f64, rng: &mut Rng) -> f64 {
    Poisson::new(mean).map_or(mean, |law| law.sample(rng))
}

/// The Metropolis-Hastings decision. A NaN ratio rejects.
pub fn accept(log_ratio: f64, rng: &mut Rng) -> bool {
    log_ratio > -exponential(rng)
}
