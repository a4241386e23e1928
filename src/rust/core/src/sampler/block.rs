//! A set of terms whose coefficients are integrated out, against the partial residual.

use super::column::Column;
use super::factor::{Factor, Products, Worth};
use crate::dictionary::Atom;
use crate::likelihood::Quadratic;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::{Buffer, add_scaled, dispatch, dot};

/// A column with a normal coefficient: an atom, or a fixed column such as the intercept's.
#[derive(Debug, Clone, Default)]
pub struct Term {
    pub atom: Option<Atom>,
    pub coefficient: f64,
    pub variance: f64,
    pub column: Column,
}

/// Its buffers serve one block after another.
#[derive(Default)]
pub struct Block {
    /// The likelihood at the sites. While the block is open it is centred on the fit without it.
    pub likelihood: Quadratic,
    /// The term being assessed.
    pub candidate: Term,
    slots: Vec<Option<Term>>,
    factor: Factor,
    products: Products,
    /// The whitened direction of the slot last weighed.
    own: Buffer,
    coefficients: Buffer,
    /// What [`Self::undo`] restores: the factor, and the former term of one slot.
    saved: Factor,
    displaced: Option<(usize, Option<Term>)>,
    weighted: Column,
    /// Retired terms, whose columns are reused so that a move does not allocate.
    spare: Vec<Term>,
}

impl Block {
    pub fn new(sites: usize) -> Self {
        Self { likelihood: Quadratic::zeros(sites), ..Self::default() }
    }

    /// Takes in `terms`, in slots 0, 1 and so on. It hands them back if they are too nearly
    /// collinear to factor.
    pub fn open(&mut self, terms: Vec<Term>) -> Result<(), Vec<Term>> {
        self.absorb(&terms, -1.0);
        if self.fill(terms).is_nan() {
            return Err(self.release());
        }
        self.coefficients.zero(self.slots.len());
        for (coefficient, term) in self.coefficients.iter_mut().zip(&self.slots) {
            *coefficient = term.as_ref().map_or(0.0, |term| term.coefficient);
        }
        self.factor.set_coefficients(&self.coefficients);
        Ok(())
    }

    /// Adds terms to the fit on which the likelihood is centred, or with a `sign` of -1 removes them.
    pub fn absorb(&mut self, terms: &[Term], sign: f64) {
        terms
            .iter()
            .for_each(|term| term.column.absorb(&mut self.likelihood, sign * term.coefficient));
    }

    /// Factors `terms` one by one. Returns their log marginal likelihood, or NaN if unsound.
    fn fill(&mut self, terms: impl IntoIterator<Item = Term>) -> f64 {
        self.factor.clear();
        self.slots.clear();
        let mut evidence = 0.0;
        for mut term in terms {
            let slot = self.vacant_slot();
            std::mem::swap(&mut self.candidate, &mut term);
            let worth = self.assess(slot);
            std::mem::swap(&mut self.candidate, &mut term);
            self.slots[slot] = Some(term);
            worth.iter().for_each(|worth| self.factor.insert(slot, worth, &self.products));
            evidence += worth.map_or(f64::NAN, |worth| worth.evidence);
        }
        evidence
    }

    /// The log marginal likelihood of terms that the likelihood does not hold, or NaN if unsound.
    pub fn evidence(&mut self, terms: &mut Vec<Term>) -> f64 {
        let evidence = self.fill(terms.drain(..));
        terms.extend(self.slots.drain(..).flatten());
        evidence
    }

    /// A retired term, whose column can be filled without allocating.
    pub fn spare(&mut self) -> Term {
        self.spare.pop().unwrap_or_default()
    }

    pub fn copies(&mut self, terms: &[Term]) -> Vec<Term> {
        let copy = |term: &Term| {
            let mut column = self.spare().column;
            column.start = term.column.start;
            column.values.assign(&term.column.values);
            Term { atom: term.atom.clone(), column, ..*term }
        };
        terms.iter().map(copy).collect()
    }

    pub fn retire(&mut self, terms: Vec<Term>) {
        self.spare.extend(terms);
    }

    /// Draws the coefficients from their Gaussian posterior, and hands the terms back.
    pub fn close(&mut self, rng: &mut Rng) -> Vec<Term> {
        self.shake(1.0, rng);
        let _ = self.solve();
        self.settle();
        self.release()
    }

    /// Hands the terms back, with their coefficients as last settled.
    pub fn release(&mut self) -> Vec<Term> {
        let terms: Vec<Term> = self.slots.drain(..).flatten().collect();
        self.absorb(&terms, 1.0);
        terms
    }

    pub fn term(&self, slot: usize) -> Option<&Term> {
        self.slots[slot].as_ref()
    }

    pub fn vacant_slot(&mut self) -> usize {
        self.slots.iter().position(Option::is_none).unwrap_or_else(|| {
            let first = self.slots.len();
            self.factor.grow();
            self.slots.resize(self.factor.size(), None);
            first
        })
    }

