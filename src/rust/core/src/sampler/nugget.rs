//! Moves of σ together with a Gaussian part that has about as many modes as there are sites.
//!
//! Such a part can all but pass through the readings. Its weights then pin σ, and σ pins them. But its modes are
//! orthogonal, so each weight has a posterior nearly of its own. A move keeps every weight's deviate from that
//! posterior, and is decided on the true likelihood, which must be normal.

use super::column::Column;
use super::gaussian::{switch, walk};
use super::sites::Sites;
use crate::gaussian::{Gaussian, GaussianDraw, Hyperparameters};
use crate::likelihood::Quadratic;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::{self, Buffer, cut, dot};

/// The moves in an update, and the share of them that are births or deaths.
const MOVES: usize = 5;
const SWITCH_SHARE: f64 = 0.25;
/// A step in log σ is log-uniform between these.
const STEPS: [f64; 2] = [0.05, 0.7];

pub struct Nugget<'a> {
    prior: &'a Gaussian,
    modes: &'a [Column],
    /// At each site, the precision, and the mean residual if the part were absent.
    precisions: Buffer,
    residuals: Buffer,
    /// The rows that have weight, and their squared errors about their sites' means.
    count: f64,
    within: f64,
    /// For each mode, its least-squares weight, and that estimate's precision.
    estimates: Vec<[f64; 2]>,
}

impl<'a> Nugget<'a> {
    /// Whether a part needs these moves.
    pub fn suits(prior: &Gaussian, sites: &Sites) -> bool {
        prior.basis.is_orthogonal() && 2 * prior.basis.rank() >= sites.count()
    }

    /// The likelihood of the `rows` is centred on a fit in which the part has these `weights`.
    pub fn new(
        prior: &'a Gaussian,
        modes: &'a [Column],
        weights: &[f64],
        sites: &Sites,
        rows: &Quadratic,
    ) -> Self {
        let mut sums = Quadratic::zeros(sites.count());
        sites.gather(rows, &mut sums);
        let Quadratic { precision: precisions, score: mut residuals } = sums;
        vector::fold(&precisions, &mut residuals, |score, precision| {
            cut(precision > 0.0, score / precision)
        });
        let (mut count, mut within) = (0.0, 0.0);
        for (row, site) in sites.rows_with_sites().filter(|&(row, _)| rows.precision[row] > 0.0) {
            let precision = rows.precision[row];
            count += 1.0;
            within += precision * (rows.score[row] / precision - residuals[site]).powi(2);
        }
        modes.iter().zip(weights).for_each(|(mode, &weight)| mode.add_to(&mut residuals, weight));
        let variances = vector::sum(&precisions, &precisions, |precision, _| {
            cut(precision > 0.0, precision.recip())
        });
        let precision = cut(count > 0.0, sites.count() as f64 / variances);
        let estimate = |Column { values, .. }: &Column| {
            let square = dot(values, values);
            [cut(square > 0.0, dot(values, &residuals) / square), square * precision]
        };
        let estimates = modes.iter().map(estimate).collect();
        Self { prior, modes, precisions, residuals, count, within, estimates }
    }

    /// For each weight over its prior standard deviation, the mean and the standard deviation of its
    /// approximate posterior, when σ is multiplied by `factor`.
    fn posteriors(&self, sds: &[f64], factor: f64) -> Vec<[f64; 2]> {
        let posterior = |(&[estimate, precision], sd): (&[f64; 2], &f64)| {
            let pull = sd * precision / (factor * factor);
            let variance = (1.0 + pull * sd).recip();
            [variance * pull * estimate, variance.sqrt()]
        };
        self.estimates.iter().zip(sds).map(posterior).collect()
    }

    /// The weights of these deviates, and the deviates' log density with the likelihood.
    fn weigh(
        &self,
        hyperparameters: Hyperparameters,
        factor: f64,
        deviates: &[f64],
    ) -> (Vec<f64>, f64) {
        let mut weights = self.prior.basis.deviations(hyperparameters, 1.0);
        let (mut errors, mut log_density) = (self.residuals.clone(), -self.count * factor.ln());
        for (k, [mean, spread]) in self.posteriors(&weights, factor).into_iter().enumerate() {
            let standard = mean + spread * deviates[k];
            log_density += spread.ln() - 0.5 * standard * standard;
            weights[k] *= standard;
            if weights[k] != 0.0 {
                self.modes[k].add_to(&mut errors, -weights[k]);
            }
        }
        let squares =
            vector::sum(&self.precisions, &errors, |precision, error| precision * error * error);
        (weights, log_density - 0.5 * (self.within + squares) / (factor * factor))
    }

    /// Updates the part, and returns the factor by which σ is to be multiplied. `log_prior` is that of the factor.
    pub fn update(
        &self,
        draw: &mut GaussianDraw,
        log_prior: &dyn Fn(f64) -> f64,
        rng: &mut Rng,
    ) -> f64 {
        let sds = self.prior.basis.deviations(draw.hyperparameters, 1.0);
        let deviate = |(k, [mean, spread]): (usize, [f64; 2])| {
            if sds[k] > 0.0 {
                (draw.weights[k] / sds[k] - mean) / spread
            } else {
                random::normal(rng)
            }
        };
        let deviates =
            Vec::from_iter(self.posteriors(&sds, 1.0).into_iter().enumerate().map(deviate));
        let mut factor = 1.0;
        let mut current = self.weigh(draw.hyperparameters, factor, &deviates).1 + log_prior(factor);
        for _ in 0..MOVES {
            let (hyperparameters, log_odds) =
                if random::uniform(rng) < SWITCH_SHARE && self.prior.chance < 1.0 {
                    switch(self.prior, draw.hyperparameters, rng)
                } else if draw.hyperparameters.size == 0.0 {
                    continue;
                } else if random::coin(rng) {
                    (walk(self.prior, draw.hyperparameters, rng), 0.0)
                } else {
                    (draw.hyperparameters, 0.0)
                };
            let step = random::between(STEPS[0].ln(), STEPS[1].ln(), rng).exp();
            let next = factor * (step * random::normal(rng)).exp();
            if self.prior.admits(hyperparameters) {
                let (weights, log_density) = self.weigh(hyperparameters, next, &deviates);
                let proposed = log_density + log_prior(next);
                if random::accept(log_odds + proposed - current, rng) {
                    (*draw, factor, current) =
                        (GaussianDraw { hyperparameters, weights }, next, proposed);
                }
            }
        }
        factor
    }
}
