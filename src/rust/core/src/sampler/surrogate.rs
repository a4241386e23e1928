//! A Gaussian likelihood on bins that stands in for that of the rows, and the rows' verdict on a change.
//!
//! Let e be the function less a fixed reference, and B linear interpolation from the sites. The rows'
//! quadratic is g' e − e' Q e / 2, where g is the score at the reference. The surrogate has the score B' g and
//! a precision close to B' Q B. So the bins need resolve only how the draws differ from the reference.

use std::sync::Arc;

use super::binning::Binning;
use super::operator::SerialPosterior;
use super::pass::Pass;
use crate::likelihood::Quadratic;
use crate::numeric::vector::{self, LANE};
use crate::serial::{Knots, Markov};

pub struct Surrogate {
    /// It is centred on the current function, with any serial noise integrated out of the score.
    pub quadratic: Quadratic,
    pub serial: Option<SerialPosterior>,
}

impl SerialPosterior {
    /// The pull of a change in each row on each knot, and what the noise takes up of it there.
    fn take_up(&self, change: impl Iterator<Item = f64>) -> [Vec<f64>; 2] {
        let pulls = self.knots.sum(change.zip(&self.weights).map(|(a, b)| a * b));
        let mut taken = pulls.clone();
        self.smoother.solve(&mut taken, 0..pulls.len(), &mut Vec::new());
        [pulls, taken]
    }

    /// 1' Q 1, which is the precision of a constant.
    fn information(&self, precisions: &[f64]) -> f64 {
        let [pulls, taken] = self.take_up(std::iter::repeat(1.0));
        precisions.iter().sum::<f64>() - vector::sum(&pulls, &taken, |a, b| a * b)
    }

    /// Takes from each row's score the pull of some values at the knots.
    fn release(&self, values: impl Fn(usize) -> f64, scores: &mut [f64]) {
        for ((score, weight), &knot) in scores.iter_mut().zip(&self.weights).zip(&self.knots.of_row)
        {
            *score -= weight * values(knot);
        }
    }
}

impl Surrogate {
    /// `departure` holds e at each row, and is used up. `damping` multiplies the precision.
    pub fn new(
        binning: &Binning,
        pass: &Pass,
        markov: Option<Markov>,
        departure: &mut [f64],
        damping: f64,
    ) -> Self {
        let Quadratic { precision, score } = pass.quadratic;
        let at_sites: Vec<f64> = binning.firsts.iter().map(|&row| departure[row]).collect();
        let taken = pass.serial.map(|serial| (serial, serial.take_up(departure.iter().copied())));
        vector::multiply(precision, departure, |precision| precision);
        vector::fold(score, departure, |pull, score| pull + score);
        if let Some((serial, [_, taken])) = taken {
            serial.release(|knot| serial.shortfalls[knot] + taken[knot], departure);
        }
        let mut quadratic = Quadratic::zeros(at_sites.len().next_multiple_of(LANE));
        binning.share_out(departure, &mut quadratic.score);
        binning.share_out(precision, &mut quadratic.precision);
        let precisions = &mut quadratic.precision[..at_sites.len()];

        let noise = pass.serial.zip(markov).zip(binning.knots.as_ref());
        let serial = noise.map(|((rows, markov), knots)| {
            let mut loadings = loadings(binning, rows, markov);
            // One factor makes both likelihoods agree on the precision of a constant.
            let guess = on_bins(knots, markov, precisions, loadings.clone());
            let factor = damping * rows.information(precision) / guess.information(precisions);
            let factor = if factor.is_normal() { factor.abs() } else { damping };
            precisions.iter_mut().for_each(|precision| *precision *= factor);
            loadings.iter_mut().for_each(|loading| *loading /= factor.sqrt());
            on_bins(knots, markov, precisions, loadings)
        });
        match &serial {
            None => precisions.iter_mut().for_each(|precision| *precision *= damping),
            Some(serial) => {
                let [_, taken] = serial.take_up(at_sites.iter().copied());
                serial.release(|knot| -taken[knot], &mut quadratic.score);
            }
        }
        for ((score, precision), e) in quadratic.score.iter_mut().zip(&*precisions).zip(at_sites) {
            *score -= precision * e;
        }
        Self { quadratic, serial }
    }
}

/// The multiple of the noise at each site that stands for its mean over the m knots around. It keeps the
/// long-run variance: it is one if the noise is slow beside the bin, and 1 / √m if it is all but white.
fn loadings(binning: &Binning, rows: &SerialPosterior, markov: Markov) -> Vec<f64> {
    let Binning { firsts, .. } = binning;
    let bin = |ends: &[usize]| {
        let gaps = &rows.knots.gaps[rows.knots.of_row[ends[0]]..rows.knots.of_row[ends[1]]];
        (gaps.len() as f64, gaps.iter().sum::<f64>() / gaps.len() as f64)
    };
    let bins: Vec<(f64, f64)> = firsts.windows(2).map(bin).collect();
    let loading = |(site, &row): (usize, &usize)| {
        let beside = &bins[site.saturating_sub(1)..bins.len().min(site + 1)];
        let count = beside.iter().map(|bin| bin.0).sum::<f64>() / beside.len() as f64;
        // The closer side counts, since the other may hold a gap in the data.
        let spacing = beside.iter().map(|bin| bin.1).fold(f64::INFINITY, f64::min);
        let share = markov.long_run(spacing) / (count * markov.long_run(count * spacing));
        rows.scales[row] * share.min(1.0).sqrt()
    };
    firsts.iter().enumerate().map(loading).collect()
}

fn on_bins(
    knots: &Arc<Knots>,
    markov: Markov,
    precisions: &[f64],
    scales: Vec<f64>,
) -> SerialPosterior {
    let weights: Vec<f64> = scales.iter().zip(precisions).map(|(a, b)| a * b).collect();
    let by_knot = knots.sum(weights.iter().zip(&scales).map(|(a, b)| a * b));
    let (smoother, shortfalls) = (markov.smoother(&knots.gaps, &by_knot), vec![0.0; knots.count()]);
    SerialPosterior { knots: Arc::clone(knots), smoother, scales, weights, shortfalls }
}

/// What the log posterior gains on the rows by a `change` in the function, to which any serial noise gives
/// way. The change is used up.
pub fn true_gain(pass: &Pass, change: &mut [f64]) -> f64 {
    let Quadratic { precision, score } = pass.quadratic;
    let quadratic_gain = |change: &[f64]| {
        vector::sum(score, change, |score, change| score * change)
            - 0.5 * vector::sum(precision, change, |precision, change| precision * change * change)
    };
    let mut gain = quadratic_gain(change);
    let is_quadratic = pass.conditional.loss.is_none();
    if let Some(serial) = pass.serial {
        let [pulls, taken] = serial.take_up(change.iter().copied());
        gain += 0.5 * vector::sum(&pulls, &taken, |a, b| a * b)
            - vector::sum(&pulls, &serial.shortfalls, |a, b| a * b);
        if !is_quadratic {
            let rows = change.iter_mut().zip(&serial.scales).zip(&serial.knots.of_row);
            rows.for_each(|((change, scale), &knot)| *change -= scale * taken[knot]);
        }
    }
    if is_quadratic {
        return gain;
    }
    gain -= quadratic_gain(change);
    vector::fold(pass.eta, change, |change, eta| eta + change);
    gain + pass.conditional.log_likelihood(change) - pass.conditional.log_likelihood(pass.eta)
}
