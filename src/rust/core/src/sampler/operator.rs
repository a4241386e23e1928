//! The Gaussian likelihood that a set of terms sees at its sites, with any serial noise integrated out.
//!
//! Its precision is Q = D − D Z (Λ + Z' D Z)⁻¹ Z' D, where D is the rows' own, Z carries the noise from its
//! knots to the rows, and Λ is the noise's prior precision. Q is applied once to each candidate column, so
//! overlaps stay plain dot products. A [`Nest`] of group effects takes more from Q.

use std::ops::Range;
use std::sync::Arc;

use super::column::Column;
use super::groups::{GroupCoupling, Nest};
use super::sites::Sites;
use crate::likelihood::Quadratic;
use crate::numeric::vector::{Buffer, LANE, add_scaled, dot, map_pairs};
use crate::serial::{Knots, Smoother};

/// Up to this many sites, Q with a nest is worth tabulating: a pass would apply it more often than that.
const MOST_TABULATED: usize = 96;

/// The serial noise given a quadratic likelihood of the rows.
pub struct SerialPosterior {
    pub knots: Arc<Knots>,
    pub smoother: Arc<dyn Smoother>,
    /// Each row's scale, and that times its precision.
    pub scales: Vec<f64>,
    pub weights: Vec<f64>,
    /// At each knot, the posterior mean of the noise less its current value.
    pub shortfalls: Vec<f64>,
}

/// One row's tie between a site and a knot.
#[derive(Clone, Copy)]
struct Tie {
    site: u32,
    knot: u32,
    weight: f64,
}

/// How the serial noise gives way to a change in the fit at some sites.
#[derive(Clone)]
pub struct Coupling {
    smoother: Arc<dyn Smoother>,
    /// One for each row, in the order of the sites.
    ties: Vec<Tie>,
    scales: Vec<f64>,
    /// Whether the knots are in that order too. Only then does a local change stay local.
    is_aligned: bool,
    values: Vec<f64>,
    room: Vec<f64>,
}

impl Coupling {
    pub fn new(serial: &SerialPosterior, sites: &Sites) -> Self {
        let tie = |(row, site): (usize, usize)| Tie {
            site: site as u32,
            knot: serial.knots.of_row[row] as u32,
            weight: serial.weights[row],
        };
        let ties: Vec<Tie> = sites.rows_with_sites().map(tie).collect();
        Self {
            smoother: Arc::clone(&serial.smoother),
            is_aligned: ties.is_sorted_by_key(|tie| tie.knot),
            ties,
            scales: sites.rows().iter().map(|&row| serial.scales[row]).collect(),
            values: vec![0.0; serial.knots.count()],
            room: Vec::new(),
        }
    }

    /// Finds what the noise takes up of a `change` at the sites from `start` on. Returns the rows, in the
    /// order of the sites, where that or the change is not zero.
    pub fn take_up(&mut self, start: usize, change: &[f64]) -> Range<usize> {
        let first_at = |site: usize| self.ties.partition_point(|tie| (tie.site as usize) < site);
        let ties = &self.ties[first_at(start)..first_at(start + change.len())];
        let support = match (ties.first(), ties.last()) {
            (Some(first), Some(last)) if self.is_aligned => {
                first.knot as usize..last.knot as usize + 1
            }
            (Some(_), _) => 0..self.values.len(),
            _ => return 0..0,
        };
        self.values[support.clone()].fill(0.0);
        for tie in ties {
            self.values[tie.knot as usize] += tie.weight * change[tie.site as usize - start];
        }
        let reach = self.smoother.solve(&mut self.values, support, &mut self.room);
        let first_of = |knot: usize| self.ties.partition_point(|tie| (tie.knot as usize) < knot);
        if self.is_aligned {
            first_of(reach.start)..first_of(reach.end)
        } else {
            0..self.ties.len()
        }
    }

    /// Takes from some of those rows' linear predictors what the noise has given way.
    pub fn give_way(&self, rows: Range<usize>, eta: &mut [f64]) {
        for row in rows {
            eta[row] -= self.scales[row] * self.values[self.ties[row].knot as usize];
        }
    }
}

#[derive(Default)]
pub struct Operator {
    /// D at the sites, and the score under Q.
    pub quadratic: Quadratic,
    pub coupling: Option<Coupling>,
    pub groups: Option<GroupCoupling>,
    /// The columns of Q, if it is tabulated.
    table: Vec<Column>,
    weighted: Column,
}

impl Operator {
    pub fn new(sites: usize) -> Self {
        Self { quadratic: Quadratic::zeros(sites), ..Self::default() }
    }

