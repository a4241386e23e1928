//! The distinct, sorted values of a field's inputs. Tied rows merge into one site.

use std::ops::Range;

use ndarray::ArrayView2;

use super::column::Column;
use crate::dictionary::{Atom, Mixture, Points};
use crate::likelihood::Quadratic;
use crate::model::{Design, Field, Placed};
use crate::numeric::vector::{LANE, map_pairs};

pub struct Sites {
    /// Padded to whole lanes with sites that hold no row.
    points: Points,
    /// The rows in the order of their sites, and the site of each.
    rows: Vec<usize>,
    sites: Vec<usize>,
    /// Runs of these sites, each at its mean input, if the field asks for them.
    pub bins: Option<Box<Sites>>,
}

impl Sites {
    pub fn new(design: &Design, field: &Placed<Field>) -> Self {
        let (inputs, rows) = (design.inputs_of(field), design.order(field));
        let (mut leaders, mut sites) = (Vec::new(), Vec::new());
        for &row in &rows {
            if leaders.last().is_none_or(|&leader| inputs.row(leader) != inputs.row(row)) {
                leaders.push(row);
            }
            sites.push(leaders.len() - 1);
        }
        leaders.resize(leaders.len().next_multiple_of(LANE), leaders.last().copied().unwrap_or(0));
        let points = Points::new(inputs, &leaders);
        let bins = (field.bins > 0 && inputs.ncols() == 1 && leaders.len() >= 2 * field.bins)
            .then(|| Box::new(Self::binned(points.input(0, 0..leaders.len()), field.bins)));
        Self { points, rows, sites, bins }
    }

    /// About `count` bins, whose rows are the sites at `x`.
    fn binned(x: &[f64], count: usize) -> Self {
        let size = x.len().div_ceil(count);
        let centres: Vec<f64> =
            x.chunks(size).map(|x| x.iter().sum::<f64>() / x.len() as f64).collect();
        let padded: Vec<usize> = (0..centres.len().next_multiple_of(LANE))
            .map(|bin| bin.min(centres.len() - 1))
            .collect();
        let points = Points::new(ndarray::aview1(&centres).insert_axis(ndarray::Axis(1)), &padded);
        Self {
            points,
            rows: (0..x.len()).collect(),
            sites: (0..x.len()).map(|site| site / size).collect(),
            bins: None,
        }
    }

    /// One site for each row, in order, for Gaussian parts that go with no field.
    pub fn unsorted(count: usize) -> Self {
        Self::in_order((0..count).collect())
    }

    /// One site for each of the `rows`.
    pub fn in_order(rows: Vec<usize>) -> Self {
        let count = rows.len();
        let points = Points::new(ndarray::aview2(&[[0.0]]), &vec![0; count.next_multiple_of(LANE)]);
        Self { points, rows, sites: (0..count).collect(), bins: None }
    }

    /// Whether rows that share a site also share these inputs.
    pub fn determine(&self, inputs: ArrayView2<f64>) -> bool {
        let mut neighbours = self.rows.windows(2).zip(self.sites.windows(2));
        neighbours
            .all(|(rows, sites)| sites[0] != sites[1] || inputs.row(rows[0]) == inputs.row(rows[1]))
    }

    /// One row of each site that has any.
    pub fn leaders(&self) -> Vec<usize> {
        let leads = |place: &usize| *place == 0 || self.sites[*place] != self.sites[place - 1];
        (0..self.rows.len()).filter(leads).map(|place| self.rows[place]).collect()
    }

    pub fn rows_with_sites(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().copied().zip(self.sites.iter().copied())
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

    /// The first input at each site.
    pub fn axis(&self) -> &[f64] {
        self.points.input(0, 0..self.count())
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
        self.sum_by_site(&rows.precision, &mut sites.precision);
        self.sum_by_site(&rows.score, &mut sites.score);
    }

    pub fn sum_by_site(&self, values: &[f64], sums: &mut [f64]) {
        sums.fill(0.0);
        self.rows.iter().zip(&self.sites).for_each(|(&row, &site)| sums[site] += values[row]);
    }

    /// Adds to each row its site's value.
    pub fn scatter(&self, sites: &[f64], rows: &mut [f64]) {
        self.rows.iter().zip(&self.sites).for_each(|(&row, &site)| rows[row] += sites[site]);
    }
}
