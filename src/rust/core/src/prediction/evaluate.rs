//! The value of every draw at a batch of rows.

use std::collections::HashMap;
use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, Axis};
use rand::RngCore;
use rand::seq::SliceRandom;
use statrs::distribution::{ContinuousCDF, Normal};

use super::{Quantity, Request, Summary, beyond, summary};
use crate::dictionary::{Jump, Points};
use crate::error::{Result, ensure};
use crate::gaussian::Gaussian;
use crate::likelihood::Noise;
use crate::model::{Design, Draw, FieldDraw, Model, Place, Placed};
use crate::numeric::random;
use crate::numeric::vector::add_scaled;
use crate::work::Progress;

pub struct Evaluator<'a> {
    model: &'a Model,
    draws: &'a [Draw],
    design: &'a Design,
    request: &'a Request,
    progress: &'a Progress,
    /// By field and draw, the jumps beyond the data that reach the design.
    outer: Vec<Vec<Vec<Jump>>>,
    /// For each part that any draw has, its weights, with one row for each draw.
    weights: Vec<Option<Array2<f64>>>,
    /// The noise of each draw. Its normals are evenly spaced quantiles, shuffled, which makes
    /// prediction bands precise.
    noise: Vec<Noise>,
    /// Where each row has noise of its own, its seed and each row's key.
    own_noise: Option<(u64, Vec<u64>)>,
}

/// A key for each row that depends on its values and not on its place. Equal rows are told apart
/// by how many came before.
fn row_keys(design: &Design) -> Vec<u64> {
    let mut seen = HashMap::new();
    let key = |row: usize| {
        let (inputs, rest) = (design.inputs.row(row), [design.offset[row], design.weights[row]]);
        let bits: Vec<u64> = inputs.iter().chain(&rest).map(|value| value.to_bits()).collect();
        let hash = random::stream(&bits).next_u64();
        hash.wrapping_add(*seen.entry(hash).and_modify(|count| *count += 1).or_insert(0))
    };
    (0..design.rows()).map(key).collect()
}

impl<'a> Evaluator<'a> {
    pub fn new(
        model: &'a Model,
        draws: &'a [Draw],
        design: &'a Design,
        request: &'a Request,
        progress: &'a Progress,
    ) -> Result<Self> {
        let exists = match request.quantity {
            Quantity::Link(predictor) => predictor < model.family.predictors(),
            Quantity::Terms { first, count } => first.saturating_add(count) <= model.terms.len(),
            Quantity::LogLikelihood => request.y.len() == design.rows(),
            _ => true,
        };
        ensure(exists, "the model has no such term")?;
        let outer = (0..model.fields.len())
            .map(|k| beyond::outer_jumps(model, k, draws, design, request.seed, progress))
            .collect::<Result<_>>()?;
        let quantile =
            |i: usize| Normal::standard().inverse_cdf((i as f64 + 0.5) / draws.len() as f64);
        let mut normals: Vec<f64> = (0..draws.len()).map(quantile).collect();
        normals.shuffle(&mut random::stream(&[request.seed]));
        let noise = normals
            .into_iter()
            .zip(0..)
            .map(|(normal, number)| Noise {
                normal,
                rng: random::stream(&[request.seed, u64::MAX, number]),
            })
            .collect();
        let own_noise = match (request.quantity, request.summary) {
            (Quantity::Replicate(seed), _) => Some((seed, (0..design.rows() as u64).collect())),
            (Quantity::Observation, Summary::Draws) => Some((request.seed, row_keys(design))),
            _ => None,
        };
        let weights = |(k, part): (usize, &Placed<Gaussian>)| {
            let shape = (draws.len(), part.basis.rank());
            let weights = Array2::from_shape_fn(shape, |(draw, j)| draws[draw].parts[k].weights[j]);
            weights.iter().any(|&weight| weight != 0.0).then_some(weights)
        };
        let weights = model.parts.iter().enumerate().map(weights).collect();
        Ok(Self { model, draws, design, request, progress, outer, weights, noise, own_noise })
    }

    /// The quantity, with one row for each draw, and its posterior mean.
    pub fn values(&self, rows: &[usize]) -> Result<(Array2<f64>, Array1<f64>)> {
        let family = &self.model.family;
        let with_mean = |values| {
            let mean = summary::mean(&values);
            self.progress.advance();
            (values, mean)
        };
        let links = match self.request.quantity {
            Quantity::Link(predictor) => return self.link(predictor, rows).map(with_mean),
            Quantity::Terms { first, count } => {
                return self.terms(first..first + count, rows).map(with_mean);
            }
            Quantity::Mean(0) | Quantity::Observation
                if self.own_noise.is_none() && family.affine(&self.draws[0].family).is_some() =>
            {
                return self.affine_values(rows);
            }
            _ => (0..family.predictors())
                .map(|predictor| self.link(predictor, rows))
                .collect::<Result<Vec<_>>>()?,
        };
        let mut eta = vec![0.0; links.len()];
        let mut respond = |response: &dyn Fn(usize, usize, &[f64]) -> f64| {
            Array2::from_shape_fn(links[0].dim(), |(number, place)| {
                eta.iter_mut().zip(&links).for_each(|(eta, link)| *eta = link[(number, place)]);
                response(number, rows[place], &eta)
            })
        };
        let theta = |number: usize, row: usize| {
            &self.draws[number].family[self.model.group(self.design, row)..]
        };
        if self.request.quantity == Quantity::LogLikelihood {
            return Ok(with_mean(respond(&|number, row, eta| {
                family.log_likelihood(
                    theta(number, row),
                    eta,
                    self.design.reading(row, self.request.y[row]),
                )
            })));
        }
        let aspect = if let Quantity::Mean(aspect) = self.request.quantity { aspect } else { 0 };
        let (means, mean) = with_mean(respond(&|number, row, eta| {
            family.mean(aspect, theta(number, row), eta, self.design.weights[row])
        }));
        if let Quantity::Mean(_) = self.request.quantity {
            return Ok((means, mean));
        }
        let observe = |number: usize, row: usize, eta: &[f64]| {
            family.observe(
                theta(number, row),
                eta,
                self.design.weights[row],
                &mut self.noise(number, row),
            )
        };
        Ok((respond(&observe), mean))
    }

