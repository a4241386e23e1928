//! Splits a field's atoms into independent parts, and updates each as a block.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::block::Term;
use super::moves::Part;
use super::workspace::{Pass, Workspace};
use crate::dictionary::{Mixture, Region};
use crate::error::Result;
use crate::model::{Field, FieldDraw};
use crate::numeric::random;

/// The size of a block, and the number of moves made in it.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    pub atoms_per_block: f64,
    pub moves_per_atom: f64,
    /// Tests set this to replace the dictionary's chances of each kind of move.
    pub(super) chances: Option<[f64; 4]>,
}

impl Effort {
    pub const fn new(atoms_per_block: f64, moves_per_atom: f64) -> Self {
        Self { atoms_per_block, moves_per_atom, chances: None }
    }
}

/// Births spread this share of each set of weights evenly, so that what is out of use is still tried.
const FLATTENING: f64 = 0.3;

/// What the updates of all parts hold fixed.
pub struct Parts<'a> {
    field: &'a Field,
    draw: &'a FieldDraw,
    effort: Effort,
    births: Mixture,
}

impl<'a> Parts<'a> {
    pub fn new(field: &'a Field, draw: &'a FieldDraw, effort: Effort) -> Self {
        Self { field, draw, effort, births: draw.mixture.flattened(FLATTENING) }
    }

    /// Updates all the field's terms. The parts take turns in a random order, which makes the
    /// whole update reversible. The `modes` of a process join every block.
    pub fn update(
        &self,
        terms: Vec<Term>,
        modes: &mut Vec<Term>,
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        let FieldDraw { mixture, mass, .. } = self.draw;
        let regions =
            self.field.dictionary.split(mixture, *mass, self.effort.atoms_per_block, pass.rng);
        let mut parts: Vec<Vec<(&Region, Vec<Term>)>> =
            regions.iter().map(|region| vec![(region, Vec::new()); region.labels]).collect();
        let mut count = terms.len();
        for term in terms {
            let home = term.atom.as_ref().map_or(0, |atom| Region::home(&regions, atom));
            parts[home][random::index(regions[home].labels, pass.rng)].1.push(term);
        }
        let mut parts: Vec<_> = parts.into_iter().flatten().collect();
        parts.shuffle(pass.rng);

        let mut updated = Vec::with_capacity(count);
        for (region, terms) in parts {
            let others = count - terms.len();
            let slots = modes.len()..modes.len() + terms.len();
            modes.extend(terms);
            *modes = self.update_part(
                std::mem::take(modes),
                slots.clone(),
                region,
                others,
                workspace,
                pass,
            )?;
            let terms = modes.split_off(slots.start);
            count = others + terms.len();
            updated.extend(terms);
        }
        Ok(updated)
    }

    /// Updates one part, whose atoms are in these `slots` of the terms, while the field has `others` elsewhere.
    fn update_part(
        &self,
        terms: Vec<Term>,
        slots: Range<usize>,
        region: &Region,
        others: usize,
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        let Self { field, draw, effort, births } = self;
        let chances = effort.chances.unwrap_or_else(|| field.dictionary.move_chances());
        // Modes stand in for atoms that are still to be found, so they too earn moves.
        let stand_ins = slots.start as f64 / 8.0;
        let reweight = field.levy.reweight(&draw.theta);
        workspace.update(terms, region.is_broad, reweight, pass, |block, judge, pass| {
            let mut part = Part {
                field,
                judge,
                mixture: &draw.mixture,
                births,
                region,
                theta: &draw.theta,
                mass: draw.mass / region.labels as f64,
                room: field.most_atoms.saturating_sub(others),
                block,
                slots: slots.collect(),
                rng: pass.rng,
            };
            for _ in 0..(effort.moves_per_atom * (region.mass + 2.0 + stand_ins)).ceil() as usize {
                pass.progress.check()?;
                pass.tally.record(part.advance(&chances));
            }
            Ok(())
        })
    }
}
