//! The distinct, sorted values of a field's input. Tied rows merge into one site.

use super::column::Column;
use crate::dictionary::{Atom, Dictionary};
use crate::likelihood::Quadratic;
use crate::model::Design;
use crate::numeric::vector::LANE;

pub struct Sites {
    /// Padded to whole lanes with sites that hold no row.
    x: Vec<f64>,
    of_row: Vec<usize>,
}

impl Sites {
    pub fn new(design: &Design, input: usize) -> Self {
        let values = design.inputs.column(input);
        let (mut x, mut of_row) = (Vec::new(), vec![0; design.rows()]);
        for row in design.order(input) {
            if x.last() != Some(&values[row]) {
                x.push(values[row]);
            }
            of_row[row] = x.len() - 1;
        }
        x.resize(x.len().next_multiple_of(LANE), x.last().copied().unwrap_or(0.0));
        Self { x, of_row }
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
            self.of_row.iter().zip(values.iter()).for_each(|(&site, value)| sums[site] += value);
        }
    }

    /// Adds to each row its site's value.
    pub fn scatter(&self, sites: &[f64], rows: &mut [f64]) {
        rows.iter_mut().zip(&self.of_row).for_each(|(row, &site)| *row += sites[site]);
    }
}