    /// The same where the family is [affine](crate::likelihood::Family::affine).
    fn affine_values(&self, rows: &[usize]) -> Result<(Array2<f64>, Array1<f64>)> {
        let maps = self.draws.iter().filter_map(|draw| self.model.family.affine(&draw.family));
        let mut values = self.link(0, rows)?;
        for (mut values, [centre, scale, _]) in values.rows_mut().into_iter().zip(maps.clone()) {
            values.mapv_inplace(|eta| centre + scale * eta);
        }
        let mean = summary::mean(&values);
        if self.request.quantity == Quantity::Observation {
            let spreads: Array1<f64> =
                rows.iter().map(|&row| self.design.weights[row].sqrt().recip()).collect();
            for ((mut values, [.., sigma]), noise) in
                values.rows_mut().into_iter().zip(maps).zip(&self.noise)
            {
                values.scaled_add(sigma * noise.normal, &spreads);
            }
        }
        self.progress.advance();
        Ok((values, mean))
    }

    fn noise(&self, number: usize, row: usize) -> Noise {
        let Some((seed, keys)) = &self.own_noise else {
            return self.noise[number].clone();
        };
        let mut rng = random::stream(&[*seed, number as u64, keys[row]]);
        Noise { normal: random::normal(&mut rng), rng }
    }

    fn terms(&self, terms: Range<usize>, rows: &[usize]) -> Result<Array2<f64>> {
        let centre =
            |(number, _)| self.request.centres.get(number).map_or(0.0, |centre: &f64| -centre);
        let mut values = Array2::from_shape_fn((self.draws.len(), rows.len()), centre);
        for place in &self.model.terms[terms] {
            match *place {
                Place::Field(k) => self.add_field(k, rows, &mut values)?,
                Place::Part(k) => self.add_part(k, rows, &mut values),
            }
        }
        Ok(values)
    }

    fn link(&self, predictor: usize, rows: &[usize]) -> Result<Array2<f64>> {
        let offset = |row: usize| if predictor == 0 { self.design.offset[row] } else { 0.0 };
        let offsets: Array1<f64> = rows.iter().map(|&row| offset(row)).collect();
        let intercepts: Array1<f64> =
            self.draws.iter().map(|draw| draw.intercepts[predictor]).collect();
        let mut values = &intercepts.insert_axis(Axis(1)) + &offsets;
        let Model { fields, parts, .. } = self.model;
        for k in (0..parts.len()).filter(|&k| parts[k].predictor == predictor) {
            self.add_part(k, rows, &mut values);
        }
        for k in (0..fields.len()).filter(|&k| fields[k].predictor == predictor) {
            self.add_field(k, rows, &mut values)?;
        }
        Ok(values)
    }

    fn add_part(&self, k: usize, rows: &[usize], values: &mut Array2<f64>) {
        let Some(weights) = &self.weights[k] else { return };
        let part = &self.model.parts[k];
        let modes = part.basis.modes(&Points::new(self.design.inputs_of(part), rows));
        general_mat_mul(1.0, weights, &modes, 1.0, values);
    }

    fn add_field(&self, k: usize, rows: &[usize], values: &mut Array2<f64>) -> Result<()> {
        let field = &self.model.fields[k];
        let inputs = self.design.inputs_of(field);
        let mut places: Vec<usize> = (0..rows.len()).collect();
        places.sort_by(|&a, &b| inputs[(rows[a], 0)].total_cmp(&inputs[(rows[b], 0)]));
        let points =
            Points::new(inputs, &places.iter().map(|&place| rows[place]).collect::<Vec<_>>());
        let (mut sum, mut column) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
        for ((draw, outer), mut values) in
            self.draws.iter().zip(&self.outer[k]).zip(values.rows_mut())
        {
            self.progress.check()?;
            sum.fill(0.0);
            let FieldDraw { mixture, jumps, .. } = &draw.fields[k];
            for Jump { coefficient, atom } in jumps.iter().chain(outer) {
                let under = points.within(field.dictionary.extent(atom));
                if !under.is_empty() {
                    field.dictionary.evaluate(
                        mixture,
                        atom,
                        &points,
                        under.clone(),
                        &mut column[under.clone()],
                    );
                    add_scaled(&mut sum[under.clone()], *coefficient, &column[under]);
                }
            }
            places.iter().zip(&sum).for_each(|(&place, sum)| values[place] += sum);
        }
        Ok(())
    }
}
