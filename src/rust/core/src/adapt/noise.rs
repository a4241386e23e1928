//! A profile of the noise along the first input, as warm-up learns it from the residuals: how strongly
//! neighbouring errors are correlated, and how their dispersion departs from a constant.

use std::ops::Range;

use serde::Deserialize;

use super::Runner;
use crate::error::Result;
use crate::model::{Design, Model};
use crate::numeric::statistics::{covariance, differences, mean, median, quantile, variance};
use crate::prediction::Quantity;
use crate::sampler::ChainRun;

/// The profile has a knot for each stretch of at least this many rows, up to the most knots.
const ROWS_PER_KNOT: usize = 800;
const MOST_KNOTS: usize = 50;

/// Fewer rows than this teach nothing, and fewer knots than this show no trend.
const FEWEST_ROWS: usize = 20;
const FEWEST_KNOTS: usize = 4;

/// Correlations are estimated in runs of this many rows, so that a median can pass over those that hold a peak.
const RUN_LENGTH: usize = 100;

/// The sampling variance of that median, times its rows.
const MEDIAN_ERROR: f64 = 2.5;

/// Residuals more correlated than this hold faint peaks, which a still lower power would never let in.
const MOST_CORRELATION: f64 = 0.89;

/// Residuals are cut at this multiple of this quantile of their sizes, which is five standard deviations.
const CUT_MULTIPLE: f64 = 5.0;
const CUT_QUANTILE: f64 = 0.7;

/// Estimates count as varying only by the spread beyond this multiple of their sampling variance.
const CAUTION: f64 = 1.5;

/// A pilot estimate is this quantile of the runs' correlations, since the signal raises most of them.
const PILOT_QUANTILE: f64 = 0.3;

/// Factors on the rows' weights and on the powers of their likelihoods, linear between the knots.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoiseProfile {
    /// Whether the powers are given, and not to be learned.
    pub is_fixed: bool,
    pub knots: Vec<f64>,
    pub weights: Vec<f64>,
    pub powers: Vec<f64>,
}

impl NoiseProfile {
    pub(super) fn suits(&self, model: &Model) -> bool {
        let count = self.knots.len();
        model.family.tempered_sd(1.0).is_some()
            && count > 0
            && [&self.weights, &self.powers].iter().all(|values| values.len() == count)
    }

    pub(super) fn weigh(&self, design: &mut Design) {
        for (row, &x) in design.inputs.column(0).iter().enumerate() {
            let next = self.knots.partition_point(|&knot| knot <= x);
            let (low, high) = (next.saturating_sub(1), next.min(self.knots.len() - 1));
            let gap = self.knots[high] - self.knots[low];
            let share = if gap > 0.0 { (x - self.knots[low]) / gap } else { 0.0 };
            let at = |values: &[f64]| values[low] + share * (values[high] - values[low]);
            design.weights[row] *= at(&self.weights);
            design.powers[row] *= at(&self.powers);
        }
    }

    /// Learns from the residuals of the uncensored rows about the mean of the chains' last draws.
    pub(super) fn learn(&mut self, runner: &Runner, chains: &[ChainRun]) -> Result<()> {
        let is_exact = |&row: &usize| runner.rows.design.censoring[row] == 0.0;
        let data = runner.rows.select(&(0..runner.rows.len()).filter(is_exact).collect::<Vec<_>>());
        if data.len() < FEWEST_ROWS {
            return Ok(());
        }
        let last: Vec<_> = chains.iter().map(|chain| chain.last.draw.clone()).collect();
        let links = runner.evaluate(Quantity::Link(0), &last, &data.design)?;
        let residual = |(y, links): (&f64, ndarray::ArrayView1<f64>)| {
            let eta = links.sum() / last.len() as f64;
            (y - eta) / runner.model.family.tempered_sd(eta).unwrap_or(f64::NAN)
        };
        let residuals: Vec<f64> = data.y.iter().zip(links.rows()).map(residual).collect();
        self.fit(&data.design.inputs.column(0).to_vec(), &residuals);
        Ok(())
    }

