//! The reversible-jump sampler. A chain sweeps over fields; a field splits into blocks; in a block
//! the coefficients are integrated out while atoms are born, die and move.

mod acceptance;
mod block;
mod chain;
mod collapsed;
mod column;
mod exact;
mod factor;
mod field;
mod gaussian;
mod joint;
mod moves;
mod partition;
mod pass;
mod posterior;
mod replace;
mod shared;
mod sites;
mod step;
mod tally;
mod terms;
mod workspace;

use serde::Deserialize;

use crate::error::{Result, ensure};
use crate::model::{Design, Draw, Model};
use crate::numeric::random;
use crate::spec::seed;
use crate::work::{self, Progress};
use chain::Chain;
pub use chain::ChainState;
pub use partition::Effort;
pub use pass::Phase;
use posterior::Posterior;
pub use tally::Tally;

/// Which sweeps to run. Sweeps are numbered from the start of warm-up, and each has its own
/// random stream, so a run in two pieces equals a run in one.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    #[serde(deserialize_with = "seed")]
    pub seed: u64,
    /// The number of the first chain, which keys its stream. Others may run elsewhere.
    pub first_chain: u64,
    pub sweeps: std::ops::Range<usize>,
    /// Every `thin`-th sweep is kept, counting from `first_kept`.
    pub first_kept: usize,
    pub thin: usize,
    /// The passes over all unknowns that make one sweep.
    pub passes: usize,
    pub effort: Effort,
    pub phase: Phase,
    /// Whether to ignore the response, and make independent draws from the prior.
    pub prior_only: bool,
}

pub struct ChainRun {
    pub draws: Vec<Draw>,
    pub last: ChainState,
    pub tally: Tally,
}

impl Schedule {
    fn keeps(&self, sweep: usize) -> bool {
        sweep.checked_sub(self.first_kept).is_some_and(|after| after % self.thin == 0)
    }
}

/// Runs one chain for each of `starts`: from that state, or afresh where there is none.
pub fn sample(
    model: &Model,
    (design, y): (&Design, &[f64]),
    starts: Vec<Option<ChainState>>,
    schedule: &Schedule,
    cores: usize,
    progress: &Progress,
) -> Result<Vec<ChainRun>> {
    ensure(
        schedule.thin > 0 && schedule.effort.atoms_per_block >= 1.0,
        "the schedule is out of range",
    )?;
    let posterior = Posterior::new(model, design, y)?;
    progress.expect(starts.len() * schedule.sweeps.len());
    let chains = starts.into_iter().zip(schedule.first_chain..).collect();
    work::map(chains, cores, |(start, number)| run(&posterior, start, number, schedule, progress))
}

fn run(
    posterior: &Posterior,
    start: Option<ChainState>,
    number: u64,
    schedule: &Schedule,
    progress: &Progress,
) -> Result<ChainRun> {
    let model = posterior.model;
    let start = start.unwrap_or_else(|| ChainState {
        draw: model.draw_empty(&mut random::stream(&[schedule.seed, number])),
        expansion_points: Vec::new(),
    });
    let mut chain = Chain::new(posterior, start, schedule.effort);
    let mut draws = Vec::new();
    for sweep in schedule.sweeps.clone() {
        progress.check()?;
        let rng = &mut random::stream(&[schedule.seed, number, sweep as u64]);
        if schedule.prior_only {
            chain.state.draw = model.draw_from_prior(rng);
        } else {
            (0..schedule.passes).try_for_each(|_| chain.pass(schedule.phase, progress, rng))?;
        }
        if schedule.keeps(sweep) {
            draws.push(chain.state.draw.clone());
        }
        progress.advance();
    }
    Ok(ChainRun { draws, last: chain.state, tally: chain.tally })
}

#[cfg(test)]
mod tests;
