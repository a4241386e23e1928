//! Directions that stand out in the data, along which some ridges are born.
//!
//! A ridge of many variables gains little until it has them all, so blind births would rarely build one.

use nalgebra::{DMatrix, DVector};
use ndarray::ArrayView2;
use rand::seq::SliceRandom;

use super::variables::Variable;
use crate::dictionary::{Atom, Factor};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;

/// The share of ridges' births that are guided, and the standard deviation of their weights.
const SHARE: f64 = 0.3;
const JITTER: f64 = 0.12;

/// With more variables than this, or than half the rows, the directions would be mostly noise.
const MOST_VARIABLES: usize = 200;

/// This is added to the diagonal of the variables' correlations, which may be singular.
const RIDGE_PENALTY: f64 = 0.01;

/// The eigen-solver gives up after this many steps, which only a response that overflows can take.
const MOST_STEPS: usize = 100 * MOST_VARIABLES;

/// Each option is the largest few weights of one direction, with their variables.
#[derive(Default)]
pub struct Directions(Vec<Vec<(usize, f64)>>);

/// The direction of least squares, and the principal Hessian direction of its residuals (Li 1992), in
/// standard deviations of the columns of `x`.
fn leading_directions(mut x: DMatrix<f64>, y: DVector<f64>) -> Option<[DVector<f64>; 2]> {
    let (rows, columns) = (x.nrows() as f64, x.ncols());
    for mut column in x.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
        column *= rows.sqrt() / column.norm();
    }
    let identity = DMatrix::identity(columns, columns);
    let root = (x.transpose() * &x / rows + RIDGE_PENALTY * &identity).cholesky()?.unpack();
    let whiten = root.tr_solve_lower_triangular(&identity)?;
    let x = x * &whiten;
    let slopes = x.tr_mul(&y) / rows;
    let residuals = y.add_scalar(-y.mean()) - &x * &slopes;
    let weighted = DMatrix::from_fn(columns, x.nrows(), |j, i| x[(i, j)] * residuals[i]);
    let bends = (weighted * x).try_symmetric_eigen(f64::EPSILON, MOST_STEPS)?;
    Some([&whiten * slopes, &whiten * bends.eigenvectors.column(bends.eigenvalues.iamax())])
}

impl Directions {
    /// Finds two directions among the numeric variables, given a column of `x` for each variable.
    pub fn find(x: ArrayView2<f64>, y: &[f64], variables: &[Variable]) -> Self {
        let varies = |v: usize| x.column(v).iter().any(|&value| value != x[(0, v)]);
        let used: Vec<usize> =
            (0..variables.len()).filter(|&v| variables[v].levels == 0 && varies(v)).collect();
        if !(2..=MOST_VARIABLES.min(y.len() / 2)).contains(&used.len()) {
            return Self::default();
        }
        let x = DMatrix::from_fn(y.len(), used.len(), |row, j| x[(row, used[j])]);
        let mut directions = vec![0.0; 2 * variables.len()];
        let found = leading_directions(x, DVector::from_column_slice(y)).into_iter().flatten();
        for (all, found) in directions.chunks_mut(variables.len()).zip(found) {
            used.iter().zip(&found).for_each(|(&v, weight)| all[v] = *weight);
        }
        Self::new(&directions, variables.len())
    }

    /// Takes one direction after another. They must be zero for categorical variables.
    pub fn new(directions: &[f64], variables: usize) -> Self {
        let mut options = Vec::new();
        for direction in directions.chunks_exact(variables) {
            let mut weights: Vec<_> =
                direction.iter().copied().enumerate().filter(|it| it.1 != 0.0).collect();
            weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            for count in 2..Atom::MOST_FACTORS.min(weights.len() + 1) {
                let squares: f64 = weights[..count].iter().map(|(_, weight)| weight * weight).sum();
                let scale = (count as f64 / squares).sqrt();
                options.push(
                    weights[..count].iter().map(|&(v, weight)| (v, scale * weight)).collect(),
                );
            }
        }
        Self(options)
    }

    /// The members of a guided ridge, or `None` if this birth is blind.
    pub fn draw(&self, rng: &mut Rng) -> Option<Vec<Factor>> {
        if self.0.is_empty() || random::uniform(rng) > SHARE {
            return None;
        }
        let option = &self.0[random::index(self.0.len(), rng)];
        let member = |&(variable, mean): &(usize, f64)| Factor {
            variable,
            weight: mean + JITTER * random::normal(rng),
            ..Factor::default()
        };
        let mut members: Vec<Factor> = option.iter().map(member).collect();
        members.shuffle(rng);
        Some(members)
    }

    /// The density of a birth's members, whose density in a blind birth is given.
    pub fn density(&self, members: &[Factor], blind: f64) -> f64 {
        if self.0.is_empty() {
            return blind;
        }
        let of_option = |option: &Vec<(usize, f64)>| {
            // Each of the count! orders is as likely.
            let each = option.iter().zip(1..).map(|(&(variable, mean), place)| {
                let member = members.iter().find(|member| member.variable == variable)?;
                Some(normal_density((member.weight - mean) / JITTER) / (JITTER * f64::from(place)))
            });
            each.product::<Option<f64>>()
        };
        let alike = self.0.iter().filter(|option| option.len() == members.len());
        (1.0 - SHARE) * blind
            + SHARE * alike.filter_map(of_option).sum::<f64>() / self.0.len() as f64
    }
}

#[test]
fn a_slope_and_a_bend_are_found() {
    let rng = &mut random::stream(&[]);
    let x = ndarray::Array2::from_shape_fn((2000, 4), |_| random::normal(rng));
    let y: Vec<f64> =
        x.rows().into_iter().map(|x| 2.0 * x[0] + x[1] + (x[2] - x[3]).powi(2) / 4.0).collect();
    let numeric = Variable { levels: 0, mean: 0.0, sd: 1.0 };
    let Directions(options) = Directions::find(x.view(), &y, &[numeric; 4]);
    let pairs: Vec<_> = options.iter().filter(|option| option.len() == 2).collect();
    let ratio = |pair: &[(usize, f64)]| pair[0].1 / pair[1].1;
    assert_eq!([pairs[0][0].0, pairs[0][1].0, pairs[1][0].0 + pairs[1][1].0], [0, 1, 5]);
    assert!((ratio(pairs[0]) - 2.0).abs() < 0.2 && (ratio(pairs[1]) + 1.0).abs() < 0.2);
}
