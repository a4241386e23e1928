//! One pass over a field: its hyperparameters, then its atoms block by block.

use super::block::Term;
use super::column::Column;
use super::moves::Part;
use super::sites::Sites;
use super::workspace::{Pass, Workspace};
use crate::dictionary::{Jump, Proposer, Region};
use crate::error::Result;
use crate::model::{Field, FieldDraw};
use crate::numeric::random::{self, Rng};

/// The size of a block, and the number of moves made in it.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    pub atoms_per_block: f64,
    pub moves_per_atom: f64,
    /// The chance of each kind of move. Birth and death must be equally likely.
    pub(super) chances: [f64; 4],
}

impl Effort {
    pub const fn new(atoms_per_block: f64, moves_per_atom: f64) -> Self {
        Self { atoms_per_block, moves_per_atom, chances: [0.14, 0.14, 0.58, 0.14] }
    }
}

pub struct FieldSampler<'a> {
    field: &'a Field,
    effort: Effort,
    /// The columns of the draw's jumps, in their order.
    columns: Vec<Column>,
    workspace: Workspace<'a>,
}

fn columns_of(field: &Field, sites: &Sites, jumps: &[Jump]) -> Vec<Column> {
    let mut columns = vec![Column::default(); jumps.len()];
    jumps
        .iter()
        .zip(&mut columns)
        .for_each(|(jump, column)| sites.evaluate(&field.dictionary, &jump.atom, column));
    columns
}

impl<'a> FieldSampler<'a> {
    pub fn new(field: &'a Field, sites: &'a Sites, draw: &FieldDraw, effort: Effort) -> Self {
        Self {
            field,
            effort,
            columns: columns_of(field, sites, &draw.jumps),
            workspace: Workspace::new(sites),
        }
    }

    /// Adds the field's values to the rows' linear predictor.
    pub fn add_to(&mut self, draw: &FieldDraw, eta: &mut [f64]) {
        self.workspace
            .add_to(self.columns.iter().zip(draw.jumps.iter().map(|jump| jump.coefficient)), eta);
    }

    /// Moves the indices that atoms share, with the coefficients held fixed.
    fn update_shared(&mut self, draw: &mut FieldDraw, rng: &mut Rng) {
        let FieldDraw { mixture, jumps, .. } = draw;
        self.field.dictionary.walk_shared(mixture, rng, |generator, value, rng| {
            let mut moved = jumps.clone();
            moved
                .iter_mut()
                .filter(|jump| jump.atom.generator == generator)
                .for_each(|jump| jump.atom.shape[0] = value);
            let columns = columns_of(self.field, self.workspace.sites, &moved);
            let coefficients = jumps.iter().map(|jump| jump.coefficient);
            let removed =
                self.columns.iter().zip(coefficients.clone().map(|coefficient| -coefficient));
            let accepted =
                self.workspace.try_adding(columns.iter().zip(coefficients).chain(removed), rng);
            if accepted {
                (*jumps, self.columns) = (moved, columns);
            }
            accepted
        });
    }

    pub fn pass(&mut self, draw: &mut FieldDraw, pass: &mut Pass) -> Result<()> {
        let Field { dictionary, levy, mass, .. } = self.field;
        draw.mass = mass.draw_given(draw.jumps.len(), pass.rng);
        dictionary.update_mixture(&mut draw.mixture, &draw.jumps, pass.rng);
        let variances = levy.update(&mut draw.theta, &draw.jumps, pass.rng);
        self.workspace.begin(pass);
        (0..3).for_each(|_| self.update_shared(draw, pass.rng));

        let regions =
            dictionary.split(&draw.mixture, draw.mass, self.effort.atoms_per_block, pass.rng);
        let mut parts: Vec<Vec<Vec<Term>>> =
            regions.iter().map(|region| vec![Vec::new(); region.labels]).collect();
        let mut count = draw.jumps.len();
        for ((jump, variance), column) in
            draw.jumps.drain(..).zip(variances).zip(self.columns.drain(..))
        {
            let home = regions.iter().position(|region| region.contains(&jump.atom)).unwrap_or(0);
            let term =
                Term { atom: Some(jump.atom), coefficient: jump.coefficient, variance, column };
            parts[home][random::index(regions[home].labels, pass.rng)].push(term);
        }

        let mut jumps = Vec::new();
        let proposer = Proposer::new(dictionary, &draw.mixture);
        for (region, parts) in regions.iter().zip(parts) {
            for terms in parts {
                let others = count - terms.len();
                let terms = self.update_part(terms, region, others, &proposer, draw, pass)?;
                count = others + terms.len();
                for Term { atom, coefficient, column, .. } in terms {
                    jumps.extend(atom.map(|atom| Jump { coefficient, atom }));
                    self.columns.push(column);
                }
            }
        }
        draw.jumps = jumps;
        Ok(())
    }

    /// Updates the atoms of one part, while the field has `others` elsewhere.
    fn update_part(
        &mut self,
        terms: Vec<Term>,
        region: &Region,
        others: usize,
        proposer: &Proposer,
        draw: &FieldDraw,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        let (field, effort, atoms) = (self.field, self.effort, terms.len());
        let reweight = field.levy.reweight(&draw.theta);
        self.workspace.update(terms, region.is_broad, reweight, pass, |block, judge, pass| {
            let mut part = Part {
                field,
                judge,
                proposer,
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
                pass.tally.record(part.advance(&effort.chances));
            }
            Ok(())
        })
    }
}
