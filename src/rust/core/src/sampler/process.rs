//! Updates a field's Gaussian process: its presence, its size and tilt, and the weights of its modes.

use super::block::Term;
use super::column::Column;
use super::workspace::{Pass, Phase, Workspace};
use crate::error::Result;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector::dot;
use crate::process::{Process, ProcessDraw, STEEPEST, deviations};

/// A mode is strong if the data's precision of its weight is this many times the prior's.
const STRONG: f64 = 3.0;
/// The modes are nearly orthogonal, so small blocks lose nothing.
const BLOCK: usize = 8;
const WALKS: usize = 4;
/// Only a faint process can be born whole, so births draw its size from this lowest share of the prior.
const FAINT: f64 = 0.5;

pub struct ProcessSampler<'a> {
    process: &'a Process,
    /// The modes, strongest first. Their coefficients and variances are set for each pass.
    modes: Vec<Term>,
    /// Each mode's mean square over the sites.
    squares: Vec<f64>,
    /// The most modes that join the blocks of atoms.
    most_lent: usize,
}

impl<'a> ProcessSampler<'a> {
    pub fn new(process: &'a Process, columns: &[Column], most_lent: usize) -> Self {
        let term = |column: &Column| Term { column: column.clone(), ..Term::default() };
        let square = |Column { values, .. }: &Column| dot(values, values) / values.len() as f64;
        let (modes, squares) = columns.iter().map(|it| (term(it), square(it))).unzip();
        Self { process, modes, squares, most_lent }
    }

    /// The modes' columns with these weights, but for any of zero.
    pub fn columns(
        &self,
        weights: impl Iterator<Item = f64>,
    ) -> impl Iterator<Item = (&Column, f64)> {
        self.modes.iter().map(|mode| &mode.column).zip(weights).filter(|&(_, weight)| weight != 0.0)
    }

    /// Updates all but the strong modes. Those compete with atoms, so it lends them out to their blocks.
    pub fn begin(
        &mut self,
        draw: &mut ProcessDraw,
        workspace: &mut Workspace,
        pass: &mut Pass,
    ) -> Result<Vec<Term>> {
        if pass.phase > Phase::Settling {
            self.switch(draw, workspace, pass.rng);
        }
        if !draw.is_present() {
            return Ok(Vec::new());
        }
        let total: f64 = workspace.block.likelihood.precision.iter().sum();
        let precisions: Vec<f64> = self.squares.iter().map(|square| total * square).collect();
        // A new chain's weights are zero, which would draw its size down.
        if draw.weights[0] != 0.0 {
            (0..WALKS).for_each(|_| self.walk(draw, &precisions, workspace, pass.rng));
        }
        for ((mode, &weight), sd) in
            self.modes.iter_mut().zip(&draw.weights).zip(deviations(draw.size, draw.tilt))
        {
            (mode.coefficient, mode.variance) = (weight, sd * sd);
        }
        let leading = self.modes.iter().zip(&precisions).take(self.most_lent);
        let strong =
            leading.take_while(|(mode, precision)| mode.variance * **precision > STRONG).count();
        let mut weak = self.modes.split_off(strong).into_iter();
        let strong = std::mem::take(&mut self.modes);
        while weak.len() > 0 {
            let block = weak.by_ref().take(BLOCK).collect();
            self.modes.extend(workspace.update(block, false, None, pass, |_, _, _| Ok(()))?);
        }
        Ok(strong)
    }

    /// Takes the strong modes back.
    pub fn end(&mut self, draw: &mut ProcessDraw, strong: Vec<Term>) {
        self.modes.splice(..0, strong);
        if draw.is_present() {
            draw.weights = self.modes.iter().map(|mode| mode.coefficient).collect();
        }
    }

    /// The birth or the death of the whole process.
    fn switch(&self, draw: &mut ProcessDraw, workspace: &mut Workspace, rng: &mut Rng) {
        let Process { size, chance, .. } = self.process;
        let log_odds = (FAINT * chance / (1.0 - chance)).ln();
        if !draw.is_present() {
            let born = self.process.draw_at(size.quantile(FAINT * random::uniform(rng)), rng);
            self.propose(draw, born, log_odds, workspace, rng);
        } else if size.share(draw.size) < FAINT {
            self.propose(draw, self.process.draw_at(0.0, rng), -log_odds, workspace, rng);
        }
    }

    /// A walk of the size and the tilt. Each weight scales with its posterior standard deviation, so those
    /// that the data pin down stay and the others follow the prior (Papaspiliopoulos, Roberts and Sköld
    /// 2007). `precisions` are roughly the data's.
    fn walk(
        &self,
        draw: &mut ProcessDraw,
        precisions: &[f64],
        workspace: &mut Workspace,
        rng: &mut Rng,
    ) {
        let step = random::between(-2.5, 0.0, rng).exp();
        let size = draw.size * (step * random::normal(rng)).exp();
        let tilt = draw.tilt + 0.08 * random::normal(rng) * f64::from(random::coin(rng));
        if !self.process.size.contains(size) || tilt.abs() > STEEPEST {
            return;
        }
        let (mut next, mut log_ratio) = (ProcessDraw { size, tilt, ..draw.clone() }, 0.0);
        let sds = deviations(draw.size, draw.tilt).zip(deviations(size, tilt));
        for ((weight, precision), (before, after)) in
            next.weights.iter_mut().zip(precisions).zip(sds)
        {
            // The standardised weight's square changes by this factor, whose root is the Jacobian.
            let factor = (1.0 + precision * before * before) / (1.0 + precision * after * after);
            let standard = *weight / before;
            log_ratio += 0.5 * (factor.ln() - standard * standard * (factor - 1.0));
            *weight = standard * factor.sqrt() * after;
        }
        self.propose(draw, next, log_ratio, workspace, rng);
    }

    fn propose(
        &self,
        draw: &mut ProcessDraw,
        next: ProcessDraw,
        log_ratio: f64,
        workspace: &mut Workspace,
        rng: &mut Rng,
    ) {
        let changes = next.weights.iter().zip(&draw.weights).map(|(after, before)| after - before);
        if workspace.try_adding(self.columns(changes), log_ratio, rng) {
            *draw = next;
        }
    }
}
