//! Many rows along one input are merged into bins. A row of weight w is the mean of w observations, so a
//! bin at its rows' centre has their likelihood as long as the function is straight across it. Bins start
//! even, and are split wherever the data, or in warm-up the draws, show that it is not.

use std::ops::Range;

use serde::Deserialize;

use super::data::even_places;
use super::{Data, Runner, all_draws};
use crate::error::Result;
use crate::model::Model;
use crate::numeric::statistics::{differences, running_sums};
use crate::prediction::Quantity;
use crate::sampler::ChainRun;

/// Bins start even both in rows and in x, so that sparse stretches keep their detail.
const EVEN_IN_ROWS: usize = 2048;
const EVEN_IN_X: usize = 1024;
const MOST_BINS: usize = 32_768;

/// With fewer distinct values than this, bins would save too little.
const FEWEST_VALUES: usize = 4 * EVEN_IN_ROWS;

/// A split cuts a bin into this many pieces, and the data alone may do so this many times over.
const PIECES: usize = 8;
const DEPTH: usize = 3;

/// The data split a bin if a run of one of these lengths is this many standard errors from the bin's mean.
const RUN_LENGTHS: [usize; 3] = [4, 16, 64];
const ROUGH: f64 = 5.5;

/// This many draws split a bin if their second difference across it averages this many of its standard
/// errors. The bias of its mean is about a sixth of that.
const BEND_DRAWS: usize = 24;
const BENT: f64 = 0.3;

/// A floor under the noise, so that exact data divide by no zero.
const LEAST_NOISE: f64 = 1e-10;

/// The least x of each bin.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Bins(pub Vec<f64>);

impl Bins {
    /// The bins that warm-up starts from, or `None` if the rows are to stay as they are.
    pub(super) fn first(model: &Model, rows: &Data) -> Option<Self> {
        let (x, design) = (rows.axis()?, &rows.design);
        let is_plain = model.family.merged_mean(0.0).is_some()
            && model.serial.is_none()
            && design.offset.iter().all(|&offset| offset == design.offset[0])
            && design.censoring.iter().all(|&side| side == 0.0)
            && design.weights.iter().all(|&weight| weight > 0.0);
        if !is_plain || x.chunk_by(|a, b| a == b).count() <= FEWEST_VALUES {
            return None;
        }
        let above = |step: usize| x.partition_point(|&x| x <= step as f64 / (EVEN_IN_X - 1) as f64);
        let firsts = even_places(x.len(), EVEN_IN_ROWS).chain((0..EVEN_IN_X).map(above));
        let mut bins = Self(Vec::new());
        bins.add(firsts.filter_map(|row| x.get(row).copied()));
        for _ in 0..DEPTH {
            bins.split(rows, &bins.roughness(rows), ROUGH);
        }
        Some(bins)
    }

    pub(super) fn suit(&self, rows: &Data) -> bool {
        rows.axis().is_some() && !self.0.is_empty() && self.0.is_sorted()
    }

    fn add(&mut self, edges: impl Iterator<Item = f64>) {
        self.0.extend(edges);
        self.0.sort_by(f64::total_cmp);
        self.0.dedup();
    }

    /// The rows of each bin.
    fn members(&self, rows: &Data) -> Vec<Range<usize>> {
        let x = rows.axis().unwrap_or_default();
        let inner = self.0[1..].iter().map(|&edge| x.partition_point(|&x| x < edge));
        let ends: Vec<usize> = [0].into_iter().chain(inner).chain([x.len()]).collect();
        ends.windows(2).map(|ends| ends[0]..ends[1]).collect()
    }

    /// One weighted row for each bin that holds any.
    pub(super) fn merge(&self, rows: &Data) -> Data {
        let mut members = self.members(rows);
        members.retain(|bin| !bin.is_empty());
        let mut data = rows.select(&members.iter().map(|bin| bin.start).collect::<Vec<_>>());
        for (i, bin) in members.into_iter().enumerate() {
            let weights = &rows.design.weights[bin.clone()];
            let total: f64 = weights.iter().sum();
            let mean = |value: &dyn Fn(usize) -> f64| {
                bin.clone().zip(weights).map(|(row, weight)| weight * value(row)).sum::<f64>()
                    / total
            };
            data.design.inputs[(i, 0)] = mean(&|row| rows.design.inputs[(row, 0)]);
            (data.y[i], data.design.weights[i]) = (mean(&|row| rows.y[row]), total);
        }
        data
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
        let (members, means, weights) =
            (self.members(rows), self.merge(rows).y, &rows.design.weights);
        let excess = members.iter().zip(means).flat_map(|(bin, mean)| {
            bin.clone().map(move |row| weights[row] * (rows.y[row] - mean))
        });
        let (excess, weight) = (running_sums(excess), running_sums(weights.iter().copied()));
        let z = |middle: usize, length: usize| {
            let (start, end) = (middle.checked_sub(length / 2)?, middle + length / 2);
            Some((excess.get(end)? - excess[start]).abs() / (weight[end] - weight[start]).sqrt())
        };
        let noise = rough_noise(rows);
        let largest = |bin: Range<usize>| {
            let scores = bin.flat_map(|row| RUN_LENGTHS.map(|length| z(row, length)));
            scores.flatten().fold(0.0, f64::max) / noise
        };
        members.into_iter().map(largest).collect()
    }

    /// Splits the bins across which the latest draws bend by enough to bias the fit.
    pub(super) fn refine(&mut self, runner: &Runner, chains: &[ChainRun]) -> Result<()> {
        let (rows, count) = (runner.rows, self.0.len());
        // The points are each bin's start and middle in turn, and then the last bin's end.
        let edge =
            |bin: usize| *self.0.get(bin).unwrap_or(&rows.design.inputs[(rows.len() - 1, 0)]);
        let mut points = rows.select(&vec![0; 2 * count + 1]).design;
        for (i, x) in points.inputs.iter_mut().enumerate() {
            *x = 0.5 * (edge(i / 2) + edge(i.div_ceil(2)));
        }
        let draws = all_draws(chains);
        let draws: Vec<_> =
            even_places(draws.len(), BEND_DRAWS).map(|i| draws[i].clone()).collect();
        let links = runner.evaluate(Quantity::Link(0), &draws, &points)?;
        let means = links.mapv(|eta| runner.model.family.merged_mean(eta).unwrap_or(eta));
        let noise = rough_noise(rows);
        let bend = |(i, bin): (usize, Range<usize>)| {
            let bends = &means.row(2 * i) + &means.row(2 * i + 2) - 2.0 * &means.row(2 * i + 1);
            let weight: f64 = rows.design.weights[bin].iter().sum();
            bends.abs().sum() / draws.len() as f64 * weight.sqrt() / noise
        };
        let bends: Vec<f64> = self.members(rows).into_iter().enumerate().map(bend).collect();
        self.split(rows, &bends, BENT);
        Ok(())
    }
}

/// The errors' standard deviation at unit weight, from the differences of neighbouring rows.
fn rough_noise(rows: &Data) -> f64 {
    let steps = differences(&rows.y, 1).into_iter().zip(rows.design.weights.windows(2));
    let squares =
        steps.map(|(step, weights)| step * step / (weights[0].recip() + weights[1].recip()));
    (squares.sum::<f64>() / (rows.len() - 1) as f64).sqrt().max(LEAST_NOISE)
}
