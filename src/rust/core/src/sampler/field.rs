//! One pass over a field: its hyperparameters, any process, then its atoms block by block.

use super::block::Term;
use super::column::Column;
use super::parts::{Effort, Parts};
use super::process::ProcessSampler;
use super::shared::update_shared;
use super::sites::Sites;
use super::workspace::{Pass, Phase, Workspace};
use crate::dictionary::Jump;
use crate::error::Result;
use crate::model::{Field, FieldDraw};

/// Moves on bins are cheap beside their correction, so a pass makes this many times as many.
const BINNED_EFFORT: f64 = 4.0;

pub struct FieldSampler<'a> {
    field: &'a Field,
    effort: Effort,
    /// The columns of the draw's jumps, in their order.
    columns: Vec<Column>,
    workspace: Workspace<'a>,
    /// For a smooth field over many rows, a workspace on bins of its sites.
    binned: Option<Workspace<'a>>,
    process: Option<ProcessSampler<'a>>,
}

impl<'a> FieldSampler<'a> {
    pub fn new(field: &'a Field, sites: &'a Sites, draw: &FieldDraw, mut effort: Effort) -> Self {
        if sites.bins.is_some() {
            effort.moves_per_atom *= BINNED_EFFORT;
        }
        let mut columns = vec![Column::default(); draw.jumps.len()];
        draw.jumps
            .iter()
            .zip(&mut columns)
            .for_each(|(jump, column)| sites.evaluate(field, &draw.mixture, &jump.atom, column));
        Self {
            field,
            effort,
            columns,
            workspace: Workspace::new(sites, field.defers),
            binned: sites.bins.as_deref().map(|bins| Workspace::new(bins, false)),
            process: field.process.as_ref().map(|process| {
                ProcessSampler::new(process, &sites.modes, effort.atoms_per_block as usize)
            }),
        }
    }

    /// Adds the field's values to the rows' linear predictor.
    pub fn add_to(&mut self, draw: &FieldDraw, eta: &mut [f64]) {
        let atoms = self.columns.iter().zip(draw.jumps.iter().map(|jump| jump.coefficient));
        let modes = self
            .process
            .iter()
            .flat_map(|process| process.columns(draw.process.weights.iter().copied()));
        self.workspace.add_to(atoms.chain(modes), eta);
    }

    pub fn pass(&mut self, draw: &mut FieldDraw, pass: &mut Pass) -> Result<()> {
        let Field { dictionary, levy, mass, .. } = self.field;
        draw.mass = mass.draw_given(draw.jumps.len(), pass.rng);
        dictionary.update_mixture(&mut draw.mixture, &draw.jumps, pass.rng);
        // While the chain settles, shared values stay near their neutral start, where atoms are
        // easiest to find.
        if pass.phase > Phase::Settling {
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
        let most_collapsed = (2.0 * self.effort.atoms_per_block) as usize;
        for _ in 0..dictionary.shared_moves() {
            pass.progress.check()?;
            terms = update_shared(
                self.field,
                draw,
                terms,
                most_collapsed,
                &mut self.workspace,
                pass.rng,
            );
        }
        let mut modes = match &mut self.process {
            Some(process) => process.begin(&mut draw.process, &mut self.workspace, pass)?,
            None => Vec::new(),
        };
        for Term { atom, coefficient, column, .. } in
            self.update_atoms(terms, &mut modes, draw, pass)?
        {
            draw.jumps.extend(atom.map(|atom| Jump { coefficient, atom }));
            self.columns.push(column);
        }
        if let Some(process) = &mut self.process {
            process.end(&mut draw.process, modes);
        }
        Ok(())
    }

    /// With bins, all parts are updated on those, and the result is one proposal for the true
    /// likelihood: a surrogate transition (Liu 2001, section 9.4).
    fn update_atoms(
        &mut self,
        mut terms: Vec<Term>,
        modes: &mut Vec<Term>,
        draw: &FieldDraw,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        let (parts, workspace) = (Parts::new(self.field, draw, self.effort), &mut self.workspace);
        let Some(binned) = &mut self.binned else {
            return parts.update(terms, modes, workspace, pass);
        };
        let coarse = binned.copy_terms(self.field, &draw.mixture, &terms);
        binned.begin_on_bins(workspace, &terms, &coarse);
        let (misfit, intercept) = (binned.misfit(), *pass.intercept);
        let coarse = parts.update(coarse, &mut Vec::new(), binned, pass)?;
        let moved = workspace.copy_terms(self.field, &draw.mixture, &coarse);
        binned.retire(coarse);
        // One test of many moves would stall a chain that is still travelling, so warm-up has none.
        let log_ratio =
            if pass.phase != Phase::Sampling { f64::INFINITY } else { binned.misfit() - misfit };
        if !workspace.try_changing(
            &mut terms,
            moved,
            *pass.intercept - intercept,
            log_ratio,
            pass.rng,
        ) {
            *pass.intercept = intercept;
        }
        Ok(terms)
    }
}
