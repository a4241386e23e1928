//! The rows' Gaussian likelihood, with some nested group terms and any serial noise under them integrated out.
//!
//! Let Q be the precision with the finer layers integrated out, which is the rows' own D at first. A layer with modes Z
//! has Q Z = D R, where R is what the finer layers leave of Z. With C C' = Z' Q Z + Λ and V = R C'⁻¹, integrating it out
//! takes D V V' D from Q. C has a block for each level, so V has only the rank's numbers in each row.

use std::sync::Arc;

use super::levels::{Readings, Solution};
use super::{Grouping, Nesting, add_scaled, by_rank};
use crate::grouped::GroupDraw;
use crate::likelihood::{Conditional, Quadratic};
use crate::model::Model;
use crate::sampler::operator::SerialPosterior;

pub struct Layer {
    pub(super) grouping: Arc<Grouping>,
    solution: Solution,
    /// V, row by row.
    pub(super) whitened: Vec<f64>,
}

pub struct Nest<'a> {
    pub(super) precision: &'a [f64],
    serial: Option<&'a SerialPosterior>,
    /// The finest is first.
    pub(super) layers: Vec<Arc<Layer>>,
    /// Each row's score under Q.
    pub score: Vec<f64>,
}

impl Layer {
    /// V' D times a change in the rows.
    fn pulls(&self, precision: &[f64], change: &[f64]) -> Vec<f64> {
        self.grouping.gather(&self.whitened, precision.iter().zip(change).map(|(a, b)| a * b))
    }
}

impl<'a> Nest<'a> {
    pub fn new(
        model: &Model,
        nesting: &Nesting,
        draws: &[GroupDraw],
        quadratic: &'a Quadratic,
        serial: Option<&'a SerialPosterior>,
    ) -> Self {
        let mut score = quadratic.score.to_vec();
        if let Some(SerialPosterior { knots, weights, shortfalls, .. }) = serial {
            let rows = score.iter_mut().zip(weights).zip(&knots.of_row);
            rows.for_each(|((score, weight), &knot)| *score -= weight * shortfalls[knot]);
        }
        let mut nest = Self { precision: &quadratic.precision, serial, layers: Vec::new(), score };
        for grouping in &nesting.groupings {
            let GroupDraw { population, effects } = &draws[grouping.number];
            let mut whitened = nest.left_of_modes(grouping);
            let prior = model.groups[grouping.number].precision(population);
            let solution = nest.readings(grouping, &whitened).solve(&prior, effects);
            solution.whiten(&mut whitened, &grouping.of_row);
            grouping.scatter(&whitened, &solution.means, |row, shortfall| {
                nest.score[row] -= nest.precision[row] * shortfall
            });
            nest.layers.push(Arc::new(Layer {
                grouping: Arc::clone(grouping),
                solution,
                whitened,
            }));
        }
        nest
    }

    /// What is left of a change in the rows once all that is integrated out has given way to it.
    pub(super) fn left_of(&self, mut change: Vec<f64>) -> Vec<f64> {
        let pulls = Vec::from_iter(self.layers.iter().map(|it| it.pulls(self.precision, &change)));
        if let Some(serial) = self.serial {
            let [_, taken] = serial.take_up(change.iter().copied());
            let rows = change.iter_mut().zip(&serial.scales).zip(&serial.knots.of_row);
            rows.for_each(|((change, scale), &knot)| *change -= scale * taken[knot]);
        }
        for (layer, pulls) in self.layers.iter().zip(pulls) {
            layer.grouping.scatter(&layer.whitened, &pulls, |row, taken| change[row] -= taken);
        }
        change
    }

