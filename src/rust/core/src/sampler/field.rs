//! One pass over a field: its hyperparameters, then its atoms block by block.

use super::block::Term;
use super::column::Column;
use super::moves::Part;
use super::shared::update_shared;
use super::sites::Sites;
use super::workspace::{Pass, Phase, Workspace};
use crate::dictionary::{Jump, Mixture, Region};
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

/// The proposals in a pass for values that atoms share.
const SHARED_MOVES: usize = 2;

pub struct FieldSampler<'a> {
    field: &'a Field,
    effort: Effort,
    /// The columns of the draw's jumps, in their order.
    columns: Vec<Column>,
    workspace: Workspace<'a>,
}

impl<'a> FieldSampler<'a> {
    pub fn new(field: &'a Field, sites: &'a Sites, draw: &FieldDraw, effort: Effort) -> Self {
        let mut columns = vec![Column::default(); draw.jumps.len()];
        draw.jumps
            .iter()
            .zip(&mut columns)
            .for_each(|(jump, column)| sites.evaluate(field, &draw.mixture, &jump.atom, column));
        Self { field, effort, columns, workspace: Workspace::new(sites) }
    }

    /// Adds the field's values to the rows' linear predictor.
    pub fn add_to(&mut self, draw: &FieldDraw, eta: &mut [f64]) {
        self.workspace
            .add_to(self.columns.iter().zip(draw.jumps.iter().map(|jump| jump.coefficient)), eta);
    }

    pub fn pass(&mut self, draw: &mut FieldDraw, pass: &mut Pass) -> Result<()> {
        let Field { dictionary, levy, mass, .. } = self.field;
        draw.mass = mass.draw_given(draw.jumps.len(), pass.rng);
        dictionary.update_mixture(&mut draw.mixture, &draw.jumps, pass.rng);
        // While the chain settles, shared values stay near their neutral start, where atoms are
        // easiest to find.
        if pass.phase != Phase::Settling {
            draw.mixture.refresh_unused(&**dictionary, &draw.jumps, pass.rng);
        }
        let variances = levy.update(&mut draw.theta, &draw.jumps, pass.rng);
        let term = |((Jump { coefficient, atom }, variance), column)| Term {
            atom: Some(atom),
            coefficient,
            variance,
            column,
        };
        let mut terms: Vec<Term> =
            draw.jumps.drain(..).zip(variances).zip(self.columns.drain(..)).map(term).collect();
        self.workspace.begin(pass);
        for _ in 0..SHARED_MOVES {
            pass.progress.check()?;
            terms = update_shared(self.field, draw, terms, &mut self.workspace, pass.rng);
        }

        let regions =
            dictionary.split(&draw.mixture, draw.mass, self.effort.atoms_per_block, pass.rng);
        let mut parts: Vec<Vec<Vec<Term>>> =
            regions.iter().map(|region| vec![Vec::new(); region.labels]).collect();
        let mut count = terms.len();
        for term in terms {
            let holds =
                |region: &Region| term.atom.as_ref().is_some_and(|atom| region.contains(atom));
            let home = regions.iter().position(holds).unwrap_or(0);
            parts[home][random::index(regions[home].labels, pass.rng)].push(term);
        }

        let births = draw.mixture.flattened(FLATTENING);
        for (region, parts) in regions.iter().zip(parts) {
            for terms in parts {
                let others = count - terms.len();
                let terms = self.update_part(terms, region, others, &births, draw, pass)?;
                count = others + terms.len();
                for Term { atom, coefficient, column, .. } in terms {
                    draw.jumps.extend(atom.map(|atom| Jump { coefficient, atom }));
                    self.columns.push(column);
                }
            }
        }
        Ok(())
    }

    /// Updates the atoms of one part, while the field has `others` elsewhere.
    fn update_part(
        &mut self,
        terms: Vec<Term>,
        region: &Region,
        others: usize,
        births: &Mixture,
        draw: &FieldDraw,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        let (field, effort, atoms) = (self.field, self.effort, terms.len());
        let chances = effort.chances.unwrap_or_else(|| field.dictionary.move_chances());
        let reweight = field.levy.reweight(&draw.theta);
        self.workspace.update(terms, region.is_broad, reweight, pass, |block, judge, pass| {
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
                slots: (0..atoms).collect(),
                rng: pass.rng,
            };
            for _ in 0..(effort.moves_per_atom * (region.mass + 2.0)).ceil() as usize {
                pass.progress.check()?;
                pass.tally.record(part.advance(&chances));
            }
            Ok(())
        })
    }
}
