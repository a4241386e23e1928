//! The share of successes in `weight` trials, under the probit, logit or complementary log-log link.

use rand_distr::Distribution;
use serde::Deserialize;

use super::link::{Law, Link, with_law};
use super::{Conditional, Family, Loss, More, Noise, Reading, Rows};
use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::special::{ln_gamma, logistic, softplus};
use crate::numeric::vector;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binomial {
    link: Link,
    /// Under the probit, whether to use latent normals while no row is more than one trial, as a bin is.
    #[serde(rename = "latent")]
    is_latent: bool,
    /// Whether a row is one trial, whose weight is its frequency.
    #[serde(default, rename = "frequencies")]
    has_frequencies: bool,
}

pub struct Logit;

impl Loss for Logit {
    fn values(&self, y: &[f64], _: More, eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(y, eta, out, |y, eta| y * eta - softplus(eta));
    }

    fn slopes(&self, y: f64, _: [f64; 2], eta: f64) -> (f64, f64) {
        let chance = logistic(eta);
        (y - chance, chance * (1.0 - chance))
    }
}

/// The loss of any link.
struct Trials<L>(L);

impl<L: Law> Loss for Trials<L> {
    fn values(&self, y: &[f64], _: More, eta: &[f64], out: &mut [f64]) {
        vector::map_pairs(
            y,
            eta,
            out,
            #[inline(always)]
            |y, eta| {
                let (success, failure) = L::tails(eta);
                y * success + (1.0 - y) * failure
            },
        );
    }

    fn slopes(&self, y: f64, _: [f64; 2], eta: f64) -> (f64, f64) {
        let (success, failure) = L::tails(eta);
        let [up, down] = [success, failure].map(|tail| exp(L::ln_density(eta) - tail));
        (y * up - (1.0 - y) * down, up * down)
    }
}

impl Family for Binomial {
    fn has_latents(&self) -> bool {
        self.is_latent
    }

    fn condition(&self, _: &[f64], _: usize, rows: Rows, out: &mut Conditional, rng: &mut Rng) {
        // Latent normals make every move exact and cheap, but hold well-separated classes to their
        // current atoms. So half of the passes go without them.
        if !self.is_latent || rows.weights.iter().any(|&trials| trials > 1.0) || random::coin(rng) {
            out.loss = Some(match self.link {
                Link::Logit => &Logit,
                link => with_law!(link, L => &Trials(L)),
            });
            return;
        }
        // Albert and Chib (1993): y is the sign of a normal with mean η.
        for (y, eta) in out.y.iter_mut().zip(&rows.eta[0]) {
            let sign = 2.0 * *y - 1.0;
            *y = eta + sign * random::normal_above(-sign * eta, rng);
        }
    }

    fn mean(&self, _: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        match self.link {
            Link::Logit => logistic(eta[0]),
            link => exp(with_law!(link, L => L::tails(eta[0])).0).min(1.0),
        }
    }

    fn expected_response(&self, eta: f64) -> Option<f64> {
        Some(self.mean(0, &[], &[eta], 1.0))
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let trials = if self.has_frequencies { 1.0 } else { weight.round().max(1.0) };
        let law = rand_distr::Binomial::new(trials as u64, self.mean(0, theta, eta, weight));
        law.map_or(f64::NAN, |law| law.sample(&mut noise.rng) as f64 / trials)
    }

    fn log_likelihood(&self, _: &[f64], eta: &[f64], Reading { y, weight, .. }: Reading) -> f64 {
        let (success, failure) = with_law!(self.link, L => L::tails(eta[0]));
        let (successes, failures) = (weight * y, weight * (1.0 - y));
        let ways = ln_gamma(weight + 1.0) - ln_gamma(successes + 1.0) - ln_gamma(failures + 1.0);
        ways + successes * success + failures * failure
    }
}