    /// Takes up the rows' likelihood.
    pub fn begin(&mut self, sites: &Sites, rows: &Quadratic, serial: Option<&SerialPosterior>) {
        sites.gather(rows, &mut self.quadratic);
        (self.groups, self.table) = (None, Vec::new());
        self.coupling = serial.map(|serial| {
            let coupling = Coupling::new(serial, sites);
            for Tie { site, knot, weight } in &coupling.ties {
                self.quadratic.score[*site as usize] -= weight * serial.shortfalls[*knot as usize];
            }
            coupling
        });
    }

    /// Integrates a nest out too.
    pub fn integrate(&mut self, sites: &Sites, nest: &Nest) {
        sites.sum_by_site(&nest.score, &mut self.quadratic.score);
        self.groups = Some(GroupCoupling::new(nest, sites));
        if sites.count() <= MOST_TABULATED {
            let mut table = vec![Column::default(); sites.count()];
            for (site, column) in table.iter_mut().enumerate() {
                if self.quadratic.precision[site] > 0.0 {
                    self.weigh_with_groups(site, &[1.0], column);
                }
            }
            self.table = table;
        }
    }

    pub fn is_diagonal(&self) -> bool {
        self.coupling.is_none() && self.groups.is_none()
    }

    /// Q times the values at the sites from `start` on.
    #[inline(always)]
    pub fn weigh(&mut self, start: usize, values: &[f64], out: &mut Column) {
        match self.groups {
            Some(_) => self.weigh_with_groups(start, values, out),
            None => self.weigh_without_groups(start, values, out),
        }
    }

    /// A level may have rows anywhere, so the product covers all sites.
    fn weigh_with_groups(&mut self, start: usize, values: &[f64], out: &mut Column) {
        out.start = 0;
        out.values.zero(self.quadratic.precision.len());
        if !self.table.is_empty() {
            let columns = self.table[start..].iter().zip(values);
            return columns.for_each(|(column, &value)| column.add_to(&mut out.values, value));
        }
        let mut own = Column::default();
        self.weigh_without_groups(start, values, &mut own);
        let sums = out.values[own.range()].iter_mut();
        sums.zip(own.values.iter()).for_each(|(sum, own)| *sum = *own);
        if let Some(groups) = &mut self.groups {
            groups.take_up(start, values);
            groups.relieve(&mut out.values);
        }
    }

    #[inline(always)]
    fn weigh_without_groups(&mut self, start: usize, values: &[f64], out: &mut Column) {
        let precisions = &self.quadratic.precision[start..start + values.len()];
        let Some(coupling) = &mut self.coupling else {
            out.start = start;
            out.values.resize(values.len(), 0.0);
            return map_pairs(values, precisions, &mut out.values, |value, precision| {
                value * precision
            });
        };
        let reach = coupling.take_up(start, values);
        let ties = &coupling.ties[reach];
        let first = ties.first().map_or(start, |tie| start.min(tie.site as usize));
        let end = ties.last().map_or(0, |tie| tie.site as usize + 1).max(start + values.len());
        out.start = first / LANE * LANE;
        out.values.zero(end.next_multiple_of(LANE) - out.start);
        map_pairs(values, precisions, &mut out.values[start - out.start..], |value, precision| {
            value * precision
        });
        for tie in ties {
            out.values[tie.site as usize - out.start] -=
                tie.weight * coupling.values[tie.knot as usize];
        }
    }

    /// Re-centres the score on a fit to which `coefficient` times some values has been added.
    pub fn absorb(&mut self, start: usize, values: &[f64], coefficient: f64) {
        let mut weighted = std::mem::take(&mut self.weighted);
        self.weigh(start, values, &mut weighted);
        add_scaled(&mut self.quadratic.score[weighted.range()], -coefficient, &weighted.values);
        self.weighted = weighted;
    }

    /// What the log likelihood would gain by that change, at a coefficient of one.
    pub fn gain(&mut self, start: usize, values: &[f64]) -> f64 {
        let change = &Column { start, values: Buffer::padded(values.iter().copied()) };
        let mut weighted = std::mem::take(&mut self.weighted);
        self.weigh(change.start, &change.values, &mut weighted);
        let gain = self.score(change) - 0.5 * weighted.overlap(change);
        self.weighted = weighted;
        gain
    }

    #[inline(always)]
    pub fn score(&self, column: &Column) -> f64 {
        dot(&column.values, &self.quadratic.score[column.range()])
    }
}
