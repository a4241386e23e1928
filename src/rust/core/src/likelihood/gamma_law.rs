//! The Gamma distribution of one reading, which may be censored.

use std::f64::consts::TAU;

use statrs::function::gamma::{gamma_lr, gamma_ur};

use super::Reading;
use crate::numeric::elementary::ln;
use crate::numeric::random::{self, Rng};
use crate::numeric::special::ln_gamma;

/// Rejection gives up after this many tries, which only a shape near zero can take.
const MOST_TRIES: usize = 10_000;

/// Above this shape, a ln a − a − ln Γ(a) would cancel, and Stirling's series gives it.
const LARGE_SHAPE: f64 = 1e3;

/// The log likelihood of a shape a, for a reading whose deviance is twice `misfit`.
#[inline(always)]
pub fn log_likelihood_of_shape(a: f64, misfit: f64) -> f64 {
    let constant = if a > LARGE_SHAPE {
        0.5 * ln(a / TAU) - (12.0 * a).recip()
    } else {
        a * ln(a) - a - ln_gamma(a)
    };
    constant - a * misfit
}

/// The coefficient of variation of a Gamma variable whose `own` is given, times the lognormal factor that
/// serial noise of this size makes.
pub fn whole_variation(own: f64, serial: f64) -> f64 {
    (own * own + (1.0 + own * own) * (serial * serial).exp_m1()).sqrt()
}

#[derive(Clone, Copy)]
pub struct GammaLaw {
    pub shape: f64,
    pub rate: f64,
}

impl GammaLaw {
    pub fn draw(&self, rng: &mut Rng) -> f64 {
        random::gamma(self.shape, rng) / self.rate
    }

    /// A draw on the far side of a censored reading's limit. The log of a Gamma draw has a
    /// log-concave density, so in the tail its tangent at the limit is an envelope.
    pub fn draw_given(&self, reading: Reading, rng: &mut Rng) -> f64 {
        let (limit, side) = (self.rate * reading.y, reading.censoring);
        let decay = side * (limit - self.shape);
        let in_tail = decay > 0.5 * self.shape.min(self.shape.sqrt());
        let attempt = |_| {
            if !in_tail {
                return Some(random::gamma(self.shape, rng))
                    .filter(|draw| side * (draw - limit) > 0.0);
            }
            let step = side * random::exponential(rng) / decay;
            random::accept(limit * (step - step.exp_m1()), rng).then(|| limit * step.exp())
        };
        ((0..MOST_TRIES).find_map(attempt).unwrap_or(limit) / self.rate).max(1e-300)
    }

    pub fn log_likelihood(&self, reading: Reading) -> f64 {
        let (shape, x) = (self.shape, self.rate * reading.y);
        if !(shape * x).is_normal() || shape < 0.0 || x < 0.0 {
            return f64::NAN;
        }
        let log_kernel = shape * x.ln() - x - ln_gamma(shape);
        if reading.censoring == 0.0 {
            return log_kernel - reading.y.ln();
        }
        let chance = if reading.censoring < 0.0 { gamma_lr(shape, x) } else { gamma_ur(shape, x) };
        // Where the chance underflows, the tangent gives it closely.
        if chance > 1e-290 { chance.ln() } else { log_kernel - (x - shape).abs().ln() }
    }
}
