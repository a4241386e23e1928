//! The losses of counts. Under the log link each is the whole log probability where the count is zero, so
//! [`Inflated`] can mix it with excess zeros.

use super::gamma_law::log_likelihood_of_shape;
use super::{Loss, More};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::special::{logistic, softplus};
use crate::numeric::vector;

/// y η − exp(η).
pub struct Poisson;

impl Loss for Poisson {
    fn values(&self, y: &[f64], _: More, eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(y, eta, out, |y, eta| y * eta - exp(eta));
    }

    fn slopes(&self, y: f64, _: [f64; 2], eta: f64) -> (f64, f64) {
        (y - exp(eta), exp(eta))
    }
}

/// y ln μ - μ, for a positive mean μ = η.
pub struct PoissonOfMean;

impl Loss for PoissonOfMean {
    fn values(&self, y: &[f64], _: More, eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(
            y,
            eta,
            out,
            |y, mean| if mean > 0.0 { y * ln(mean) - mean } else { f64::NAN },
        );
    }

    fn slopes(&self, y: f64, _: [f64; 2], mean: f64) -> (f64, f64) {
        (y / mean - 1.0, mean.recip())
    }
}

/// In η = ln(μ / size), the negative binomial is the likelihood of y successes in y + size trials. The first
/// further value is the size.
pub struct NegativeBinomial;

impl Loss for NegativeBinomial {
    fn values(&self, y: &[f64], [sizes, _]: More, eta: &[f64], out: &mut [f64]) {
        vector::fold_triples(
            [y, sizes, eta],
            out,
            #[inline(always)]
            |_, [y, size, eta]| y * eta - (y + size) * softplus(eta),
        );
    }

    fn slopes(&self, y: f64, [size, _]: [f64; 2], eta: f64) -> (f64, f64) {
        let chance = logistic(eta);
        (y - (y + size) * chance, (y + size) * chance * (1.0 - chance))
    }
}

/// The negative binomial in η = −ln size. The first further value is the mean.
pub struct Dispersion;

/// The step in η of the difference that gives its score.
const STEP: f64 = 0.01;

impl Dispersion {
    /// The terms of size y ln y have been cancelled, so huge counts and sizes keep their digits.
    #[inline(always)]
    fn value(y: f64, mean: f64, eta: f64) -> f64 {
        let size = exp(-eta);
        let (ratio, excess) = ((y + size) / (mean + size), (y - mean) / (mean + size));
        let series = excess * (1.0 - excess * (0.5 - excess / 3.0));
        let log_ratio = if excess.abs() < 1e-4 { series } else { ln(ratio) };
        (y + size) * log_ratio + log_likelihood_of_shape(size, 0.0)
            - log_likelihood_of_shape(y + size, 0.0)
    }
}

impl Loss for Dispersion {
    fn values(&self, y: &[f64], [means, _]: More, eta: &[f64], out: &mut [f64]) {
        vector::fold_triples(
            [y, means, eta],
            out,
            #[inline(always)]
            |_, [y, mean, eta]| Self::value(y, mean, eta),
        );
    }

    /// The information has the right limits in the size and in the mean, which is enough for a proposal.
    fn slopes(&self, y: f64, [mean, _]: [f64; 2], eta: f64) -> (f64, f64) {
        let score =
            (Self::value(y, mean, eta + STEP) - Self::value(y, mean, eta - STEP)) / (2.0 * STEP);
        let size = exp(-eta);
        let share = mean / (mean + size);
        let positive = 1.0 - exp(size * ln(size / (mean + size)));
        (score, share * share * (0.5 * size + share * positive) / (size + 1.0))
    }
}

/// A loss of counts with excess zeros, whose log odds are the second further value.
pub struct Inflated<L>(pub L);

impl<L: Loss> Loss for Inflated<L> {
    fn values(&self, y: &[f64], more: More, eta: &[f64], out: &mut [f64]) {
        self.0.values(y, more, eta, out);
        vector::fold_triples(
            [y, more[1], eta],
            out,
            #[inline(always)]
            |value, [y, odds, _]| if y == 0.0 { odds + softplus(value - odds) } else { value },
        );
    }

    /// A zero counts as far as it is likely to be no excess one, and has the curvature that is observed.
    fn slopes(&self, y: f64, more: [f64; 2], eta: f64) -> (f64, f64) {
        let (score, information) = self.0.slopes(y, more, eta);
        if y > 0.0 {
            return (score, information);
        }
        let mut value = [0.0];
        self.0.values(&[y], [&more[..1], &more[1..]], &[eta], &mut value);
        let share = logistic(value[0] - more[1]);
        (share * score, share * (information - (1.0 - share) * score * score).max(0.0))
    }
}

/// The likelihood of the log odds η of an excess zero. The first further value is the log probability of a zero
/// among the other counts.
pub struct Excess;

impl Excess {
    /// The log probability of a zero, or else that of not being an excess one.
    #[inline(always)]
    pub fn value(y: f64, plain: f64, eta: f64) -> f64 {
        vector::cut(y == 0.0, eta + softplus(plain - eta)) - softplus(eta)
    }
}

impl Loss for Excess {
    fn values(&self, y: &[f64], [plain, _]: More, eta: &[f64], out: &mut [f64]) {
        vector::fold_triples(
            [y, plain, eta],
            out,
            #[inline(always)]
            |_, [y, plain, eta]| Self::value(y, plain, eta),
        );
    }

    fn slopes(&self, y: f64, [plain, _]: [f64; 2], eta: f64) -> (f64, f64) {
        let (chance, given_zero) = (logistic(eta), logistic(eta - plain));
        let information = given_zero * chance * (1.0 - chance) * (1.0 - exp(plain));
        (vector::cut(y == 0.0, given_zero) - chance, information)
    }
}
