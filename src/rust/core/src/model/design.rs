//! The rows at which a model is fitted or evaluated.

use ndarray::{Array2, ArrayView2, s};

use super::{Field, Model};
use crate::error::{Result, ensure};

#[derive(Debug, Clone)]
pub struct Design {
    /// One row for each observation and one column for each input.
    pub inputs: Array2<f64>,
    pub offset: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Design {
    pub fn rows(&self) -> usize {
        self.inputs.nrows()
    }

    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let aligned = self.offset.len() == self.rows() && self.weights.len() == self.rows();
        ensure(aligned, "the offset and the weights need one value per row")?;
        let mut values = self.inputs.iter().chain(&self.offset).chain(&self.weights);
        ensure(values.all(|value| value.is_finite()), "the design must be finite")?;
        let present = model
            .fields
            .iter()
            .map(|field| field.input.saturating_add(field.dictionary.inputs() - 1))
            .chain(model.linear.iter().map(|term| term.input))
            .all(|input| input < self.inputs.ncols());
        ensure(present, "a term's input is not in the design")
    }

    pub(crate) fn inputs_of(&self, field: &Field) -> ArrayView2<'_, f64> {
        self.inputs.slice(s![.., field.input..field.input + field.dictionary.inputs()])
    }

    /// The rows in ascending order of one input.
    pub(crate) fn order(&self, input: usize) -> Vec<usize> {
        let x = self.inputs.column(input);
        let mut order: Vec<usize> = (0..self.rows()).collect();
        order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        order
    }
}
