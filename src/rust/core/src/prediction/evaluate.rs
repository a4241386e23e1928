//! The value of every draw at a batch of rows.

use ndarray::Array2;
use statrs::distribution::{ContinuousCDF, Normal};

use super::{Quantity, Request, beyond};
use crate::dictionary::Jump;
use crate::error::{Result, ensure};
use crate::model::{Design, Draw, Model};
use crate::numeric::random;
use crate::numeric::vector::add_scaled;
use crate::work::Progress;
use rand::seq::SliceRandom;

/// How far from the data a prediction may lie, in ranges of the data.
const FARTHEST: f64 = 1000.0;

/// A jump, and the interval outside which it is zero.
struct Located {
    jump: Jump,
    extent: (f64, f64),
}

pub struct Evaluator<'a> {
    model: &'a Model,
    draws: &'a [Draw],
    design: &'a Design,
    quantity: Quantity,
    progress: &'a Progress,
    /// By field and draw, the jumps that reach the design: the sampled ones and those beyond.
    jumps: Vec<Vec<Vec<Located>>>,
    /// A standard normal for each draw: evenly spaced quantiles, shuffled. All rows share them,
    /// which makes prediction bands smooth and precise.
    noise: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        model: &'a Model,
        draws: &'a [Draw],
        design: &'a Design,
        request: &Request,
        progress: &'a Progress,
    ) -> Result<Self> {
        let mut jumps = Vec::new();
        for (k, field) in model.fields.iter().enumerate() {
            let x = design.inputs.column(field.input);
            let (first, last) = x.fold((f64::MAX, f64::MIN), |(a, b), &x| (a.min(x), b.max(x)));
            ensure(first > -FARTHEST && last < FARTHEST, "a row lies too far beyond the data")?;
            let tiles = beyond::tiles(field, first, last);
            let reaching = |(draw, number): (&Draw, u64)| {
                progress.check()?;
                let (draw, keys) = (&draw.fields[k], [request.seed, number, k as u64]);
                let outer = tiles.iter().cloned().flatten();
                let all = draw
                    .jumps
                    .iter()
                    .copied()
                    .chain(outer.flat_map(|tile| beyond::jumps(field, draw, tile, keys)));
                let located =
                    all.map(|jump| Located { jump, extent: field.dictionary.extent(&jump.atom) });
                Ok(located.filter(|it| it.extent.0 <= last && it.extent.1 >= first).collect())
            };
            jumps.push(draws.iter().zip(0..).map(reaching).collect::<Result<_>>()?);
        }
        let quantile =
            |i: usize| Normal::standard().inverse_cdf((i as f64 + 0.5) / draws.len() as f64);
        let mut noise: Vec<f64> = (0..draws.len()).map(quantile).collect();
        noise.shuffle(&mut random::stream(&[request.seed]));
        Ok(Self { model, draws, design, quantity: request.quantity, progress, jumps, noise })
    }

    /// The quantity, short of any observation noise: one row for each draw.
    pub fn values(&self, rows: &[usize]) -> Result<Array2<f64>> {
        let mut values = Array2::zeros((self.draws.len(), rows.len()));
        if let Quantity::Field(k) = self.quantity {
            self.add_field(k, rows, &mut values)?;
        } else {
            for (draw, mut values) in self.draws.iter().zip(values.rows_mut()) {
                for (value, &row) in values.iter_mut().zip(rows) {
                    *value = draw.intercept + self.design.offset[row];
                }
            }
            for k in 0..self.model.fields.len() {
                self.add_field(k, rows, &mut values)?;
            }
        }
        self.progress.advance();
        Ok(values)
    }

    fn add_field(&self, k: usize, rows: &[usize], values: &mut Array2<f64>) -> Result<()> {
        let field = &self.model.fields[k];
        let input = |place: usize| self.design.inputs[(rows[place], field.input)];
        let mut places: Vec<usize> = (0..rows.len()).collect();
        places.sort_by(|&a, &b| input(a).total_cmp(&input(b)));
        let x: Vec<f64> = places.iter().map(|&place| input(place)).collect();
        let (mut sum, mut column) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        for (jumps, mut values) in self.jumps[k].iter().zip(values.rows_mut()) {
            self.progress.check()?;
            sum.fill(0.0);
            for Located { jump, extent } in jumps {
                if extent.0 <= x[x.len() - 1] && extent.1 >= x[0] {
                    let under =
                        x.partition_point(|&x| x < extent.0)..x.partition_point(|&x| x <= extent.1);
                    let column = &mut column[under.clone()];
                    field.dictionary.evaluate(&jump.atom, &x[under.clone()], column);
                    add_scaled(&mut sum[under], jump.coefficient, column);
                }
            }
            places.iter().zip(&sum).for_each(|(&place, sum)| values[place] += sum);
        }
        Ok(())
    }

    /// Turns expected responses into new observations.
    pub fn observe(&self, rows: &[usize], values: &mut Array2<f64>) {
        for ((draw, &noise), mut values) in
            self.draws.iter().zip(&self.noise).zip(values.rows_mut())
        {
            for (value, &row) in values.iter_mut().zip(rows) {
                *value = self.model.family.observe(
                    &draw.family,
                    *value,
                    self.design.weights[row],
                    noise,
                );
            }
        }
    }
}
