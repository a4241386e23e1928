//! Gaussian kernels at data points with a common diagonal Λ, the model of Clyde (2008):
//! exp(-Σ λ_d (x_d - χ_d)² / width²), in standard deviations of each variable.
//!
//! The shared values are a sharpness s, then a relevance r_d for each variable, and
//! λ_d = s r_d / Σ r. Each r_d is zero, which drops its variable, or lognormal. Of d variables, k are
//! kept with a prior proportional to 1/k² + dense/(d + 1 - k)², so either few matter or nearly all.
//! Two different levels of a factor are a distance √2 apart.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use super::variables::Variable;
use crate::dictionary::mixture::Hyperparameters;
use crate::dictionary::{Atom, Points, add_square};
use crate::error::{Result, ensure};
use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::vector::apply;
use crate::numeric::weights::Weights;
use crate::spec::positive;

static SHARPNESS: LazyLock<LogUniform> = LazyLock::new(|| LogUniform::new(0.1, 10.0));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Radial {
    /// The data points on the ranked scale, one after another. An atom's location is its number.
    centres: Vec<f64>,
    #[serde(skip)]
    count: usize,
    widths: LogUniform,
    /// The standard deviation of a log relevance.
    #[serde(deserialize_with = "positive")]
    spread: f64,
    dense: f64,
}

impl Radial {
    /// The generator for a table of this many variables.
    pub fn over(self, variables: usize) -> Result<Self> {
        let count = self.centres.len() / variables;
        ensure(count > 0 && self.dense >= 0.0, "a radial generator is malformed")?;
        Ok(Self { count, ..self })
    }

    /// The prior of keeping this many variables, up to a constant.
    fn chance(&self, kept: f64, variables: usize) -> f64 {
        kept.powi(-2) + self.dense * (variables as f64 + 1.0 - kept).powi(-2)
    }

    /// The prior odds of a given set of `kept` + 1 variables against one of `kept`.
    fn keeping_odds(&self, kept: f64, variables: usize) -> f64 {
        self.chance(kept + 1.0, variables) / self.chance(kept, variables) * (kept + 1.0)
            / (variables as f64 - kept)
    }

    fn has_width(&self) -> bool {
        self.widths.lower < self.widths.upper
    }

    pub fn even_hyperparameters(&self, variables: usize) -> Hyperparameters {
        Hyperparameters { laws: vec![Weights::even(4)], shared: vec![1.0; 1 + variables] }
    }

    pub fn update_hyperparameters<'a>(
        &self,
        learned: &mut Hyperparameters,
        atoms: impl Iterator<Item = &'a Atom>,
        rng: &mut Rng,
    ) {
        let widths = atoms.filter(|_| self.has_width()).map(|atom| self.widths.share(atom.width));
        learned.laws[0].update_histogram(1.0, widths, rng);
    }

    pub fn draw(&self, learned: &Hyperparameters, atom: &mut Atom, rng: &mut Rng) {
        atom.location = random::index(self.count, rng) as f64;
        atom.width = self.widths.quantile(learned.laws[0].draw_point(rng));
    }

    pub fn density(&self, learned: &Hyperparameters, atom: &Atom) -> f64 {
        let width =
            || learned.laws[0].density(self.widths.share(atom.width)) / self.widths.log_span();
        (if self.has_width() { width() } else { 1.0 }) / self.count as f64
    }

    pub fn admits(&self, atom: &Atom) -> bool {
        (atom.location as usize) < self.count
    }

    pub fn perturb(&self, atom: &mut Atom, step: f64, rng: &mut Rng) {
        if self.has_width() && random::index(3, rng) == 0 {
            atom.width *= (step * random::normal(rng)).exp();
        } else {
            atom.location = random::index(self.count, rng) as f64;
        }
    }

    pub fn draw_shared(&self, shared: &mut [f64], rng: &mut Rng) {
        let variables = shared.len() - 1;
        let chances = (1..=variables).map(|kept| self.chance(kept as f64, variables));
        let total: f64 = chances.clone().sum();
        let kept =
            1 + random::category(&chances.map(|chance| chance / total).collect::<Vec<_>>(), rng);
        shared.fill(0.0);
        for variable in rand::seq::index::sample(rng, variables, kept) {
            shared[1 + variable] = (self.spread * random::normal(rng)).exp();
        }
        shared[0] = SHARPNESS.draw(rng);
    }

    /// Changes the sharpness, one relevance, or whether a variable counts. Returns the log of the
    /// prior and proposal ratio.
    pub fn walk_shared(&self, shared: &mut [f64], rng: &mut Rng) -> f64 {
        let variables = shared.len() - 1;
        let chosen = 1 + random::index(variables, rng);
        let kept = shared[1..].iter().filter(|&&relevance| relevance > 0.0).count() as f64;
        let before = shared[chosen];
        let step = random::between(-3.0, 0.5, rng).exp();
        match random::index(5, rng) {
            0 => {
                shared[0] *= (0.5 * step * random::normal(rng)).exp();
                if SHARPNESS.contains(shared[0]) { 0.0 } else { f64::NEG_INFINITY }
            }
            1 | 2 if before > 0.0 => {
                shared[chosen] *= (step * random::normal(rng)).exp();
                0.5 * (before.ln().powi(2) - shared[chosen].ln().powi(2)) / self.spread.powi(2)
            }
            1 | 2 => f64::NEG_INFINITY,
            _ if before > 0.0 && kept == 1.0 => f64::NEG_INFINITY,
            _ if before > 0.0 => {
                shared[chosen] = 0.0;
                -self.keeping_odds(kept - 1.0, variables).ln()
            }
            _ => {
                shared[chosen] = (self.spread * random::normal(rng)).exp();
                self.keeping_odds(kept, variables).ln()
            }
        }
    }

    pub fn evaluate(
        &self,
        shared: &[f64],
        variables: &[Variable],
        atom: &Atom,
        (points, rows): (&Points, Range<usize>),
        out: &mut [f64],
    ) {
        let centre = &self.centres[atom.location as usize * variables.len()..];
        let unit = shared[0] / (shared[1..].iter().sum::<f64>() * atom.width * atom.width);
        out.fill(0.0);
        for (v, ((variable, &relevance), &centre)) in
            variables.iter().zip(&shared[1..]).zip(centre).enumerate()
        {
            let (x, lambda) = (points.input(2 * v + 1, rows.clone()), unit * relevance);
            let is_categorical = variable.levels > 0;
            let rate =
                if is_categorical { 2.0 * lambda } else { lambda / (variable.sd * variable.sd) };
            if relevance > 0.0 {
                add_square(x, is_categorical, centre, rate, out);
            }
        }
        apply(out, |sum| exp(-sum));
    }
}
