//! What the update of any term needs: its view of the likelihood, a block, and the intercept.

use super::block::{Block, Term};
use super::column::Column;
use super::exact::Exact;
use super::judge::Judge;
use super::sites::Sites;
use super::tally::Tally;
use crate::error::Result;
use crate::likelihood::{Conditional, Quadratic};
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::{self, Buffer};
use crate::prior::Reweight;
use crate::work::Progress;

/// A shared value's move integrates out at most this many coefficients.
const MOST_COLLAPSED: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The quadratic is taken for the truth, and follows the chain: a damped Newton's method,
    /// which gets away from the start where corrected moves would stall.
    Settling,
    /// The anchors follow the running mean of the linear predictors.
    Adapting,
    /// Nothing adapts, and the chain targets the posterior.
    Sampling,
}

/// What a term's update gets from its chain, for the linear predictor that holds the term.
pub struct Pass<'a> {
    pub conditional: &'a Conditional,
    pub quadratic: &'a Quadratic,
    pub eta: &'a [f64],
    pub intercept: &'a mut f64,
    pub intercept_variance: f64,
    pub is_positive: bool,
    pub phase: Phase,
    pub tally: &'a mut Tally,
    pub progress: &'a Progress,
    pub rng: &'a mut Rng,
}

pub struct Workspace<'a> {
    pub sites: &'a Sites,
    block: Block,
    exact: Exact,
    ones: Column,
    /// One value for each site.
    scratch: Buffer,
}

impl<'a> Workspace<'a> {
    pub fn new(sites: &'a Sites) -> Self {
        let count = sites.count();
        let ones = Column { start: 0, values: Buffer::filled(count, 1.0) };
        Self {
            sites,
            block: Block::new(count),
            exact: Exact::default(),
            ones,
            scratch: Buffer::filled(count, 0.0),
        }
    }

    /// Takes up the chain's current likelihood.
    pub fn begin(&mut self, pass: &Pass) {
        self.sites.gather(pass.quadratic, &mut self.block.likelihood);
        self.exact.reset(self.sites, pass.conditional, pass.quadratic, pass.eta);
    }

    fn sum<'c>(&mut self, terms: impl Iterator<Item = (&'c Column, f64)>) {
        self.scratch.fill(0.0);
        terms.for_each(|(column, coefficient)| column.add_to(&mut self.scratch, coefficient));
    }

    /// Adds columns, times their coefficients, to the rows' linear predictor.
    pub fn add_to<'c>(&mut self, terms: impl Iterator<Item = (&'c Column, f64)>, eta: &mut [f64]) {
        self.sum(terms);
        self.sites.scatter(&self.scratch, eta);
    }

    /// Decides whether `terms` give way to `moved`, the same terms with other columns. Their
    /// coefficients are integrated out where that is exact and cheap, and else held fixed.
    pub fn try_replacing(
        &mut self,
        terms: &mut Vec<Term>,
        mut moved: Vec<Term>,
        log_ratio: f64,
        has_normal_prior: bool,
        rng: &mut Rng,
    ) -> bool {
        let is_collapsed =
            has_normal_prior && !self.exact.is_needed() && terms.len() <= MOST_COLLAPSED;
        let gain = if is_collapsed {
            self.block.absorb(terms, -1.0);
            let gain = self.block.evidence(&mut moved) - self.block.evidence(terms);
            self.block.absorb(terms, 1.0);
            gain
        } else {
            let removed = terms.iter().map(|term| (&term.column, -term.coefficient));
            self.sum(moved.iter().map(|term| (&term.column, term.coefficient)).chain(removed));
            let (Quadratic { precision, score }, change) = (&self.block.likelihood, &self.scratch);
            let quadratic = vector::dot(score, change)
                - 0.5 * vector::sum(precision, change, |p, change| p * change * change);
            quadratic + self.exact.propose(self.sites, 0..change.len(), change)
        };
        let accepted = random::accept(gain + log_ratio, rng);
        if accepted {
            self.exact.accept();
            self.block.absorb(terms, -1.0);
            self.block.absorb(&moved, 1.0);
            std::mem::swap(terms, &mut moved);
        }
        if accepted && is_collapsed {
            *terms = self
                .block
                .open(std::mem::take(terms))
                .map_or_else(|untouched| untouched, |()| self.block.close(rng));
        }
        self.block.retire(moved);
        accepted
    }

    pub fn spare_column(&mut self) -> Column {
        self.block.spare().column
    }

    /// Opens a block on `terms`, and on the intercept if asked; lets `moves` change it; refreshes
    /// its coefficients; and returns the terms.
    pub fn update(
        &mut self,
        mut terms: Vec<Term>,
        with_intercept: bool,
        reweight: Option<Reweight>,
        pass: &mut Pass,
        moves: impl FnOnce(&mut Block, &mut Judge, &mut Pass) -> Result<()>,
    ) -> Result<Vec<Term>> {
        if with_intercept {
            let (coefficient, variance) = (*pass.intercept, pass.intercept_variance);
            terms.push(Term {
                atom: None,
                coefficient,
                variance,
                column: std::mem::take(&mut self.ones),
            });
        }
        let mut judge = Judge {
            sites: self.sites,
            exact: &mut self.exact,
            reweight,
            is_positive: pass.is_positive,
            change: &mut self.scratch,
        };
        let mut terms = match self.block.open(terms) {
            Err(untouched) => untouched,
            Ok(()) => {
                moves(&mut self.block, &mut judge, pass)?;
                judge.close(&mut self.block, pass.rng)
            }
        };
        if let Some(place) = terms.iter().rposition(|term| with_intercept && term.atom.is_none()) {
            let intercept = terms.remove(place);
            (*pass.intercept, self.ones) = (intercept.coefficient, intercept.column);
        }
        Ok(terms)
    }
}
