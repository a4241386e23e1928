//! Draws from the joint distribution of a case's unknowns and data, and statistics of them.

use ndarray::{ArrayView2, s};
use rand::RngCore;

use super::cases::Case;
use crate::dictionary::Jump;
use crate::numeric::random::Rng;
use crate::{Draw, DrawTable, Progress, Quantity, Request, Summary, predict};

/// What the sampler sees of a response. It keeps only the joint law of these and the unknowns.
pub struct Readings {
    pub y: Vec<f64>,
    pub censoring: Vec<f64>,
}

/// The quantity at each row, for each draw.
fn evaluate(case: &Case, draws: &[Draw], quantity: Quantity) -> Vec<Vec<f64>> {
    let request = Request {
        quantity,
        summary: Summary::Draws,
        centres: Vec::new(),
        y: Vec::new(),
        seed: 0,
        cores: 1,
    };
    let values = predict(&case.model, draws, &case.design, &request, &Progress::default()).unwrap();
    values.columns().into_iter().map(|column| column.to_vec()).collect()
}

/// For each draw, a response as a detector with the case's limits would give it. A row without weight gets a
/// value that any family allows.
pub fn simulate(case: &Case, draws: &[Draw], rng: &mut Rng) -> Vec<Readings> {
    let (lower, upper) = case.limits;
    let standard = |y: f64| if case.name.starts_with("lognormal") { y.ln() } else { y };
    let read = |y: Vec<f64>| {
        let rows = y.into_iter().zip(&case.design.weights);
        let y = rows.map(|(y, &weight)| if weight > 0.0 { standard(y) } else { 1.0 });
        let (y, censoring) =
            y.map(|y| (y.clamp(lower, upper), f64::from(y > upper) - f64::from(y < lower))).unzip();
        Readings { y, censoring }
    };
    evaluate(case, draws, Quantity::Replicate(rng.next_u64())).into_iter().map(read).collect()
}

/// Functions of the unknowns, and of their fit to the data, that all have light tails.
#[derive(Default)]
pub struct Statistics {
    pub names: Vec<String>,
    /// For each name, one value for each draw.
    pub values: Vec<Vec<f64>>,
}

impl Statistics {
    pub fn new(case: &Case, draws: &[Draw], data: &[Readings]) -> Self {
        let mut found = Self::default();
        let table = case.model.write_draws(draws.to_vec());
        for (name, column) in table.names.iter().zip(table.parameters.columns()) {
            found.add(name, column.iter().map(|value| value.asinh()));
        }

        let links = evaluate(case, draws, Quantity::Link(0));
        let size = |eta: &Vec<f64>| eta.iter().map(|eta| eta.abs().ln_1p()).sum();
        found.add("size of f", links.iter().map(size));
        let misfit = |(eta, data): (&Vec<f64>, &Readings)| {
            eta.iter().zip(&data.y).map(|(eta, y)| (eta - y).abs().ln_1p()).sum()
        };
        found.add("misfit", links.iter().zip(data).map(misfit));

        for (k, part) in case.model.parts.iter().enumerate() {
            let parts = || draws.iter().map(|draw| &draw.parts[k]);
            // The squares of the weights, standardised by their prior.
            let squares = parts().map(|draw| {
                let weights = draw.weights.iter().zip(part.basis.deviations(draw.hyperparameters));
                weights.filter(|&(_, sd)| sd > 0.0).map(|(z, sd)| (z / sd).powi(2) - 1.0).sum()
            });
            found.add("modes", squares);
            found.add("presence", parts().map(|draw| f64::from(draw.hyperparameters.size > 0.0)));
        }

        let count = |rows: fn(&Jump) -> usize| -> Vec<usize> {
            let of = |draw: &Draw| draw.fields.iter().flat_map(|it| &it.jumps).map(rows).sum();
            draws.iter().map(of).collect()
        };
        let names: Vec<&str> = table.atom_names.iter().map(String::as_str).collect();
        found.add_means("atom", &names, table.atoms.view(), &count(|_| 1));
        let factors = count(|jump| jump.atom.factors.len());
        found.add_means("factor", &DrawTable::FACTOR_COLUMNS, table.factors.view(), &factors);
        found
    }

    fn add(&mut self, name: &str, values: impl Iterator<Item = f64>) {
        self.names.push(name.into());
        self.values.push(values.collect());
    }

    /// Adds two means of each column of a matrix, of which each draw owns `counts` rows in turn.
    fn add_means(&mut self, what: &str, names: &[&str], matrix: ArrayView2<f64>, counts: &[usize]) {
        let logarithm: fn(f64) -> f64 = |value| (value.abs() + 1e-3).ln();
        for (name, column) in names.iter().zip(matrix.columns()) {
            for (prefix, squash) in [("", f64::atan as fn(f64) -> f64), ("log ", logarithm)] {
                let mut end = 0;
                let mean = |&count: &usize| {
                    end += count;
                    column
                        .slice(s![end - count..end])
                        .iter()
                        .map(|&it| squash(it) / count as f64)
                        .sum()
                };
                self.add(&format!("{prefix}{what} {name}"), counts.iter().map(mean));
            }
        }
    }
}
