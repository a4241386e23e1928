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
use crate::numeric::vector::Buffer;
use crate::prior::Reweight;
use crate::work::Progress;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// As when settling, for only the first field. Later fields then cannot take up a background.
    Founding,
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
    pub(super) block: Block,
    pub(super) exact: Exact,
    /// Whether a block's moves see only the quadratic, and are corrected together at its end.
    defers: bool,
    ones: Column,
    /// One value for each site.
    pub(super) scratch: Buffer,
}

impl<'a> Workspace<'a> {
    pub fn new(sites: &'a Sites, defers: bool) -> Self {
        let count = sites.count();
        let ones = Column { start: 0, values: Buffer::filled(count, 1.0) };
        Self {
            sites,
            block: Block::new(count),
            exact: Exact::default(),
            defers,
            ones,
            scratch: Buffer::filled(count, 0.0),
        }
    }

    /// Takes up the chain's current likelihood.
    pub fn begin(&mut self, pass: &Pass) {
        self.sites.gather(pass.quadratic, &mut self.block.likelihood);
        self.exact.reset(self.sites, pass.conditional, pass.quadratic, pass.eta);
    }

    /// Adds columns, times their coefficients, to the rows' linear predictor.
    pub fn add_to<'c>(&mut self, terms: impl Iterator<Item = (&'c Column, f64)>, eta: &mut [f64]) {
        self.sum(terms);
        self.sites.scatter(&self.scratch, eta);
    }

    /// Leaves their sum in `scratch`.
    pub(super) fn sum<'c>(&mut self, terms: impl Iterator<Item = (&'c Column, f64)>) {
        self.scratch.fill(0.0);
        terms.for_each(|(column, coefficient)| column.add_to(&mut self.scratch, coefficient));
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
        let before = (self.defers && self.exact.is_needed()).then(|| self.block.copies(&terms));
        let mut judge = Judge {
            sites: self.sites,
            exact: Some(&mut self.exact).filter(|exact| exact.is_needed() && before.is_none()),
            reweight,
            is_positive: pass.is_positive,
            change: &mut self.scratch,
        };
        let mut terms = match self.block.open(terms) {
            Err(untouched) => untouched,
            Ok(()) => judge.run(&mut self.block, pass, moves)?,
        };
        drop(judge);
        if let Some(before) = before {
            terms = self.correct(before, terms, pass);
        }
        if let Some(place) = terms.iter().rposition(|term| with_intercept && term.atom.is_none()) {
            let intercept = terms.remove(place);
            (*pass.intercept, self.ones) = (intercept.coefficient, intercept.column);
        }
        Ok(terms)
    }

    /// Keeps `after`, which reversible moves reached on the quadratic, if the true likelihood agrees.
    /// One test of many moves would stall a chain that is still travelling, so warm-up has none.
    fn correct(
        &mut self,
        mut before: Vec<Term>,
        mut after: Vec<Term>,
        pass: &mut Pass,
    ) -> Vec<Term> {
        let sites = self.change(&before, &after, 0.0);
        let excess = self.exact.propose(self.sites, sites, &self.scratch);
        if pass.phase != Phase::Sampling || random::accept(excess, pass.rng) {
            self.exact.accept();
        } else {
            self.block.absorb(&after, -1.0);
            self.block.absorb(&before, 1.0);
            std::mem::swap(&mut before, &mut after);
        }
        self.block.retire(before);
        after
    }
}
