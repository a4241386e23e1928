//! Normal errors with the censored readings integrated out.

use super::link::{FAR, Gauss, Law};
use super::{Conditional, Loss, More, Reading};
use crate::numeric::elementary::exp;
use crate::numeric::vector;

impl Reading {
    /// The ends between which the truth lies, less a mean and over a scale. They are equal if it is not censored.
    pub(super) fn standard_ends(self, mean: f64, scale: f64) -> [f64; 2] {
        let limit = (self.y - mean) / scale;
        if self.censoring < 0.0 {
            [limit.min(0.0) - FAR, limit]
        } else if self.censoring > 0.0 && self.width == 0.0 {
            [limit, limit.max(0.0) + FAR]
        } else {
            [limit, limit + self.width / scale]
        }
    }
}

/// A standard normal error about η lies between y and the first further value, or is at both.
struct Censored;

impl Loss for Censored {
    fn values(&self, lower: &[f64], [upper, _]: More, eta: &[f64], out: &mut [f64]) {
        vector::fold_triples(
            [lower, upper, eta],
            out,
            #[inline(always)]
            |_, [lower, upper, eta]| {
                let between = Gauss::ln_between(lower - eta, upper - eta);
                if lower == upper { -0.5 * (lower - eta) * (lower - eta) } else { between }
            },
        );
    }

    /// The score is the error's mean, and the curvature is one less its variance.
    fn slopes(&self, lower: f64, [upper, _]: [f64; 2], eta: f64) -> (f64, f64) {
        if lower == upper {
            return (lower - eta, 1.0);
        }
        let (from, to) = (lower - eta, upper - eta);
        let chance = Gauss::ln_between(from, to);
        let [near, far] = [from, to].map(|end| exp(Gauss::ln_density(end) - chance));
        let mean = (near - far).max(from).min(to);
        (mean, (mean * mean + to * far - from * near).clamp(0.0, 1.0))
    }
}

impl Conditional {
    /// Turns the squared loss of imputed readings into the likelihood of the `readings` as they were made. Each is
    /// measured from its limit.
    pub fn censor(&mut self, readings: impl Iterator<Item = Reading>) {
        self.loss = Some(&Censored);
        for (row, reading) in readings.enumerate() {
            let has_weight = self.weights[row] > 0.0;
            let root = if has_weight { self.weights[row].sqrt() } else { 1.0 };
            let [lower, upper] = reading.standard_ends(reading.y, root.recip());
            (self.y[row], self.shift[row], self.weights[row]) =
                (lower, -reading.y, has_weight.into());
            self.more[0].push(upper);
            self.scale.push(root);
        }
    }
}
