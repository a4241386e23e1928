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

/// What a term's update gets from its chain, for the linear predictor that holds the term.
pub struct Pass<'a> {
    pub conditional: &'a Conditional,
    pub quadratic: &'a Quadratic,
    pub eta: &'a [f64],
    pub intercept: &'a mut f64,
    pub intercept_variance: f64,
    pub is_positive: bool,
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

    /// Decides, on the likelihood alone, whether to add these terms to the fit.
    pub fn try_adding<'c>(
        &mut self,
        terms: impl Iterator<Item = (&'c Column, f64)> + Clone,
        rng: &mut Rng,
    ) -> bool {
        self.sum(terms.clone());
        let Quadratic { precision, score } = &self.block.likelihood;
        let change = &self.scratch;
        let gain = vector::dot(score, change)
            - 0.5 * vector::sum(precision, change, |p, change| p * change * change);
        let accepted =
            random::accept(gain + self.exact.propose(self.sites, 0..change.len(), change), rng);
        if accepted {
            self.exact.accept();
            terms.for_each(|(column, coefficient)| {
                column.absorb(&mut self.block.likelihood, coefficient)
            });
        }
        accepted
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