    /// What the term in `slot` adds to the others.
    pub fn worth(&mut self, slot: usize) -> Worth {
        let variance = self.term(slot).map_or(f64::NAN, |term| term.variance);
        dispatch(
            #[inline(always)]
            || self.factor.worth(slot, variance, &mut self.own),
        )
    }

    /// What the candidate would add in `slot`, or `None` if that is numerically unsound. If the
    /// slot is taken, [`Self::worth`] must have weighed it last.
    pub fn assess(&mut self, slot: usize) -> Option<Worth> {
        let Self { likelihood, candidate, slots, factor, products, own, weighted, .. } = self;
        let column = &candidate.column;
        weighted.start = column.start;
        weighted.values.resize(column.values.len(), 0.0);
        dispatch(
            #[inline(always)]
            || {
                let precisions = &likelihood.precision[column.range()];
                for ((out, value), precision) in
                    weighted.values.iter_mut().zip(column.values.iter()).zip(precisions)
                {
                    *out = value * precision;
                }
                products.norm = dot(&weighted.values, &column.values);
                products.score = dot(&column.values, &likelihood.score[column.range()]);
                products.overlaps.resize(slots.len(), 0.0);
                for (other, term) in slots.iter().enumerate() {
                    let term = term.as_ref().filter(|_| other != slot);
                    products.overlaps[other] = match term {
                        Some(term) => weighted.overlap(&term.column),
                        None => 0.0,
                    };
                }
                factor.assess(products, candidate.variance, slots[slot].is_some().then_some(own))
            },
        )
    }

    /// Puts the candidate, just assessed, in `slot`.
    pub fn put(&mut self, slot: usize, worth: &Worth, rng: &mut Rng) {
        if self.slots[slot].is_none() {
            self.factor.deviates[slot] = random::normal(rng);
        }
        self.vacate(slot);
        self.factor.insert(slot, worth, &self.products);
        let spare = self.spare();
        self.slots[slot] = Some(std::mem::replace(&mut self.candidate, spare));
    }

    pub fn vacate(&mut self, slot: usize) {
        self.products.overlaps.resize(self.slots.len(), 0.0);
        dispatch(
            #[inline(always)]
            || self.factor.remove(slot, &mut self.products.overlaps),
        );
        let former = self.displaced.replace((slot, self.slots[slot].take()));
        self.spare.extend(former.and_then(|(_, term)| term));
    }

    /// Mixes fresh noise into all deviates, keeping their law. A `share` of one redraws them.
    pub fn shake(&mut self, share: f64, rng: &mut Rng) {
        let kept = (1.0 - share * share).sqrt();
        self.factor
            .deviates
            .iter_mut()
            .for_each(|deviate| *deviate = kept * *deviate + share * random::normal(rng));
    }

    /// Redraws one coefficient from its marginal posterior.
    pub fn redraw(&mut self, slot: usize, rng: &mut Rng) {
        self.worth(slot);
        let norm = dot(&self.own, &self.own).sqrt();
        let change = random::normal(rng) - dot(&self.own, &self.factor.deviates) / norm;
        add_scaled(&mut self.factor.deviates, change / norm, &self.own);
    }

    /// Each term with the coefficient that the factor now gives it. A term's own `coefficient`
    /// is the one last settled, and zero for a term put in since.
    pub fn solve(&mut self) -> impl Iterator<Item = (&Term, f64)> + Clone {
        dispatch(
            #[inline(always)]
            || self.factor.get_coefficients(&mut self.coefficients),
        );
        self.solved()
    }

    /// The result of the last [`Self::solve`].
    pub fn solved(&self) -> impl Iterator<Item = (&Term, f64)> + Clone {
        let pairs = self.slots.iter().zip(self.coefficients.iter());
        pairs.filter_map(|(term, &coefficient)| Some((term.as_ref()?, coefficient)))
    }

    /// Gives the terms the coefficients last solved for.
    pub fn settle(&mut self) {
        for (term, &coefficient) in self.slots.iter_mut().zip(self.coefficients.iter()) {
            term.iter_mut().for_each(|term| term.coefficient = coefficient);
        }
    }

    /// Marks the state to which [`Self::undo`] returns. At most one slot may change in between.
    pub fn mark(&mut self) {
        self.saved.copy_from(&self.factor);
        self.spare.extend(self.displaced.take().and_then(|(_, term)| term));
    }

    /// The term taken out since the mark.
    pub fn displaced(&self) -> Option<&Term> {
        self.displaced.as_ref()?.1.as_ref()
    }

    pub fn undo(&mut self) {
        std::mem::swap(&mut self.factor, &mut self.saved);
        if let Some((slot, term)) = self.displaced.take() {
            self.spare.extend(std::mem::replace(&mut self.slots[slot], term));
        }
    }

    pub fn occupied(&self) -> Vec<usize> {
        (0..self.slots.len()).filter(|&slot| self.slots[slot].is_some()).collect()
    }
}
