//! How the effects of a nest give way to a change in the fit at the sites of a set of terms.

use std::sync::Arc;

use super::nest::{Layer, Nest};
use super::{Grouping, add_scaled, by_rank, dot};
use crate::sampler::sites::Sites;

/// One layer's ties between sites and levels, in the order of the sites. Neighbouring rows that agree in both share
/// a tie, so a predictor that is constant within levels costs no more than the levels.
struct Ties {
    layer: Arc<Layer>,
    /// The site and the level of each.
    ends: Vec<[u32; 2]>,
    /// The sum of D V over each one's rows.
    weights: Vec<f64>,
}

#[derive(Clone)]
pub struct GroupCoupling {
    ties: Arc<[Ties]>,
    /// For each layer, V' D times the last change.
    pulls: Vec<Vec<f64>>,
}

fn ends<'a>(grouping: &'a Grouping, sites: &'a Sites) -> impl Iterator<Item = (usize, [u32; 2])> {
    sites.rows_with_sites().map(|(row, site)| (row, [site as u32, grouping.of_row[row]]))
}

pub(super) fn count_ties(grouping: &Grouping, sites: &Sites) -> usize {
    let mut last = None;
    ends(grouping, sites).filter(|&(_, ends)| last.replace(ends) != Some(ends)).count()
}

impl Ties {
    fn new(layer: &Arc<Layer>, precision: &[f64], sites: &Sites) -> Self {
        let (mut all, mut weights) =
            (Vec::with_capacity(precision.len()), vec![0.0; layer.whitened.len()]);
        by_rank(
            layer.grouping.rank,
            #[inline(always)]
            |rank| {
                for (row, ends) in ends(&layer.grouping, sites) {
                    if all.last() != Some(&ends) {
                        all.push(ends);
                    }
                    let sums = &mut weights[(all.len() - 1) * rank..][..rank];
                    add_scaled(sums, precision[row], &layer.whitened[row * rank..][..rank]);
                }
            },
        );
        Self { layer: Arc::clone(layer), ends: all, weights }
    }
}

impl GroupCoupling {
    pub fn new(nest: &Nest, sites: &Sites) -> Self {
        let zeros = |layer: &Arc<Layer>| vec![0.0; layer.grouping.levels * layer.grouping.rank];
        Self {
            ties: nest.layers.iter().map(|layer| Ties::new(layer, nest.precision, sites)).collect(),
            pulls: nest.layers.iter().map(zeros).collect(),
        }
    }

    /// Finds what the effects take up of a `change` at the sites from `start` on.
    pub fn take_up(&mut self, start: usize, change: &[f64]) {
        for (Ties { layer, ends, weights }, pulls) in self.ties.iter().zip(&mut self.pulls) {
            let first_at = |site: usize| ends.partition_point(|ends| (ends[0] as usize) < site);
            let (first, end) = (first_at(start), first_at(start + change.len()));
            pulls.fill(0.0);
            by_rank(
                layer.grouping.rank,
                #[inline(always)]
                |rank| {
                    let weights = weights[first * rank..].chunks_exact(rank);
                    for (&[site, level], weights) in ends[first..end].iter().zip(weights) {
                        let pulls = &mut pulls[level as usize * rank..][..rank];
                        add_scaled(pulls, change[site as usize - start], weights);
                    }
                },
            );
        }
    }

    /// Takes D V V' D times that change from a value of each site.
    pub fn relieve(&self, sites: &mut [f64]) {
        for (Ties { layer, ends, weights }, pulls) in self.ties.iter().zip(&self.pulls) {
            by_rank(
                layer.grouping.rank,
                #[inline(always)]
                |rank| {
                    // A site's ties are adjacent, so its sum stays in a register.
                    let (mut current, mut sum) = (0, 0.0);
                    for (&[site, level], weights) in ends.iter().zip(weights.chunks_exact(rank)) {
                        if site != current {
                            sites[std::mem::replace(&mut current, site) as usize] -=
                                std::mem::take(&mut sum);
                        }
                        sum += dot(weights, &pulls[level as usize * rank..][..rank]);
                    }
                    sites[current as usize] -= sum;
                },
            );
        }
    }

    /// Takes what the effects have given way from the linear predictor of these rows.
    pub fn give_way(&self, rows: &[usize], eta: &mut [f64]) {
        for (Ties { layer, .. }, pulls) in self.ties.iter().zip(&self.pulls) {
            by_rank(
                layer.grouping.rank,
                #[inline(always)]
                |rank| {
                    for (&row, eta) in rows.iter().zip(&mut *eta) {
                        let level = layer.grouping.of_row[row] as usize;
                        *eta -= dot(
                            &layer.whitened[row * rank..][..rank],
                            &pulls[level * rank..][..rank],
                        );
                    }
                },
            );
        }
    }
}