    /// Gives a quadratic with the true score, and takes that for its own. Effects stray far from the expansion `point`,
    /// and over many levels that biases the other terms by many standard errors. So the score is taken where the
    /// effects lie as far from that point as they now do from their posterior mean. That is the same from both ends of
    /// any move of the other terms, since it keeps the effects' deviates.
    pub fn correct(
        &mut self,
        conditional: &Conditional,
        quadratic: &Quadratic,
        eta: &[f64],
        point: &[f64],
    ) -> Quadratic {
        let Quadratic { precision, score } = quadratic;
        let per_precision = |row: usize, value: f64| {
            if precision[row] > 0.0 { value / precision[row] } else { 0.0 }
        };
        let rows = || 0..eta.len();
        let place = |row: usize| point[row] + per_precision(row, self.score[row] - score[row]);
        let (places, mut corrected) =
            (Vec::from_iter(rows().map(place)), Quadratic::zeros(eta.len()));
        conditional.approximate(&places, &places, &mut corrected);
        corrected.precision.copy_from_slice(precision);
        rows().for_each(|row| corrected.score[row] -= precision[row] * (eta[row] - places[row]));
        let missed = rows().map(|row| per_precision(row, corrected.score[row] - score[row]));
        for (row, left) in self.left_of(missed.collect()).into_iter().enumerate() {
            self.score[row] += precision[row] * left;
        }
        corrected
    }

    /// R, row by row. No layer ties two levels together, so one solve serves a mode of them all.
    pub(super) fn left_of_modes(&self, Grouping { modes, rank, .. }: &Grouping) -> Vec<f64> {
        let mut left = modes.clone();
        if self.serial.is_some() || !self.layers.is_empty() {
            for mode in 0..*rank {
                let values =
                    self.left_of(modes.iter().skip(mode).step_by(*rank).copied().collect());
                left.iter_mut()
                    .skip(mode)
                    .step_by(*rank)
                    .zip(values)
                    .for_each(|(out, it)| *out = it);
            }
        }
        left
    }

    /// Z' Q Z and the score of a term, of whose modes this much is `left`.
    pub(super) fn readings(&self, grouping: &Grouping, left: &[f64]) -> Readings {
        let mut grams = vec![0.0; grouping.levels * grouping.rank * grouping.rank];
        by_rank(
            grouping.rank,
            #[inline(always)]
            |rank| {
                let rows = grouping.modes.chunks_exact(rank).zip(left.chunks_exact(rank));
                for (((modes, left), &level), precision) in
                    rows.zip(&grouping.of_row).zip(self.precision)
                {
                    let gram = &mut grams[level as usize * rank * rank..][..rank * rank];
                    for (i, mode) in modes.iter().enumerate() {
                        add_scaled(&mut gram[i * rank..][..=i], precision * mode, left);
                    }
                }
            },
        );
        let scores = grouping.gather(&grouping.modes, self.score.iter().copied());
        Readings { rank: grouping.rank, grams, scores }
    }

    /// The log marginal likelihood, less the log likelihood at the present effects.
    pub(super) fn evidence(&self) -> f64 {
        self.layers.iter().map(|layer| layer.solution.evidence).sum()
    }

    /// Moves the layers' effects as far as their posterior means have moved, now that the other terms have changed by
    /// this much in each row. So their deviates stay, as those terms' moves took them to. Gives the whole change.
    pub fn follow(&self, draws: &mut [GroupDraw], change: Vec<f64>) -> Vec<f64> {
        self.shift(self, draws, change)
    }

    /// Gives the effects the deviates that they have in an `other` nest of the same terms, and the change in each row.
    pub(super) fn take_deviates(&self, other: &Nest, draws: &mut [GroupDraw]) -> Vec<f64> {
        self.shift(other, draws, vec![0.0; self.score.len()])
    }

    fn shift(&self, other: &Nest, draws: &mut [GroupDraw], mut change: Vec<f64>) -> Vec<f64> {
        for (layer, other) in self.layers.iter().zip(&other.layers).rev() {
            let mut shift = layer.pulls(self.precision, &change);
            for ((shift, to), from) in
                shift.iter_mut().zip(&layer.solution.means).zip(&other.solution.means)
            {
                *shift = to - from - *shift;
            }
            let shift = layer.solution.colour(shift);
            add_scaled(&mut draws[layer.grouping.number].effects, 1.0, &shift);
            layer.grouping.add_to(&shift, &mut change);
        }
        change
    }
}
