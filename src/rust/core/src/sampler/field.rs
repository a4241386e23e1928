//! One pass over a field: its hyperparameters, then its atoms block by block.

use super::block::{Block, Term};
use super::column::Column;
use super::moves::Part;
use super::sites::Sites;
use super::tally::Tally;
use crate::dictionary::{Jump, Proposer, Region};
use crate::error::Result;
use crate::likelihood::Quadratic;
use crate::model::{Field, FieldDraw};
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::Buffer;
use crate::work::Progress;

/// What a pass needs from its chain.
pub struct Pass<'a> {
    pub likelihood: &'a Quadratic,
    pub intercept: &'a mut f64,
    pub intercept_variance: f64,
    pub tally: &'a mut Tally,
    pub progress: &'a Progress,
    pub rng: &'a mut Rng,
}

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
    sites: &'a Sites,
    effort: Effort,
    /// The columns of the draw's jumps, in their order.
    columns: Vec<Column>,
    ones: Column,
    block: Block,
    sum: Vec<f64>,
}

impl<'a> FieldSampler<'a> {
    pub fn new(field: &'a Field, sites: &'a Sites, draw: &FieldDraw, effort: Effort) -> Self {
        let mut columns = vec![Column::default(); draw.jumps.len()];
        for (jump, column) in draw.jumps.iter().zip(&mut columns) {
            sites.evaluate(&field.dictionary, &jump.atom, column);
        }
        let count = sites.count();
        let ones = Column { start: 0, values: Buffer::filled(count, 1.0) };
        Self {
            field,
            sites,
            effort,
            columns,
            ones,
            block: Block::new(count),
            sum: vec![0.0; count],
        }
    }

    /// Adds the field's values to the rows' linear predictor.
    pub fn add_to(&mut self, draw: &FieldDraw, eta: &mut [f64]) {
        self.sum.fill(0.0);
        for (jump, column) in draw.jumps.iter().zip(&self.columns) {
            column.add_to(&mut self.sum, jump.coefficient);
        }
        self.sites.scatter(&self.sum, eta);
    }

    pub fn pass(&mut self, draw: &mut FieldDraw, pass: &mut Pass) -> Result<()> {
        let Field { dictionary, levy, mass, .. } = self.field;
        draw.mass = mass.draw_given(draw.jumps.len(), pass.rng);
        dictionary.update_mixture(&mut draw.mixture, &draw.jumps, pass.rng);
        let variances = levy.update(&mut draw.theta, &draw.jumps, pass.rng);
        self.sites.gather(pass.likelihood, &mut self.block.likelihood);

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
        mut terms: Vec<Term>,
        region: &Region,
        others: usize,
        proposer: &Proposer,
        draw: &FieldDraw,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        let atoms = terms.len();
        if region.is_broad {
            let (coefficient, variance) = (*pass.intercept, pass.intercept_variance);
            terms.push(Term {
                atom: None,
                coefficient,
                variance,
                column: std::mem::take(&mut self.ones),
            });
        }
        let mut terms = match self.block.open(terms) {
            Err(untouched) => untouched,
            Ok(()) => {
                let mut part = Part {
                    field: self.field,
                    sites: self.sites,
                    proposer,
                    region,
                    theta: &draw.theta,
                    mass: draw.mass / region.labels as f64,
                    room: self.field.most_atoms.saturating_sub(others),
                    block: &mut self.block,
                    slots: (0..atoms).collect(),
                    rng: pass.rng,
                };
                for _ in 0..(self.effort.moves_per_atom * (region.mass + 2.0)).ceil() as usize {
                    pass.progress.check()?;
                    pass.tally.record(part.advance(&self.effort.chances));
                }
                self.block.close(pass.rng)
            }
        };
        if let Some(place) = terms.iter().position(|term| term.atom.is_none()) {
            let intercept = terms.swap_remove(place);
            (*pass.intercept, self.ones) = (intercept.coefficient, intercept.column);
        }
        Ok(terms)
    }
}
