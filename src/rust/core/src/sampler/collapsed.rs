//! Moves of the hyperparameters of Gaussian parts, with their weights integrated out.
//!
//! Under a Gaussian likelihood a move needs only the marginal likelihood. Otherwise the coefficients keep
//! their deviates from the approximate posterior, and the true likelihood has the last word.

use super::acceptance::SCREEN;
use super::column::Column;
use super::joint::{Joint, Solution};
use super::workspace::Workspace;
use crate::numeric::random::{self, Rng};

/// Where the likelihood is not Gaussian, the coefficients are refreshed with each of these shares of new
/// noise in turn. The better the approximation, the larger the share that passes.
const SHAKES: [f64; 3] = [1.0, 0.5, 0.2];

pub struct Collapsed<'a> {
    columns: Vec<&'a Column>,
    joint: Joint,
    solution: Solution,
    deviates: Vec<f64>,
    /// The coefficients that the workspace's fit holds.
    coefficients: Vec<f64>,
}

impl<'a> Collapsed<'a> {
    /// `None` if the columns are too nearly collinear.
    pub fn new(
        columns: Vec<&'a Column>,
        coefficients: Vec<f64>,
        deviations: &[f64],
        workspace: &mut Workspace,
        rng: &mut Rng,
    ) -> Option<Self> {
        let joint = Joint::new(&columns, coefficients.clone(), &mut workspace.block.likelihood);
        let solution = joint.solve(deviations)?;
        let deviates = joint.starting_deviates(&solution, rng);
        Some(Self { columns, joint, solution, deviates, coefficients })
    }

    /// Decides whether the coefficients get these prior standard deviations. `log_ratio` is that of the
    /// hyperparameters' prior and proposal. Any `shift` is added to the fit with them.
    pub fn try_deviations(
        &mut self,
        deviations: &[f64],
        shift: Option<&Column>,
        log_ratio: f64,
        workspace: &mut Workspace,
        rng: &mut Rng,
    ) -> bool {
        let Some(column) = shift else {
            return self.decide(deviations, None, log_ratio, workspace, rng);
        };
        let (likelihood, mut weighted) = (&mut workspace.block.likelihood, Column::default());
        likelihood.weigh(column.start, &column.values, &mut weighted);
        let overlaps = Vec::from_iter(self.columns.iter().map(|other| weighted.overlap(other)));
        let gain = likelihood.score(column)
            + self.joint.score_at_start(&overlaps, &self.coefficients)
            - 0.5 * weighted.overlap(column);
        self.joint.absorb(&overlaps, 1.0);
        let accepted = self.decide(deviations, shift, log_ratio + gain, workspace, rng);
        if !accepted {
            self.joint.absorb(&overlaps, -1.0);
        }
        accepted
    }

    /// The same, once the joint posterior has taken in the shift.
    fn decide(
        &mut self,
        deviations: &[f64],
        shift: Option<&Column>,
        log_ratio: f64,
        workspace: &mut Workspace,
        rng: &mut Rng,
    ) -> bool {
        let Some(next) = self.joint.solve(deviations) else { return false };
        let log_ratio = log_ratio + next.evidence - self.solution.evidence;
        let accepted = if workspace.exact.is_needed() {
            let screened = log_ratio.clamp(-SCREEN, SCREEN);
            random::accept(screened, rng) && {
                let coefficients = self.joint.coefficients(&next, &self.deviates);
                self.try_coefficients(coefficients, shift, log_ratio - screened, workspace, rng)
            }
        } else {
            random::accept(log_ratio, rng)
                && shift
                    .is_none_or(|shift| workspace.try_adding([(shift, 1.0)].into_iter(), 0.0, rng))
        };
        if accepted {
            self.solution = next;
        }
        accepted
    }

    fn try_coefficients(
        &mut self,
        next: Vec<f64>,
        shift: Option<&Column>,
        log_ratio: f64,
        workspace: &mut Workspace,
        rng: &mut Rng,
    ) -> bool {
        let changes = next.iter().zip(&self.coefficients).map(|(after, before)| after - before);
        let changed = self.columns.iter().copied().zip(changes).filter(|it| it.1 != 0.0);
        let accepted =
            workspace.try_adding(changed.chain(shift.map(|it| (it, 1.0))), log_ratio, rng);
        if accepted {
            self.coefficients = next;
        }
        accepted
    }

    /// Refreshes the coefficients, and gives them.
    pub fn close(mut self, workspace: &mut Workspace, rng: &mut Rng) -> Vec<f64> {
        for &share in &SHAKES[..if workspace.exact.is_needed() { SHAKES.len() } else { 1 }] {
            let kept = (1.0 - share * share).sqrt();
            let shake = |deviate: &f64| kept * deviate + share * random::normal(rng);
            let deviates: Vec<f64> = self.deviates.iter().map(shake).collect();
            let coefficients = self.joint.coefficients(&self.solution, &deviates);
            if self.try_coefficients(coefficients, None, 0.0, workspace, rng) {
                self.deviates = deviates;
            }
        }
        self.coefficients
    }
}