    pub(super) fn fit(&mut self, x: &[f64], residuals: &[f64]) {
        let stretches = || runs(x.len(), ROWS_PER_KNOT, MOST_KNOTS);
        let cut: Vec<Vec<f64>> = stretches().map(|rows| winsorise(&residuals[rows])).collect();
        let log_variance = |cut: &Vec<f64>| (sum_of_squares(cut) / cut.len() as f64).ln();
        let logs: Vec<f64> = cut.iter().map(log_variance).collect();
        if !logs.iter().all(|log| log.is_finite()) {
            return;
        }
        let rows = x.len() as f64 / cut.len() as f64;
        let by_run: Vec<_> = stretches().map(|rows| run_correlations(&residuals[rows])).collect();
        let medians: Vec<f64> = by_run.iter().map(|values| median(values)).collect();
        let mut local = shrink(&medians, MEDIAN_ERROR / rows);
        // The runs' estimate is blind to slow noise, so the plain lag-one correlation may raise it. With few
        // rows, that one would mostly see a peak that is still to be found.
        if cut.len() >= FEWEST_KNOTS {
            let plain: Vec<f64> = cut.iter().map(|cut| lag_one_correlation(cut)).collect();
            local.iter_mut().zip(shrink(&plain, rows.recip())).for_each(|(a, b)| *a = a.max(b));
        }
        // The power is what a reading tells about a smooth mean, as a share of what an independent one would.
        let floor = median(&local);
        let power = |r: f64| if self.is_fixed { self.powers[0] } else { (1.0 - r) / (1.0 + r) };
        self.powers = local.iter().map(|r| power(bounded(r.max(floor)))).collect();
        // This is the sampling variance of the log of an AR(1) process's mean square.
        let square = bounded(median(&by_run.concat())).powi(2);
        let error = 2.0 / rows * (1.0 + square) / (1.0 - square);
        self.weights = shrink(&logs, error).iter().map(|log| (mean(&logs) - log).exp()).collect();
        self.knots = stretches().map(|rows| mean(&x[rows])).collect();
    }
}

/// A first guess at the correlation of neighbouring errors, from readings that still hold their signal.
pub fn pilot_correlation(readings: &[f64]) -> f64 {
    bounded(quantile(run_correlations(readings), PILOT_QUANTILE))
}

fn bounded(correlation: f64) -> f64 {
    correlation.clamp(0.0, MOST_CORRELATION)
}

/// Cuts `count` rows into at most `most` even runs of at least `length`, or into one.
fn runs(count: usize, length: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let runs = (count / length).clamp(1, most);
    (0..runs).map(move |run| run * count / runs..(run + 1) * count / runs)
}

fn sum_of_squares(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

fn winsorise(x: &[f64]) -> Vec<f64> {
    let bound = CUT_MULTIPLE * quantile(x.iter().map(|x| x.abs()), CUT_QUANTILE);
    x.iter().map(|x| x.min(bound).max(-bound)).collect()
}

fn lag_one_correlation(x: &[f64]) -> f64 {
    let (earlier, later) = (&x[..x.len() - 1], &x[1..]);
    covariance(earlier, later) / (variance(earlier) * variance(later)).sqrt()
}

/// An estimate for each short run. For an AR(1) process, squared differences at lag two are 1 + r times
/// those at lag one. Unlike a plain correlation, that ratio hardly sees what is smooth.
fn run_correlations(x: &[f64]) -> Vec<f64> {
    let steps = [1, 2].map(|lag| winsorise(&differences(x, lag)));
    let estimate = |run: Range<usize>| {
        let [near, far] = [1, 2].map(|lag| {
            sum_of_squares(
                &steps[lag - 1][run.start.saturating_sub(lag)..run.end.saturating_sub(lag)],
            )
        });
        if (far / near).is_finite() { far / near - 1.0 } else { 0.0 }
    };
    runs(x.len(), RUN_LENGTH, usize::MAX).map(estimate).collect()
}

/// Smooths noisy estimates by running medians of three, and draws them toward their mean by the share of
/// their spread that a sampling variance of `error` explains.
fn shrink(x: &[f64], error: f64) -> Vec<f64> {
    let (count, centre) = (x.len(), mean(x));
    if count < FEWEST_KNOTS {
        return vec![centre; count];
    }
    let inner: Vec<f64> = x.windows(3).map(median).collect();
    // Tukey's rule takes an end's second neighbour from the line through the two smoothed values beside it.
    let end = |value: f64, next: f64, after: f64| median(&[value, next, 3.0 * next - 2.0 * after]);
    let first = end(x[0], inner[0], inner[1]);
    let last = end(x[count - 1], inner[count - 3], inner[count - 4]);
    let kept = (1.0 - CAUTION * error / variance(x)).max(0.0);
    [vec![first], inner, vec![last]].concat().iter().map(|x| centre + kept * (x - centre)).collect()
}
