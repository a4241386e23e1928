//! The bins on which moves are proposed, where there are many rows along the first input. They change only
//! how often the rows accept. Bins start even, and are split wherever the data, or in warm-up the draws, show
//! that the function is not straight across them.

use std::ops::Range;

use ndarray::{ArrayView2, aview1, s};
use serde::Deserialize;

use super::data::even_places;
use super::{Data, Runner};
use crate::error::Result;
use crate::model::Model;
use crate::numeric::statistics::{MEDIAN_NORMAL_SIZE, differences, median, quantile, running_sums};
use crate::prediction::Quantity;
use crate::sampler::{ChainRun, takes_bins};

/// Bins start even both in rows and in x, so that sparse stretches keep their detail.
const EVEN_IN_ROWS: usize = 2048;
const EVEN_IN_X: usize = 1024;
const MOST_BINS: usize = 32_768;

/// A cycle that the data show gets this many, if there is room.
const BINS_PER_CYCLE: f64 = 12.0;

/// With fewer distinct values than this, bins would save too little.
const FEWEST_VALUES: usize = 4 * EVEN_IN_ROWS;

/// A split cuts a bin into this many pieces, and the data alone may do so this many times over.
const PIECES: usize = 8;
const DEPTH: usize = 3;

/// The data split a bin if a run of one of these lengths is this many standard errors from the bin's mean.
/// Correlated noise raises those errors, so they are measured on a sample of runs.
const RUN_LENGTHS: [usize; 3] = [4, 16, 64];
const ROUGH: f64 = 5.5;
const SAMPLED_RUNS: usize = 2000;

/// This many draws split a bin if their bend across it averages this many of its standard errors.
const BEND_DRAWS: usize = 24;
const BENT: f64 = 0.3;

/// Slow noise makes those errors larger than neighbouring rows show, so a bend must also be this many times
/// the median.
const UNUSUAL: f64 = 10.0;

/// A floor under the noise, so that exact data divide by no zero.
const LEAST_NOISE: f64 = 1e-10;

/// The least x of each bin.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Bins(pub Vec<f64>);

impl Bins {
    /// The bins that warm-up starts from, or `None` if the rows are to stay as they are.
    pub(super) fn first(model: &Model, rows: &Data) -> Option<Self> {
        let x = rows.first_input()?;
        let is_of_use = model.fields.iter().any(|field| takes_bins(model, field));
        if !is_of_use || x.chunk_by(|a, b| a == b).count() <= FEWEST_VALUES {
            return None;
        }
        let frequencies = model.fields.iter().map(|field| field.dictionary.highest_frequency());
        let wanted = (BINS_PER_CYCLE * frequencies.fold(0.0, f64::max)) as usize;
        let even = wanted.clamp(EVEN_IN_X, MOST_BINS - EVEN_IN_ROWS);
        let above = |step: usize| x.partition_point(|&x| x <= step as f64 / (even - 1) as f64);
        let firsts = even_places(x.len(), EVEN_IN_ROWS).chain((0..even).map(above));
        let mut bins = Self(Vec::new());
        bins.add(firsts.filter_map(|row| x.get(row).copied()));
        for _ in 0..DEPTH {
            bins.split(rows, &bins.roughness(rows), ROUGH);
        }
        let jumps = jumps(rows);
        for _ in 0..DEPTH {
            let largest = |bin: Range<usize>| jumps[bin].iter().copied().fold(0.0, f64::max);
            let scores: Vec<f64> = bins.members(rows).into_iter().map(largest).collect();
            bins.split(rows, &scores, ROUGH);
        }
        Some(bins)
    }

    pub(super) fn suit(&self, rows: &Data) -> bool {
        rows.first_input().is_some() && !self.0.is_empty() && self.0.is_sorted()
    }

    fn add(&mut self, edges: impl Iterator<Item = f64>) {
        self.0.extend(edges);
        self.0.sort_by(f64::total_cmp);
        self.0.dedup();
    }

    /// The rows of each bin.
    fn members(&self, rows: &Data) -> Vec<Range<usize>> {
        let x = rows.first_input().unwrap_or_default();
        let inner = self.0[1..].iter().map(|&edge| x.partition_point(|&x| x < edge));
        let ends: Vec<usize> = [0].into_iter().chain(inner).chain([x.len()]).collect();
        ends.windows(2).map(|ends| ends[0]..ends[1]).collect()
    }

    /// Splits each bin whose score is above the `limit`, the highest first while there is room.
    fn split(&mut self, rows: &Data, scores: &[f64], limit: f64) {
        let mut chosen: Vec<_> = self.members(rows).into_iter().zip(scores).collect();
        chosen.retain(|(bin, score)| bin.len() > 1 && **score > limit);
        chosen.sort_by(|a, b| b.1.total_cmp(a.1));
        chosen.truncate(MOST_BINS.saturating_sub(self.0.len()) / (PIECES - 1));
        let cuts = |bin: Range<usize>| (1..PIECES).map(move |j| bin.start + bin.len() * j / PIECES);
        let firsts = chosen.into_iter().flat_map(|(bin, _)| cuts(bin));
        self.add(firsts.map(|row| rows.design.inputs[(row, 0)]));
    }

