//! A process over the variables of a table that can leave any of them out: a smooth effect of each, and as
//! many of their interactions as its rank allows.
//!
//! A mode is a product of cos(π j x) over one, two or three variables on the scale halfway to their ranks.
//! Each factor scales the weight by j^−DECAY. The shape is the log of the size of the pairs' effects over that
//! of the single ones, and of the triples' over the pairs'.

use ndarray::Array2;
use serde::Deserialize;

use super::{Basis, Hyperparameters, Subset};
use crate::dictionary::Points;
use crate::error::{Error, Result, ensure};
use crate::numeric::elementary::cos_turns;
use crate::numeric::vector::multiply;
use crate::parameter::Parameter;

const DECAY: f64 = 1.5;
/// From all but additive, to interactions as large as the single effects.
const INTERACTIONS: [f64; 2] = [0.1, 1.0];
/// The most variables in a mode, and the largest sum of its frequencies.
const MOST_FACTORS: usize = 3;
const MOST_DEGREE: usize = 8;

/// Each factor's variable, among those of the process, and its frequency.
type Mode = Vec<(usize, usize)>;

#[derive(Deserialize)]
#[serde(try_from = "Spec")]
pub struct Additive {
    inputs: usize,
    /// Each variable's input.
    variables: Vec<usize>,
    modes: Vec<Mode>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    /// For each variable of the table, the highest frequency that its values can show. Zero leaves it out.
    frequencies: Vec<u8>,
    rank: u8,
}

/// The modes of some factors whose frequencies sum to `degree`, over the variables from `first` on. It gives
/// up once it has more than `room`.
fn shell(highest: &[usize], first: usize, factors: usize, degree: usize, room: usize) -> Vec<Mode> {
    if factors == 0 {
        return vec![Mode::new(); usize::from(degree == 0)];
    }
    let mut modes = Vec::new();
    for variable in first..highest.len() {
        for frequency in 1..=highest[variable].min(degree + 1 - factors) {
            let rests = shell(highest, variable + 1, factors - 1, degree - frequency, room);
            modes
                .extend(rests.into_iter().map(|rest| [vec![(variable, frequency)], rest].concat()));
        }
        if modes.len() > room {
            break;
        }
    }
    modes
}

impl TryFrom<Spec> for Additive {
    type Error = Error;

    /// Takes whole shells, smoothest first, so that no variable is favoured.
    fn try_from(Spec { frequencies, rank }: Spec) -> Result<Self> {
        let used = frequencies.iter().enumerate().filter(|it| *it.1 > 0);
        let (variables, highest): (Vec<usize>, Vec<usize>) =
            used.map(|(variable, &highest)| (2 * variable + 1, usize::from(highest))).unzip();
        let rank = usize::from(rank);
        ensure(
            (1..=rank.min(Subset::MOST)).contains(&variables.len()),
            "a process has no room for its variables",
        )?;
        let (mut modes, mut most_factors) = (Vec::new(), MOST_FACTORS);
        for degree in 1..=MOST_DEGREE {
            for factors in 1..=most_factors.min(degree) {
                let shell = shell(&highest, 0, factors, degree, rank);
                if modes.len() + shell.len() > rank {
                    most_factors = factors - 1;
                    break;
                }
                modes.extend(shell);
            }
        }
        Ok(Self { inputs: 2 * frequencies.len(), variables, modes })
    }
}

impl Basis for Additive {
    fn inputs(&self) -> usize {
        self.inputs
    }

    fn rank(&self) -> usize {
        self.modes.len()
    }

    fn variables(&self) -> usize {
        self.variables.len()
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        let (mut modes, mut values) = (Array2::zeros((self.rank(), points.count())), Vec::new());
        for (mode, mut out) in self.modes.iter().zip(modes.rows_mut()) {
            values.clear();
            values.resize(points.count(), 1.0);
            for &(variable, frequency) in mode {
                let (x, turns) = (
                    points.input(self.variables[variable], 0..points.count()),
                    0.5 * frequency as f64,
                );
                multiply(x, &mut values, move |x| {
                    std::f64::consts::SQRT_2 * cos_turns(turns * x.clamp(0.0, 1.0))
                });
            }
            out.assign(&ndarray::aview1(&values));
        }
        modes
    }

    fn formulas(&self) -> Vec<String> {
        let factor = |&(variable, frequency): &(usize, usize)| {
            let input = self.variables[variable] + 1;
            format!("sqrt(2) * cospi({frequency} * pmin(1, pmax(0, x{input})))")
        };
        self.modes
            .iter()
            .map(|mode| mode.iter().map(factor).collect::<Vec<_>>().join(" * "))
            .collect()
    }

    fn shape(&self) -> Option<(Parameter, [f64; 2])> {
        Some((Parameter::hidden("log_interaction"), INTERACTIONS.map(f64::ln)))
    }

    /// The single effects of the variables that are kept have the whole size between them.
    fn deviations(
        &self,
        Hyperparameters { size, shape, kept }: Hyperparameters,
        _: f64,
    ) -> Vec<f64> {
        let factor = |&(variable, frequency): &(usize, usize)| {
            if kept.contains(variable) { (frequency as f64).powf(-DECAY) } else { 0.0 }
        };
        let mut deviations: Vec<f64> =
            self.modes.iter().map(|mode| mode.iter().map(factor).product()).collect();
        let mut variances = [f64::MIN_POSITIVE; MOST_FACTORS];
        self.modes
            .iter()
            .zip(&deviations)
            .for_each(|(mode, sd)| variances[mode.len() - 1] += sd * sd);
        let units: [f64; MOST_FACTORS] = std::array::from_fn(|order| {
            size * (order as f64 * shape).exp() / variances[order].sqrt()
        });
        self.modes.iter().zip(&mut deviations).for_each(|(mode, sd)| *sd *= units[mode.len() - 1]);
        deviations
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_that_is_left_out_has_no_effect() {
        let process = Additive::try_from(Spec { frequencies: vec![4, 0, 1, 4], rank: 40 }).unwrap();
        assert!(process.modes.iter().any(|mode| mode.len() == 3) && process.rank() <= 40);
        let kept = Subset::all(3).toggled(2);
        let deviations = process.deviations(Hyperparameters { size: 2.0, shape: 0.0, kept }, 1.0);
        let function = |input: usize, x: f64| {
            let row = Array2::from_shape_fn((1, 8), |(_, i)| if i == input { x } else { 0.1 });
            process
                .modes(&Points::new(row.view(), &[0]))
                .column(0)
                .dot(&ndarray::aview1(&deviations))
        };
        let changes = [1, 3, 5, 7].map(|input| function(input, 0.8) != function(input, 0.3));
        assert_eq!(changes, [true, false, true, false]);
    }
}
