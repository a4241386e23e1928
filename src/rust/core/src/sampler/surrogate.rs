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
use crate::numeric::vector;
use crate::serial::{Knots, Markov};

pub struct Surrogate {
    /// It is centred on the current function, with any serial noise integrated out of the score.
    pub quadratic: Quadratic,
    pub serial: Option<SerialPosterior>,
}

impl SerialPosterior {
    /// The pull of a change in each row on each knot, and what the noise takes up of it there.
    pub(super) fn take_up(&self, change: impl Iterator<Item = f64>) -> [Vec<f64>; 2] {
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
}

impl Surrogate {
    /// `departure` gives e at each row. `damping` multiplies the precision.
    pub fn new(
        binning: &Binning,
        pass: &Pass,
        markov: Option<Markov>,
        departure: impl Fn(usize) -> f64,
        damping: f64,
    ) -> Self {
        let (precision, score) = (&pass.quadratic.precision[..], &pass.quadratic.score[..]);
        let at_sites: Vec<f64> = binning.firsts.iter().map(|&row| departure(row)).collect();
        let own = |row: usize| score[row] + precision[row] * departure(row);
        let mut quadratic = match pass.serial {
            None => binning.share_out(|row| [precision[row], own(row)]),
            Some(serial @ SerialPosterior { knots, weights, shortfalls, .. }) => {
                let [_, taken] = serial.take_up((0..score.len()).map(&departure));
                let missed = missed_score(pass, serial, |row| {
                    departure(row) - serial.scales[row] * taken[knots.of_row[row]]
                });
                binning.share_out(|row| {
                    let knot = knots.of_row[row];
                    let own = own(row) + missed.get(row).unwrap_or(&0.0);
                    [precision[row], own - weights[row] * (shortfalls[knot] + taken[knot])]
                })
            }
        };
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
                let sites =
                    quadratic.score.iter_mut().zip(&serial.weights).zip(&serial.knots.of_row);
                sites.for_each(|((score, weight), &knot)| *score += weight * taken[knot]);
            }
        }
        for ((score, precision), e) in quadratic.score.iter_mut().zip(&*precisions).zip(at_sites) {
            *score -= precision * e;
        }
        Self { quadratic, serial }
    }
}

/// What the quadratic misses of the true score at the reference, or nothing if it is the true likelihood. Serial
/// noise strays far from the expansion point, and over many rows that biases the quadratic by many standard
/// errors. `departure` is that of the whole predictor. The noise keeps its deviates while the function moves, so
/// the predictor at the reference is the same from both ends of a proposal.
fn missed_score(
    pass: &Pass,
    serial: &SerialPosterior,
    departure: impl Fn(usize) -> f64,
) -> Vec<f64> {
    if pass.conditional.loss.is_none() {
        return Vec::new();
    }
    let Quadratic { precision, score } = pass.quadratic;
    let eta: Vec<f64> =
        pass.eta.iter().enumerate().map(|(row, eta)| eta - departure(row)).collect();
    let mut tangent = Quadratic::zeros(eta.len());
    pass.conditional.approximate(&eta, &eta, &mut tangent);
    let of_row = |row: usize| tangent.score[row] - score[row] - precision[row] * departure(row);
    let mut missed: Vec<f64> = (0..eta.len()).map(of_row).collect();
    // The noise gives way to a change in the function, and so passes on only part of that.
    let mut taken = serial.knots.sum(missed.iter().zip(&serial.scales).map(|(a, b)| a * b));
    serial.smoother.solve(&mut taken, 0..serial.knots.count(), &mut Vec::new());
    let rows = missed.iter_mut().zip(&serial.weights).zip(&serial.knots.of_row);
    rows.for_each(|((missed, weight), &knot)| *missed -= weight * taken[knot]);
    missed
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

/// What the log posterior gains on the rows by a `change` in the function, to which any serial noise gives way.
pub fn true_gain(pass: &Pass, change: impl Iterator<Item = f64> + Clone) -> f64 {
    let mut gain = quadratic_gain(pass.quadratic, change.clone());
    let noise = pass.serial.map(|serial| {
        let [pulls, taken] = serial.take_up(change.clone());
        gain += 0.5 * vector::sum(&pulls, &taken, |a, b| a * b)
            - vector::sum(&pulls, &serial.shortfalls, |a, b| a * b);
        (serial, taken)
    });
    if pass.conditional.loss.is_none() {
        return gain;
    }
    // The loss replaces its quadratic, for the change in the whole predictor.
    let mut next: Vec<f64> = change.collect();
    if let Some((serial, taken)) = noise {
        let rows = next.iter_mut().zip(&serial.scales).zip(&serial.knots.of_row);
        rows.for_each(|((change, scale), &knot)| *change -= scale * taken[knot]);
    }
    gain -= quadratic_gain(pass.quadratic, next.iter().copied());
    vector::fold(pass.eta, &mut next, |change, eta| eta + change);
    gain + pass.conditional.log_likelihood(&next) - pass.conditional.log_likelihood(pass.eta)
}

fn quadratic_gain(quadratic: &Quadratic, change: impl Iterator<Item = f64>) -> f64 {
    let rows = change.zip(quadratic.score.iter().zip(quadratic.precision.iter()));
    rows.map(|(change, (score, precision))| change * (score - 0.5 * precision * change)).sum()
}
