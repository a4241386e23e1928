//! The reversible-jump moves on the atoms of one block.

use super::acceptance::Acceptance;
use super::block::Block;
use super::factor::Gain;
use super::step::Step;
use super::tally::{Move, Outcome};
use crate::dictionary::{Atom, Mixture, Region};
use crate::model::Field;
use crate::numeric::random::{self, Rng};

/// One subset of a field's Poisson process, with all else held fixed.
pub struct Subset<'a, 'b> {
    pub field: &'a Field,
    pub acceptance: &'a mut Acceptance<'b>,
    pub mixture: &'a Mixture,
    /// The mixture from which new atoms and subsets are proposed.
    pub births: &'a Mixture,
    pub region: &'a Region,
    /// Which of the region's atoms belong to the subset.
    pub scope: &'a dyn Fn(&Atom) -> bool,
    /// The Lévy measure's hyperparameters.
    pub theta: &'a [f64],
    /// The subset's intensity is this multiple of π(dω), within its region.
    pub mass: f64,
    /// The most atoms that the subset may hold.
    pub room: usize,
    pub block: &'a mut Block,
    /// The block's slots that hold atoms.
    pub slots: Vec<usize>,
    pub rng: &'a mut Rng,
}

impl Subset<'_, '_> {
    /// Makes one move of a random kind.
    pub fn advance(&mut self, chances: &[f64]) -> (Move, Outcome) {
        let kind = Move::ALL[random::category(chances, self.rng)];
        let outcome = match kind {
            Move::Birth => self.birth(),
            Move::Death => self.death(),
            Move::Walk => self.walk(),
            _ => self.regenerate(),
        };
        (kind, outcome.map_or_else(|outcome| outcome, |()| Outcome::Accepted))
    }

    /// A random atom: its place in `slots`, itself, and its variance at unit size.
    fn pick(&mut self) -> Result<(usize, Atom, f64), Outcome> {
        if self.slots.is_empty() {
            return Err(Outcome::Rejected);
        }
        let place = random::index(self.slots.len(), self.rng);
        let regressor = self.block.regressor(self.slots[place]).ok_or(Outcome::Rejected)?;
        let atom = regressor.atom.clone().ok_or(Outcome::Rejected)?;
        let variance = regressor.variance / self.field.levy.size(&atom).powi(2);
        Ok((place, atom, variance))
    }

    fn prior(&self, atom: &Atom) -> f64 {
        self.field.dictionary.density(self.mixture, &Region::WHOLE, atom)
    }

    /// The prior density of a proposed atom, which must lie in the subset.
    fn admit(&self, atom: &Atom) -> Result<f64, Outcome> {
        let is_inside = self.region.contains(atom) && (self.scope)(atom);
        let density = if is_inside { self.prior(atom) } else { 0.0 };
        if density > 0.0 { Ok(density) } else { Err(Outcome::Rejected) }
    }

    fn assess(&mut self, slot: usize, atom: Atom, variance: f64) -> Result<Gain, Outcome> {
        let candidate = &mut self.block.candidate;
        candidate.variance = variance * self.field.levy.size(&atom).powi(2);
        self.acceptance.sites.evaluate(self.field, self.mixture, &atom, &mut candidate.column);
        (candidate.atom, candidate.coefficient) = (Some(atom), 0.0);
        self.block.assess(slot).filter(|gain| self.block.is_distinct(gain)).ok_or(Outcome::Unsound)
    }

    /// Decides whether to fill `slot` with the candidate of this gain, or with nothing.
    fn decide(
        &mut self,
        slot: usize,
        after: Option<Gain>,
        evidence: f64,
        ratio: f64,
    ) -> Result<(), Outcome> {
        let accepted =
            self.acceptance.decide(self.block, evidence + ratio.ln(), self.rng, |block, rng| {
                match after {
                    Some(gain) => block.put(slot, &gain, rng),
                    None => block.vacate(slot),
                }
            });
        if accepted { Ok(()) } else { Err(Outcome::Rejected) }
    }

    /// The subset's atoms, but for any in the slot `except`.
    fn atoms(&self, except: Option<usize>) -> impl Iterator<Item = &Atom> {
        let slots = self.slots.iter().filter(move |&&slot| Some(slot) != except);
        slots.filter_map(|&slot| self.block.regressor(slot)?.atom.as_ref())
    }

    /// The prior and proposal ratio of the birth of an atom, beside all that are not in its `slot`.
    fn birth_ratio(&self, atom: &Atom, density: f64, slot: Option<usize>) -> f64 {
        let dictionary = &self.field.dictionary;
        let others = (self.slots.len() - slot.iter().count()) as f64;
        let mut proposal = dictionary.density(self.births, self.region, atom);
        if others > 0.0 && dictionary.copy_share() > 0.0 {
            let from = |parent| dictionary.copy_density(self.births, parent, atom);
            let copy = self.atoms(slot).map(from).sum::<f64>() / others;
            proposal += dictionary.copy_share() * (copy - proposal);
        }
        self.mass * density / ((others + 1.0) * proposal)
    }

    fn birth(&mut self) -> Result<(), Outcome> {
        if self.slots.len() >= self.room {
            return Err(Outcome::Rejected);
        }
        let dictionary = &self.field.dictionary;
        let atom = if !self.slots.is_empty() && random::uniform(self.rng) < dictionary.copy_share()
        {
            let (_, parent, _) = self.pick()?;
            dictionary.draw_copy(self.births, &parent, self.rng).ok_or(Outcome::Rejected)?
        } else {
            dictionary.draw(self.births, self.region, self.rng)
        };
        let density = self.admit(&atom)?;
        let variance = self.field.levy.draw_variance(self.theta, self.rng);
        let slot = self.block.vacant_slot();
        let ratio = self.birth_ratio(&atom, density, None);
        let gain = self.assess(slot, atom, variance)?;
        self.decide(slot, Some(gain), gain.evidence, ratio)?;
        self.slots.push(slot);
        Ok(())
    }

    fn death(&mut self) -> Result<(), Outcome> {
        let (place, atom, _) = self.pick()?;
        let slot = self.slots[place];
        let ratio = self.birth_ratio(&atom, self.prior(&atom), Some(slot));
        let gain = self.block.gain(slot);
        self.decide(slot, None, -gain.evidence, ratio.recip())?;
        self.slots.swap_remove(place);
        Ok(())
    }

    /// Shifts, rescales or reshapes an atom.
    fn walk(&mut self) -> Result<(), Outcome> {
        let (place, atom, variance) = self.pick()?;
        let slot = self.slots[place];
        let before = self.block.gain(slot);
        let step = Step::draw(before.z_score, self.rng);
        let next = self.field.dictionary.perturb(&atom, step.size(), self.rng);
        let ratio = self.admit(&next)? / self.prior(&atom);
        let after = self.assess(slot, next, variance)?;
        self.decide(
            slot,
            Some(after),
            after.evidence - before.evidence,
            ratio * step.hastings(after.z_score),
        )
    }

    /// Gives an atom another generator, or other factors.
    fn regenerate(&mut self) -> Result<(), Outcome> {
        let (place, atom, variance) = self.pick()?;
        let slot = self.slots[place];
        let (next, hastings) = self.field.dictionary.regenerate(self.births, &atom, self.rng);
        if hastings == 0.0 {
            return Err(Outcome::Rejected);
        }
        let ratio = self.admit(&next)? / self.prior(&atom);
        let before = self.block.gain(slot);
        let after = self.assess(slot, next, variance)?;
        self.decide(slot, Some(after), after.evidence - before.evidence, ratio * hastings)
    }
}
