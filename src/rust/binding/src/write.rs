//! From the core's results to R's lists.

use extendr_api::prelude::*;
use lark_core::{ChainRun, Draw, DrawTable, Model, Tally};
use ndarray::{Array2, arr2};

pub fn matrix(values: &Array2<f64>) -> Robj {
    RMatrix::new_matrix(values.nrows(), values.ncols(), |row, column| values[(row, column)]).into()
}

fn named(values: &Array2<f64>, rows: impl Into<Robj>, columns: impl Into<Robj>) -> Robj {
    let mut matrix = matrix(values);
    matrix
        .set_attrib("dimnames", list!(rows.into(), columns.into()))
        .expect("the names fit the matrix");
    matrix
}

fn draws(model: &Model, draws: Vec<Draw>) -> List {
    let table = model.write_draws(draws);
    list!(
        parameters = named(&table.parameters, (), table.names),
        atoms = named(&table.atoms, (), table.atom_names),
        factors = named(&table.factors, (), DrawTable::FACTOR_COLUMNS.to_vec())
    )
}

pub fn runs(model: &Model, runs: Vec<ChainRun>) -> Robj {
    let chain = |run: ChainRun| {
        list!(
            draws = draws(model, run.draws),
            last = list!(
                draw = draws(model, vec![run.last.draw]),
                anchors = List::from_values(run.last.expansion_points)
            ),
            moves = named(&arr2(&run.tally.0), Tally::moves(), Tally::OUTCOMES.to_vec())
        )
    };
    List::from_values(runs.into_iter().map(chain)).into()
}
