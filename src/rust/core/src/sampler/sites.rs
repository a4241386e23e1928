//! The distinct, sorted values of a field's input. Tied rows merge into one site.

use std::ops::Range;

use super::column::Column;
use crate::dictionary::{Atom, Dictionary};
use crate::likelihood::Quadratic;
use crate::model::Design;
use crate::numeric::vector::{LANE, map_pairs};

pub struct Sites {
    /// Padded to whole lanes with sites that hold no row.
    x: Vec<f64>,
    /// The rows in the order of their sites, and the site of each.
    rows: Vec<usize>,
    sites: Vec<usize>,
}

impl Sites {
    pub fn new(design: &Design, input: usize) -> Self {
        let (values, rows) = (design.inputs.column(input), design.order(input));
        let (mut x, mut sites) = (Vec::new(), Vec::new());
        for &row in &rows {
            if x.last() != Some(&values[row]) {
                x.push(values[row]);
            }
            sites.push(x.len() - 1);
        }
        x.resize(x.len().next_multiple_of(LANE), x.last().copied().unwrap_or(0.0));
        Self { x, rows, sites }
    }

    /// One site for each row, in order, for terms that need no axis.
    pub fn unsorted(count: usize) -> Self {
        let rows: Vec<usize> = (0..count).collect();
        Self { x: vec![0.0; count.next_multiple_of(LANE)], sites: rows.clone(), rows }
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
        self.x.len()
    }

    pub fn evaluate(&self, dictionary: &Dictionary, atom: &Atom, column: &mut Column) {
        let rows = dictionary.rows(atom, &self.x);
        column.start = rows.start / LANE * LANE;
        let x = &self.x[column.start..rows.end.next_multiple_of(LANE)];
        column.values.resize(x.len(), 0.0);
        dictionary.evaluate(atom, x, &mut column.values);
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
