//! The reversible-jump moves on the atoms of one block.

use super::block::Block;
use super::factor::Worth;
use super::sites::Sites;
use super::step::Step;
use super::tally::{Move, Outcome};
use crate::dictionary::{Atom, Proposer, Region};
use crate::model::Field;
use crate::numeric::random::{self, Rng};

/// One part of a field's Poisson process, with all else held fixed.
pub struct Part<'a> {
    pub field: &'a Field,
    pub sites: &'a Sites,
    pub proposer: &'a Proposer<'a>,
    pub region: &'a Region,
    /// The Lévy measure's hyperparameters.
    pub theta: &'a [f64],
    /// The part's intensity is this multiple of π(dω), within its region.
    pub mass: f64,
    /// The most atoms that the part may hold.
    pub room: usize,
    pub block: &'a mut Block,
    /// The block's slots that hold atoms.
    pub slots: Vec<usize>,
    pub rng: &'a mut Rng,
}

impl Part<'_> {
    /// Makes one move of a random kind.
    pub fn advance(&mut self, chances: &[f64]) -> (Move, Outcome) {
        let kind = Move::ALL[random::category(chances, self.rng)];
        let outcome = match kind {
            Move::Birth => self.birth(),
            Move::Death => self.death(),
            Move::Walk => self.walk(),
            Move::Regenerate => self.regenerate(),
        };
        (kind, outcome.map_or_else(|outcome| outcome, |()| Outcome::Accepted))
    }

    /// A random atom: its place in `slots`, and itself.
    fn pick(&mut self) -> Result<(usize, Atom, f64), Outcome> {
        if self.slots.is_empty() {
            return Err(Outcome::Rejected);
        }
        let place = random::index(self.slots.len(), self.rng);
        let term = self.block.term(self.slots[place]).ok_or(Outcome::Rejected)?;
        Ok((place, term.atom.ok_or(Outcome::Rejected)?, term.variance))
    }

    /// The prior density of a proposed atom, which must lie in the part.
    fn admit(&self, atom: &Atom) -> Result<f64, Outcome> {
        let density = if self.region.contains(atom) { self.proposer.density(atom) } else { 0.0 };
        if density > 0.0 { Ok(density) } else { Err(Outcome::Rejected) }
    }

    fn assess(&mut self, slot: usize, atom: Atom, variance: f64) -> Result<Worth, Outcome> {
        let candidate = &mut self.block.candidate;
        (candidate.atom, candidate.variance) = (Some(atom), variance);
        self.sites.evaluate(&self.field.dictionary, &atom, &mut candidate.column);
        self.block.assess(slot).ok_or(Outcome::Unsound)
    }

    fn decide(&mut self, evidence: f64, ratio: f64) -> Result<(), Outcome> {
        if random::accept(evidence + ratio.ln(), self.rng) {
            Ok(())
        } else {
            Err(Outcome::Rejected)
        }
    }

    /// The prior and proposal ratio of the birth that brings the part to `count` atoms.
    fn birth_ratio(&self, atom: &Atom, density: f64, count: usize) -> f64 {
        self.mass * density / (count as f64 * self.proposer.birth_density(atom, self.region))
    }

    fn birth(&mut self) -> Result<(), Outcome> {
        if self.slots.len() >= self.room {
            return Err(Outcome::Rejected);
        }
        let atom = self.proposer.birth(self.region, self.rng);
        let density = self.admit(&atom)?;
        let variance = self.field.levy.draw_variance(self.theta, self.rng);
        let slot = self.block.vacant_slot();
        let worth = self.assess(slot, atom, variance)?;
        self.decide(worth.evidence, self.birth_ratio(&atom, density, self.slots.len() + 1))?;
        self.block.put(slot, &worth);
        self.slots.push(slot);
        Ok(())
    }

    fn death(&mut self) -> Result<(), Outcome> {
        let (place, atom, _) = self.pick()?;
        let slot = self.slots[place];
        let ratio = self.birth_ratio(&atom, self.proposer.density(&atom), self.slots.len());
        let worth = self.block.worth(slot);
        self.decide(-worth.evidence, ratio.recip())?;
        self.block.vacate(slot);
        self.slots.swap_remove(place);
        Ok(())
    }

    /// Shifts, rescales or reshapes an atom.
    fn walk(&mut self) -> Result<(), Outcome> {
        let (place, atom, variance) = self.pick()?;
        let slot = self.slots[place];
        let before = self.block.worth(slot);
        let step = Step::draw(before.z_score, self.rng);
        let next = self.proposer.perturb(&atom, step.size(), self.rng);
        let ratio = self.admit(&next)? / self.proposer.density(&atom);
        let after = self.assess(slot, next, variance)?;
        self.decide(after.evidence - before.evidence, ratio * step.hastings(after.z_score))?;
        self.block.put(slot, &after);
        Ok(())
    }

    /// Gives an atom another generator.
    fn regenerate(&mut self) -> Result<(), Outcome> {
        let (place, atom, variance) = self.pick()?;
        let slot = self.slots[place];
        let (next, hastings) = self.proposer.regenerate(&atom, self.rng);
        let ratio = self.admit(&next)? / self.proposer.density(&atom);
        let before = self.block.worth(slot);
        let after = self.assess(slot, next, variance)?;
        self.decide(after.evidence - before.evidence, ratio * hastings)?;
        self.block.put(slot, &after);
        Ok(())
    }
}
