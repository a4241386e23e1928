//! Updates a field: its hyperparameters, and its atoms block by block.

use super::block::Regressor;
use super::column::Column;
use super::partition::{Effort, Partition};
use super::pass::{Pass, Phase};
use super::shared::update_shared;
use super::sites::Sites;
use super::workspace::Workspace;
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
    /// For a smooth field over many rows, a workspace on bins of its sites.
    binned: Option<Workspace<'a>>,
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
            binned: sites.bins.as_deref().map(|bins| Workspace::new(bins, false)),
        }
    }

    /// Each atom's column and coefficient.
    pub fn columns(&self, draw: &FieldDraw) -> impl Iterator<Item = (&Column, f64)> {
        self.columns.iter().zip(draw.jumps.iter().map(|jump| jump.coefficient))
    }

    /// Whether the coefficients of this many atoms are normal, and few enough to integrate out together.
    pub fn is_collapsible(&self, draw: &FieldDraw, atoms: usize) -> bool {
        self.field.levy.reweight(&draw.theta).is_none()
            && atoms as f64 <= self.effort.atoms_per_block
    }

    /// Updates what the likelihood does not see, and takes the atoms out of the draw.
    pub fn update_hyperparameters(
        &mut self,
        draw: &mut FieldDraw,
        pass: &mut Pass,
    ) -> Vec<Regressor> {
        let Field { dictionary, levy, mass, .. } = self.field;
        draw.mass = mass.draw_given(draw.jumps.len(), pass.rng);
        dictionary.update_mixture(&mut draw.mixture, &draw.jumps, pass.rng);
        // While the chain settles, shared values stay near their neutral start, where atoms are
        // easiest to find.
        if pass.phase > Phase::Settling {
            draw.mixture.refresh_unused(&**dictionary, &draw.jumps, pass.rng);
        }
        let variances = levy.update(&mut draw.theta, &draw.jumps, pass.rng);
        let regressor = |((Jump { coefficient, atom }, variance), column)| Regressor {
            atom: Some(atom),
            coefficient,
            variance,
            column,
        };
        draw.jumps.drain(..).zip(variances).zip(self.columns.drain(..)).map(regressor).collect()
    }

    /// Moves the values that atoms share.
    pub fn update_shared(
        &self,
        mut regressors: Vec<Regressor>,
        draw: &mut FieldDraw,
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) -> Result<Vec<Regressor>> {
        let most_collapsed = (2.0 * self.effort.atoms_per_block) as usize;
        for _ in 0..self.field.dictionary.shared_moves() {
            pass.progress.check()?;
            regressors =
                update_shared(self.field, draw, regressors, most_collapsed, workspace, pass.rng);
        }
        Ok(regressors)
    }

    /// Moves the atoms, and puts them back in the draw. The `modes` join their blocks.
    pub fn update_atoms(
        &mut self,
        atoms: Vec<Regressor>,
        modes: &mut Vec<Regressor>,
        draw: &mut FieldDraw,
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) -> Result<()> {
        let moved = self.move_atoms(atoms, modes, draw, workspace, pass)?;
        for Regressor { atom, coefficient, column, .. } in moved {
            draw.jumps.extend(atom.map(|atom| Jump { coefficient, atom }));
            self.columns.push(column);
        }
        Ok(())
    }

    /// With bins, all subsets are updated on those, and the result is one proposal for the true
    /// likelihood: a surrogate transition (Liu 2001, section 9.4).
    fn move_atoms(
        &mut self,
        mut regressors: Vec<Regressor>,
        modes: &mut Vec<Regressor>,
        draw: &FieldDraw,
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) -> Result<Vec<Regressor>> {
        let partition = Partition::new(self.field, draw, self.effort);
        let Some(binned) = &mut self.binned else {
            return partition.update(regressors, modes, workspace, pass);
        };
        let coarse = binned.copy_regressors(self.field, &draw.mixture, &regressors);
        binned.begin_on_bins(workspace, &regressors, &coarse);
        let (misfit, intercept) = (binned.misfit(), *pass.intercept);
        let coarse = partition.update(coarse, &mut Vec::new(), binned, pass)?;
        let moved = workspace.copy_regressors(self.field, &draw.mixture, &coarse);
        binned.retire(coarse);
        // One test of many moves would stall a chain that is still travelling, so warm-up has none.
        let log_ratio =
            if pass.phase != Phase::Sampling { f64::INFINITY } else { binned.misfit() - misfit };
        if !workspace.try_changing(
            &mut regressors,
            moved,
            *pass.intercept - intercept,
            log_ratio,
            pass.rng,
        ) {
            *pass.intercept = intercept;
        }
        Ok(regressors)
    }
}
