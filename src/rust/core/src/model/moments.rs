//! The prior mean and covariance of a field, equations (21) and (22), by Monte Carlo over atoms.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};

use super::{Design, Field, Model, Place};
use crate::dictionary::{Points, Region};
use crate::error::{Error, Result};
use crate::numeric::random::{self, Rng};
use crate::work::Progress;

const BATCHES: usize = 2000;
const ATOMS_PER_BATCH: usize = 250;

pub struct Moments {
    pub mean: Array1<f64>,
    pub covariance: Array2<f64>,
}

impl Field {
    /// Atoms at sorted points, each times its size, with the means of β and β² at unit size.
    /// Each atom has its own hyperparameters, so ν is averaged over its hyperpriors.
    fn draw_batch(&self, x: &Points, rng: &mut Rng) -> (Array2<f64>, [f64; 2]) {
        let (mut values, mut moments) = (Vec::new(), [0.0; 2]);
        let mut column = vec![0.0; x.count()];
        for _ in 0..ATOMS_PER_BATCH {
            let draw = self.draw_hyperparameters(rng);
            let atom = self.dictionary.draw(&draw.mixture, &Region::WHOLE, rng);
            self.dictionary.evaluate(&draw.mixture, &atom, x, 0..x.count(), &mut column);
            values.extend(column.iter().map(|value| value * self.levy.size(&atom)));
            let coefficient = self.levy.draw_coefficient(&draw.theta, rng);
            moments = [moments[0] + coefficient, moments[1] + coefficient * coefficient];
        }
        let values = Array2::from_shape_fn((ATOMS_PER_BATCH, x.count()), |(atom, i)| {
            values[atom * x.count() + i]
        });
        (values, moments.map(|sum| sum / ATOMS_PER_BATCH as f64))
    }
}

impl Model {
    /// The moments of a field and of the Gaussian parts that follow it among the `terms`, at rows within
    /// the data's range.
    pub fn prior_moments(
        &self,
        terms: Range<usize>,
        design: &Design,
        progress: &Progress,
    ) -> Result<Moments> {
        design.check(self)?;
        let Some([Place::Field(field), others @ ..]) = self.terms.get(terms) else {
            return Err(Error::Invalid("there is no such field".into()));
        };
        let field = &self.fields[*field];
        let parts = others.iter().filter_map(|place| match place {
            Place::Part(k) => Some(&self.parts[*k]),
            Place::Field(_) | Place::Group(_) => None,
        });
        let order = design.order(field);
        let x = Points::new(design.inputs_of(field), &order);
        let (mut first, mut second) =
            (Array1::zeros(x.count()), Array2::zeros((x.count(), x.count())));
        let mut coefficient = Array1::zeros(2);
        let rng = &mut random::stream(&[]);
        for _ in 0..BATCHES {
            progress.check()?;
            let (values, moments) = field.draw_batch(&x, rng);
            first += &values.sum_axis(Axis(0));
            second += &values.t().dot(&values);
            coefficient += &(Array1::from(moments.to_vec()) / BATCHES as f64);
        }
        let intensity = field.mass.mean / (BATCHES * ATOMS_PER_BATCH) as f64;
        let mut ranks = vec![0; x.count()];
        order.iter().enumerate().for_each(|(rank, &row)| ranks[row] = rank);
        let mut covariance = second * (intensity * coefficient[1]);
        let squares = (0..BATCHES).map(|_| self.noise(&self.family.draw_parameters(rng)).powi(2));
        let noise = (squares.sum::<f64>() / BATCHES as f64).sqrt();
        for part in parts {
            covariance +=
                &part.covariance(&Points::new(design.inputs_of(part), &order), noise, rng);
        }
        Ok(Moments {
            mean: first.select(Axis(0), &ranks) * (intensity * coefficient[0]),
            covariance: covariance.select(Axis(0), &ranks).select(Axis(1), &ranks),
        })
    }
}
