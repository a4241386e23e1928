//! Chains warm up as a population. After each round, those that fit far worse than the rest give way to copies
//! of better ones. The others stay independent, so the population keeps its many explanations of the data.

use super::{Data, Runner};
use crate::error::Result;
use crate::model::Draw;
use crate::numeric::statistics::{mean, quantile, variance};
use crate::prediction::{Given, Quantity, Request, predict};
use crate::sampler::{ChainRun, ChainState};

/// A chain's fit is judged by this many draws from the second half of a round.
const JUDGED_DRAWS: usize = 5;

/// A chain lags if its score is below this quantile of the population's by this many standard deviations.
const LEADING: f64 = 0.75;
const LAG: f64 = 3.0;

/// How well the chains fit at the end of a round.
struct Fitness {
    /// Each chain's expected log likelihood of new rows, by the second-order form of WAIC (Watanabe 2010).
    scores: Vec<f64>,
    /// The standard deviation of the log likelihood within a chain.
    sd: f64,
}

impl Fitness {
    /// `None` if the round is too short to judge by.
    fn of(runner: &Runner, data: &Data, chains: &[ChainRun]) -> Result<Option<Self>> {
        let step = chains.first().map_or(0, |chain| chain.draws.len() / (2 * JUDGED_DRAWS));
        if step == 0 {
            return Ok(None);
        }
        let last = |chain: &ChainRun| -> Vec<Draw> {
            chain.draws.iter().rev().step_by(step).take(JUDGED_DRAWS).cloned().collect()
        };
        let draws: Vec<Draw> = chains.iter().flat_map(last).collect();
        let request = Request { y: data.y.clone(), ..runner.request(Quantity::LogLikelihood) };
        let given = Given { design: data.design.clone(), y: data.y.clone(), left_out: Some(0) };
        let rows =
            predict(runner.model, &draws, &data.design, Some(&given), &request, runner.progress)?;
        let (mut totals, mut penalties) = (vec![0.0; draws.len()], vec![0.0; chains.len()]);
        for (row, _) in rows.rows().into_iter().zip(&data.design.weights).filter(|it| *it.1 > 0.0) {
            let row = row.to_vec();
            totals.iter_mut().zip(&row).for_each(|(total, value)| *total += value);
            let variances = row.chunks(JUDGED_DRAWS).map(variance);
            penalties.iter_mut().zip(variances).for_each(|(sum, variance)| *sum += variance);
        }
        let variances = Vec::from_iter(totals.chunks(JUDGED_DRAWS).map(variance));
        let score = |(totals, penalty): (&[f64], f64)| mean(totals) - 0.5 * penalty;
        let scores = totals.chunks(JUDGED_DRAWS).zip(penalties).map(score).collect();
        Ok(Some(Self { scores, sd: quantile(variances, 0.5).sqrt() }))
    }

    /// For each chain, the chain from which it goes on. The best replaces the worst, the second best the second
    /// worst, and so on.
    fn parents(&self) -> Vec<usize> {
        let bar = quantile(self.scores.iter().copied(), LEADING) - LAG * self.sd;
        let mut parents = Vec::from_iter(0..self.scores.len());
        let mut order = parents.clone();
        order.sort_by(|&a, &b| self.scores[a].total_cmp(&self.scores[b]));
        for (&worse, &better) in order.iter().zip(order.iter().rev()).take(order.len() / 2) {
            if self.scores[worse] < bar {
                parents[worse] = better;
            }
        }
        parents
    }
}

/// The states from which the chains go on after a round on `data`.
pub(super) fn resample(
    runner: &Runner,
    data: &Data,
    chains: Vec<ChainRun>,
) -> Result<Vec<ChainState>> {
    Ok(match Fitness::of(runner, data, &chains)? {
        Some(fitness) => fitness.parents().iter().map(|&it| chains[it].last.clone()).collect(),
        None => chains.into_iter().map(|chain| chain.last).collect(),
    })
}

#[test]
fn only_chains_that_lag_are_replaced_and_each_by_another() {
    let parents = |scores: &[f64]| Fitness { scores: scores.to_vec(), sd: 1.0 }.parents();
    assert_eq!(parents(&[0.0, -2.0, 1.0, -1.0]), [0, 1, 2, 3]);
    assert_eq!(parents(&[0.0, -20.0, 1.0, -9.0, 0.5]), [0, 2, 2, 4, 4]);
    assert_eq!(parents(&[-50.0]), [0]);
}
