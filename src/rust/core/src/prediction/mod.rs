//! Predictions from stored draws, in batches of rows so that memory stays bounded.

mod beyond;
mod evaluate;
mod summary;

use ndarray::{Array2, Axis};

use crate::error::{Result, ensure};
use crate::model::{Design, Draw, Model};
use crate::work::{self, Progress};
use evaluate::Evaluator;

/// What is predicted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantity {
    /// The linear predictor.
    Link,
    /// The expected response.
    Mean,
    /// A new observation.
    Observation,
    /// One field's part of the linear predictor.
    Field(usize),
}

/// What is reported of the draws at each row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Summary {
    /// Every draw, one column each.
    Draws,
    Mean,
    /// The mean, and the ends of a central interval of this probability.
    Pointwise(f64),
    /// The mean, and a band that holds whole curves with this probability.
    Simultaneous(f64),
}

#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub quantity: Quantity,
    pub summary: Summary,
    /// Seeds the atoms beyond the data.
    pub seed: u64,
    pub cores: usize,
}

/// A batch holds about this many values: its rows times the draws.
const BATCH_VALUES: usize = 1 << 18;

/// One row of results for each row of the design.
pub fn predict(
    model: &Model,
    draws: &[Draw],
    design: &Design,
    request: &Request,
    progress: &Progress,
) -> Result<Array2<f64>> {
    design.check(model)?;
    ensure(!draws.is_empty(), "there are no draws")?;
    let evaluator = Evaluator::new(model, draws, design, request, progress)?;
    let order = design.order(model.fields.first().map_or(0, |field| field.input));
    let batches: Vec<&[usize]> = order.chunks((BATCH_VALUES / draws.len()).max(8)).collect();
    let passes = if let Summary::Simultaneous(_) = request.summary { 2 } else { 1 };
    progress.expect(passes * batches.len());

    let (columns, multiple) = match request.summary {
        Summary::Draws => (draws.len(), 0.0),
        Summary::Mean => (1, 0.0),
        Summary::Pointwise(_) => (3, 0.0),
        Summary::Simultaneous(level) => {
            let strays = summary::Strays::new(draws.len());
            work::map(batches.clone(), request.cores, |rows| {
                evaluator.values(rows).map(|values| strays.record(&values, level))
            })?;
            (3, strays.multiple(level))
        }
    };
    let summaries = work::map(batches.clone(), request.cores, |rows| {
        let mut values = evaluator.values(rows)?;
        let mean = summary::mean(&values);
        if request.quantity == Quantity::Observation {
            evaluator.observe(rows, &mut values);
        }
        Ok(match request.summary {
            Summary::Draws => values.reversed_axes(),
            Summary::Mean => mean.insert_axis(Axis(1)),
            Summary::Pointwise(level) => summary::band(&values, &mean, level, 1.0),
            Summary::Simultaneous(level) => summary::band(&values, &mean, level, multiple),
        })
    })?;

    let mut result = Array2::zeros((design.rows(), columns));
    for (rows, summary) in batches.iter().zip(&summaries) {
        rows.iter()
            .zip(summary.rows())
            .for_each(|(&row, values)| result.row_mut(row).assign(&values));
    }
    Ok(result)
}