    /// For each bin, the largest z-score of a short run of rows about one of its own, against the bins' means.
    fn roughness(&self, rows: &Data) -> Vec<f64> {
        let (members, weights) = (self.members(rows), &rows.design.weights);
        let excess = members.iter().flat_map(|bin| {
            let total: f64 = bin.clone().map(|row| weights[row] * rows.y[row]).sum();
            let mean = total / weights[bin.clone()].iter().sum::<f64>();
            bin.clone().map(move |row| weights[row] * (rows.y[row] - mean))
        });
        let (excess, weight) = (running_sums(excess), running_sums(weights.iter().copied()));
        let z = |middle: usize, length: usize| {
            let (start, end) = (middle.checked_sub(length / 2)?, middle + length / 2);
            Some((excess.get(end)? - excess[start]).abs() / (weight[end] - weight[start]).sqrt())
        };
        let errors = RUN_LENGTHS.map(|length| (length, standard_error(rows, |row| z(row, length))));
        let largest = |bin: Range<usize>| {
            let scores =
                bin.flat_map(|row| errors.map(|(length, error)| Some(z(row, length)? / error)));
            scores.flatten().fold(0.0, f64::max)
        };
        members.into_iter().map(largest).collect()
    }

    /// Splits the bins across which the latest draws bend by enough to mislead the moves.
    pub(super) fn refine(&mut self, runner: &Runner, chains: &[ChainRun]) -> Result<()> {
        let (rows, count) = (runner.rows, self.0.len());
        // The points are each bin's start and quartiles in turn, and then the last bin's end.
        let edge =
            |bin: usize| *self.0.get(bin).unwrap_or(&rows.design.inputs[(rows.len() - 1, 0)]);
        let mut points = rows.select(&vec![0; 4 * count + 1]).design;
        for (i, x) in points.inputs.column_mut(0).iter_mut().enumerate() {
            *x = edge(i / 4) + (edge(i / 4 + 1) - edge(i / 4)) * (i % 4) as f64 / 4.0;
        }
        // The first half of a round may still be travelling.
        let draws: Vec<_> =
            chains.iter().flat_map(|chain| &chain.draws[chain.draws.len() / 2..]).collect();
        let draws: Vec<_> =
            even_places(draws.len(), BEND_DRAWS).map(|i| draws[i].clone()).collect();
        let (family, members) = (&runner.model.family, self.members(rows));
        let (noise, mut bends) = (rough_noise(rows), vec![0.0; count]);
        for predictor in 0..family.predictors() {
            let links = runner.evaluate(Quantity::Link(predictor), &draws, &points)?;
            let means = links.mapv(|eta| {
                family
                    .expected_response(eta)
                    .filter(|_| predictor == 0)
                    .map_or(eta, |mean| mean / noise)
            });
            for (i, (bin, largest)) in members.iter().zip(&mut bends).enumerate() {
                let weight: f64 = rows.design.weights[bin.clone()].iter().sum();
                *largest =
                    (bend(means.slice(s![4 * i..=4 * i + 4, ..])) * weight.sqrt()).max(*largest);
            }
        }
        self.split(rows, &bends, BENT.max(UNUSUAL * median(&bends)));
        Ok(())
    }
}

/// For each row, the z-score of the step between the short runs that end and start there. A jump near a bin's
/// end hardly moves any run from the bin's mean, but shows in this.
fn jumps(rows: &Data) -> Vec<f64> {
    let (weights, length) = (&rows.design.weights, RUN_LENGTHS[0]);
    let sums = running_sums(rows.y.iter().zip(weights).map(|(y, weight)| y * weight));
    let totals = running_sums(weights.iter().copied());
    let step = |row: usize| {
        let run = |start: usize| {
            let weight = totals.get(start + length)? - totals[start];
            Some(((sums[start + length] - sums[start]) / weight, weight.recip()))
        };
        let (before, after) = (run(row.checked_sub(length)?)?, run(row)?);
        Some((after.0 - before.0).abs() / (before.1 + after.1).sqrt())
    };
    let error = standard_error(rows, step);
    (0..rows.len()).map(|row| step(row).unwrap_or(0.0) / error).collect()
}

/// The standard error of a statistic of the rows about one row, whose size is given at unit weight.
fn standard_error(rows: &Data, size: impl Fn(usize) -> Option<f64>) -> f64 {
    let sample = even_places(rows.len(), SAMPLED_RUNS).filter_map(size);
    rough_noise(rows).max(quantile(sample, 0.5) / MEDIAN_NORMAL_SIZE)
}

/// How far some draws are from what a bin can show, given their values at five even points across it. A
/// smooth curve that they share does no harm, as the sampler measures from a reference. So what counts is a
/// second difference in which they differ, and a fourth, which shows a jump or a kink.
fn bend(values: ArrayView2<f64>) -> f64 {
    let [second, fourth] = [[1.0, 0.0, -2.0, 0.0, 1.0], [0.5, -2.0, 3.0, -2.0, 0.5]]
        .map(|weights| aview1(&weights).dot(&values));
    second.std(0.0).max(fourth.abs().sum() / fourth.len() as f64)
}

/// The errors' standard deviation at unit weight, from the differences of neighbouring rows.
fn rough_noise(rows: &Data) -> f64 {
    let steps = differences(&rows.y, 1).into_iter().zip(rows.design.weights.windows(2));
    let squares =
        steps.map(|(step, weights)| step * step / (weights[0].recip() + weights[1].recip()));
    (squares.sum::<f64>() / (rows.len() - 1) as f64).sqrt().max(LEAST_NOISE)
}
