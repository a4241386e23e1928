//! An atom's values at the sites under its support.

use std::ops::Range;

use crate::numeric::vector::{Buffer, add_scaled, dot};

/// Values from site `start` on, and zero elsewhere. Both ends are multiples of the lane.
#[derive(Debug, Clone, Default)]
pub struct Column {
    pub start: usize,
    pub values: Buffer,
}

impl Column {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.values.len()
    }

    /// The dot product with another column.
    #[inline(always)]
    pub fn overlap(&self, other: &Self) -> f64 {
        let start = self.start.max(other.start);
        let end = self.range().end.min(other.range().end);
        if start >= end {
            return 0.0;
        }
        let mine = &self.values[start - self.start..end - self.start];
        dot(mine, &other.values[start - other.start..end - other.start])
    }

    pub fn add_to(&self, sum: &mut [f64], coefficient: f64) {
        add_scaled(&mut sum[self.range()], coefficient, &self.values);
    }
}

/// The shortest run of sites that holds all the columns.
pub fn hull<'a>(columns: impl Iterator<Item = &'a Column>) -> Range<usize> {
    let ranges = columns.map(Column::range).filter(|range| !range.is_empty());
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}
