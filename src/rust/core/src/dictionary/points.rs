//! The points at which a field is evaluated.

use std::ops::Range;

use ndarray::ArrayView2;

use crate::numeric::vector::{Buffer, fold};

/// One buffer for each input. The first ascends.
pub struct Points(Vec<Buffer>);

impl Points {
    /// Takes these rows of a field's inputs, which must be in ascending order of the first.
    pub fn new(inputs: ArrayView2<f64>, rows: &[usize]) -> Self {
        let gather = |input: ndarray::ArrayView1<f64>| {
            let mut values = Buffer::filled(rows.len(), 0.0);
            values.iter_mut().zip(rows).for_each(|(value, &row)| *value = input[row]);
            values
        };
        Self(inputs.columns().into_iter().map(gather).collect())
    }

    pub fn count(&self) -> usize {
        self.0[0].len()
    }

    pub fn input(&self, input: usize, rows: Range<usize>) -> &[f64] {
        &self.0[input][rows]
    }

    /// The same points, but for some inputs that are those of `other`.
    pub fn with_inputs(&self, other: &Self, inputs: &[usize]) -> Self {
        let source = |input| if inputs.contains(&input) { other } else { self };
        Self((0..self.0.len()).map(|input| source(input).0[input].clone()).collect())
    }

    /// The points whose first input lies in a closed interval.
    pub fn within(&self, interval: (f64, f64)) -> Range<usize> {
        rows_within(interval, &self.0[0])
    }
}

/// Adds `rate` times each x's square distance from a centre. Two levels are a distance of one apart.
pub fn add_square(x: &[f64], is_categorical: bool, centre: f64, rate: f64, out: &mut [f64]) {
    if is_categorical {
        fold(x, out, move |sum, x| sum + if x == centre { 0.0 } else { rate });
    } else {
        fold(x, out, move |sum, x| sum + rate * (x - centre) * (x - centre));
    }
}

pub(super) fn rows_within((start, end): (f64, f64), x: &[f64]) -> Range<usize> {
    match (x.first(), x.last()) {
        (Some(&first), Some(&last)) if start <= last && end >= first && start <= end => {
            x.partition_point(|&x| x < start)..x.partition_point(|&x| x <= end)
        }
        _ => 0..0,
    }
}
