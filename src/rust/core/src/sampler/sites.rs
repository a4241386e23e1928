//! The distinct, sorted values of a field's inputs. Tied rows merge into one site.

use std::ops::Range;

use super::column::Column;
use crate::dictionary::{Atom, Mixture, Points};
use crate::likelihood::Quadratic;
use crate::model::{Design, Field};
use crate::numeric::vector::{LANE, map_pairs};

pub struct Sites {
    /// Padded to whole lanes with sites that hold no row.
    points: Points,
    /// The rows in the order of their sites, and the site of each.
    rows: Vec<usize>,
    sites: Vec<usize>,
}

impl Sites {
    pub fn new(design: &Design, field: &Field) -> Self {
        let (inputs, rows) = (design.inputs_of(field), design.order(field.input));
        let (mut leaders, mut sites) = (Vec::new(), Vec::new());
        for &row in &rows {
            if leaders.last().is_none_or(|&leader| inputs.row(leader) != inputs.row(row)) {
                leaders.push(row);
            }
            sites.push(leaders.len() - 1);
        }
        leaders.resize(leaders.len().next_multiple_of(LANE), leaders.last().copied().unwrap_or(0));
        Self { points: Points::new(inputs, &leaders), rows, sites }
    }

    /// One site for each row, in order, for terms that have no inputs to evaluate.
    pub fn unsorted(count: usize) -> Self {
        let points = Points::new(ndarray::aview2(&[[0.0]]), &vec![0; count.next_multiple_of(LANE)]);
        Self { points, rows: (0..count).collect(), sites: (0..count).collect() }
    }

    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The places in [`Self::rows`] of some sites' rows.
    pub fn rows_of(&self, sites: Range<usize>) -> Range<usize> {
        let first = |site: usize| self.sites.partition_point(|&other| other < site);
        first(sites.start)..first(sites.end)
    }

    /// At some places in [`Self::rows`], writes `base` plus the change at the row's site.
    pub fn add_by_site(&self, places: Range<usize>, change: &[f64], base: &[f64], out: &mut [f64]) {
        let (base, out) = (&base[places.clone()], &mut out[places.clone()]);
        if self.sites.last() == Some(&(self.sites.len() - 1)) {
            return map_pairs(base, &change[places], out, |base, change| base + change);
        }
        out.iter_mut()
            .zip(base)
            .zip(&self.sites[places])
            .for_each(|((out, base), &site)| *out = base + change[site]);
    }

    pub fn count(&self) -> usize {
        self.points.count()
    }

    pub fn evaluate(&self, field: &Field, mixture: &Mixture, atom: &Atom, column: &mut Column) {
        let under = self.points.within(field.dictionary.extent(atom));
        column.start = under.start / LANE * LANE;
        column.values.resize(under.end.next_multiple_of(LANE) - column.start, 0.0);
        field.dictionary.evaluate(mixture, atom, &self.points, column.range(), &mut column.values);
    }

    /// Sums the rows' likelihoods by site.
    pub fn gather(&self, rows: &Quadratic, sites: &mut Quadratic) {
        for (sums, values) in
            [(&mut sites.precision, &rows.precision), (&mut sites.score, &rows.score)]
        {
            sums.fill(0.0);
            self.rows.iter().zip(&self.sites).for_each(|(&row, &site)| sums[site] += values[row]);
        }
    }

    /// Adds to each row its site's value.
    pub fn scatter(&self, sites: &[f64], rows: &mut [f64]) {
        self.rows.iter().zip(&self.sites).for_each(|(&row, &site)| rows[row] += sites[site]);
    }
}
