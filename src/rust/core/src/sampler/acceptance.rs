//! Accepts or rejects changes to a block.
//!
//! The block's Gaussian algebra is exact for a Gaussian likelihood and a prior that is a mixture of
//! normals. Otherwise it is a proposal, and acceptance is delayed (Christen and Fox 2005): a change
//! that passes on the Gaussian evidence is then tested, with its coefficients, on the true posterior.

use rand::seq::SliceRandom;

use super::block::{Block, Regressor};
use super::column::hull;
use super::exact::Exact;
use super::pass::Pass;
use super::sites::Sites;
use crate::error::Result;
use crate::numeric::random::{self, Rng};
use crate::prior::Reweight;

/// The first stage sees the log ratio clipped to this, so a poor approximation cannot veto a move.
pub const SCREEN: f64 = 4.0;

pub struct Acceptance<'a> {
    pub sites: &'a Sites,
    /// `None` if moves see only the quadratic.
    pub exact: Option<&'a mut Exact>,
    /// The correction of the atoms' prior.
    pub reweight: Option<Reweight<'a>>,
    /// Whether coefficients that belong to no atom must be positive.
    pub is_positive: bool,
    /// Room for a change in the fit at each site.
    pub change: &'a mut [f64],
}

impl Acceptance<'_> {
    fn is_conjugate(&self) -> bool {
        self.reweight.is_none() && !self.is_positive && self.exact.is_none()
    }

    /// Decides on a change whose log ratio under the Gaussian algebra is given, and makes it.
    pub fn decide(
        &mut self,
        block: &mut Block,
        log_ratio: f64,
        rng: &mut Rng,
        change: impl FnOnce(&mut Block, &mut Rng),
    ) -> bool {
        if self.is_conjugate() {
            let accepted = random::accept(log_ratio, rng);
            if accepted {
                change(block, rng);
            }
            return accepted;
        }
        let screened = log_ratio.clamp(-SCREEN, SCREEN);
        if !random::accept(screened, rng) {
            return false;
        }
        block.mark();
        change(block, rng);
        let prior = self.prior_correction(block);
        let accepted = prior > f64::NEG_INFINITY
            && random::accept(
                log_ratio - screened + prior + self.likelihood_correction(block),
                rng,
            );
        if accepted {
            block.settle();
            self.exact.iter_mut().for_each(|exact| exact.accept());
        } else {
            block.undo();
        }
        accepted
    }

    fn log_weight(&self, regressor: &Regressor, coefficient: f64) -> f64 {
        match (&regressor.atom, &self.reweight) {
            (Some(_), Some(reweight)) => reweight(coefficient, regressor.variance),
            (None, _) if self.is_positive && coefficient <= 0.0 => f64::NEG_INFINITY,
            _ => 0.0,
        }
    }

    fn prior_correction(&self, block: &mut Block) -> f64 {
        let mut total = block
            .displaced()
            .map_or(0.0, |regressor| -self.log_weight(regressor, regressor.coefficient));
        for (regressor, coefficient) in block.solve() {
            total += self.log_weight(regressor, coefficient);
            if regressor.coefficient != 0.0 {
                total -= self.log_weight(regressor, regressor.coefficient);
            }
            if total == f64::NEG_INFINITY {
                break;
            }
        }
        total
    }

    fn likelihood_correction(&mut self, block: &Block) -> f64 {
        let Some(exact) = &mut self.exact else { return 0.0 };
        let removed = block.displaced().map(|regressor| (regressor, 0.0));
        let regressors = block.solved().chain(removed);
        let hull = hull(regressors.clone().map(|(regressor, _)| &regressor.column));
        self.change[hull.clone()].fill(0.0);
        regressors.for_each(|(regressor, coefficient)| {
            regressor.column.add_to(self.change, coefficient - regressor.coefficient)
        });
        exact.propose(self.sites, hull, self.change)
    }

    /// Lets `moves` change an open block, refreshes its coefficients, and hands back its regressors. The
    /// two come in a random order, which makes the whole reversible.
    pub fn run(
        &mut self,
        block: &mut Block,
        pass: &mut Pass,
        moves: impl FnOnce(&mut Block, &mut Self, &mut Pass) -> Result<()>,
    ) -> Result<Vec<Regressor>> {
        if self.is_conjugate() {
            moves(block, self, pass)?;
            return Ok(block.close(pass.rng));
        }
        if random::coin(pass.rng) {
            self.refresh(block, pass.rng);
            moves(block, self, pass)?;
        } else {
            moves(block, self, pass)?;
            self.refresh(block, pass.rng);
        }
        Ok(block.release())
    }

    /// Proposes new coefficients, all together and one at a time, in a random order.
    fn refresh(&mut self, block: &mut Block, rng: &mut Rng) {
        let singles = block.occupied().into_iter().map(Refresh::One);
        let mut steps: Vec<_> = singles.chain([1.0, 0.3].map(Refresh::All)).collect();
        steps.shuffle(rng);
        for step in steps {
            self.decide(block, 0.0, rng, |block, rng| match step {
                Refresh::One(slot) => block.redraw(slot, rng),
                Refresh::All(share) => block.shake(share, rng),
            });
        }
    }
}

enum Refresh {
    One(usize),
    /// With this share of fresh noise.
    All(f64),
}
