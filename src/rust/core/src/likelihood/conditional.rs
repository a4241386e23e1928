//! The likelihood of one linear predictor, and its quadratic approximation.

use std::ops::Range;
use std::sync::Arc;

use crate::numeric::vector::{self, Buffer};

/// A loss is summed over this many rows at a time, which stay in the cache.
const RUN: usize = 512;

/// Up to two further values of each row, for a loss that needs them. One that it does not need is empty.
pub type More<'a> = [&'a [f64]; 2];

/// Those values in some of the rows.
pub fn more_in(more: &[Vec<f64>; 2], rows: Range<usize>) -> More<'_> {
    more.each_ref().map(|values| values.get(rows.clone()).unwrap_or_default())
}

/// A log likelihood ℓ(y, η) that is not quadratic in η.
pub trait Loss: Sync {
    /// Writes ℓ for each row, up to terms free of η.
    fn values(&self, y: &[f64], more: More, eta: &[f64], out: &mut [f64]);

    /// The score dℓ/dη and the Fisher information.
    fn slopes(&self, y: f64, more: [f64; 2], eta: f64) -> (f64, f64);
}

/// A log likelihood of a whole predictor that is no sum over its rows.
pub trait Whole: Send + Sync {
    fn log_likelihood(&self, eta: &[f64]) -> f64;
}

/// Σ weight × ℓ(y, scale × (η + shift)). Without a loss, ℓ is -(y - η)² / 2.
#[derive(Default)]
pub struct Conditional {
    pub loss: Option<&'static dyn Loss>,
    pub y: Vec<f64>,
    pub more: [Vec<f64>; 2],
    pub weights: Vec<f64>,
    pub shift: Vec<f64>,
    /// Empty if every scale is one.
    pub scale: Vec<f64>,
    /// Any limits within which η is held before it is shifted. There is then no scale.
    pub limits: Option<[f64; 2]>,
    /// A further term, for which there must be a loss too.
    pub whole: Option<Arc<dyn Whole>>,
}

/// A Gaussian log likelihood for a change δ in the linear predictor:
/// Σ score δ - precision δ² / 2.
#[derive(Debug, Clone, Default)]
pub struct Quadratic {
    pub precision: Buffer,
    pub score: Buffer,
}

impl Quadratic {
    pub fn zeros(rows: usize) -> Self {
        Self { precision: Buffer::filled(rows, 0.0), score: Buffer::filled(rows, 0.0) }
    }
}

struct Flat;

impl Loss for Flat {
    fn values(&self, _: &[f64], _: More, _: &[f64], out: &mut [f64]) {
        out.fill(0.0);
    }

    fn slopes(&self, _: f64, _: [f64; 2], _: f64) -> (f64, f64) {
        (0.0, 0.0)
    }
}

/// No row of an approximation pulls the predictor farther than this. A rare event would otherwise
/// pull without limit.
const LONGEST_PULL: f64 = 6.0;

impl Conditional {
    pub fn reset(&mut self, y: &[f64], weights: &[f64]) {
        (self.loss, self.limits, self.whole) = (None, None, None);
        y.clone_into(&mut self.y);
        weights.clone_into(&mut self.weights);
        self.scale.clear();
        self.more.iter_mut().for_each(Vec::clear);
        self.shift.clear();
        self.shift.resize(y.len(), 0.0);
    }

    /// Becomes a likelihood that is all in its `whole` term.
    pub fn replace_by(&mut self, whole: Arc<dyn Whole>) {
        self.loss = Some(&Flat);
        self.whole = Some(whole);
    }

    /// The log likelihood of a predictor, up to a constant. There must be a loss.
    pub fn log_likelihood(&self, eta: &[f64]) -> f64 {
        let Some(loss) = self.loss else { return f64::NAN };
        let mut total = self.whole.as_ref().map_or(0.0, |whole| whole.log_likelihood(eta));
        let [mut arguments, mut values] = [[0.0; RUN]; 2];
        for (eta, start) in eta.chunks(RUN).zip((0..).step_by(RUN)) {
            let rows = start..start + eta.len();
            let (arguments, values) = (&mut arguments[..eta.len()], &mut values[..eta.len()]);
            let [lower, upper] = self.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            vector::map_pairs(eta, &self.shift[rows.clone()], arguments, move |eta, shift| {
                eta.max(lower).min(upper) + shift
            });
            if let Some(scales) = self.scale.get(rows.clone()) {
                vector::multiply(scales, arguments, |scale| scale);
            }
            loss.values(
                &self.y[rows.clone()],
                more_in(&self.more, rows.clone()),
                arguments,
                values,
            );
            total += vector::sum(&self.weights[rows], values, |weight, value| weight * value);
        }
        total
    }

    /// Lowers the weights, here and in the quadratic, until the mean squared Pearson residual is at
    /// most `tolerated`. A family with no scale to learn would otherwise meet a poor start with its
    /// full precision, and fill the field with huge atoms that cancel.
    pub fn temper(&mut self, tolerated: f64, quadratic: &mut Quadratic) {
        let rows = quadratic.score.iter().zip(quadratic.precision.iter());
        let squares: f64 = rows.filter(|row| *row.1 > 0.0).map(|(s, p)| s * s / p).sum();
        let power = tolerated * self.y.len() as f64 / squares;
        if power < 1.0 {
            let parts = [&mut self.weights[..], &mut quadratic.score, &mut quadratic.precision];
            parts.into_iter().flatten().for_each(|value| *value *= power);
        }
    }

    /// Without a loss, writes the score at `eta`.
    pub fn centre(&self, eta: &[f64], out: &mut Quadratic) {
        for (((score, weight), y), eta) in
            out.score.iter_mut().zip(&self.weights).zip(&self.y).zip(eta)
        {
            *score = weight * (y - eta);
        }
    }

    /// The quadratic in the change from `eta`. A loss is expanded about `expansion_point`, which must not
    /// follow the state, or the approximation would not be a fixed proposal.
    pub fn approximate(&self, eta: &[f64], expansion_point: &[f64], out: &mut Quadratic) {
        let Some(loss) = self.loss else {
            out.precision.copy_from_slice(&self.weights);
            return self.centre(eta, out);
        };
        for i in 0..eta.len() {
            let scale = self.scale.get(i).copied().unwrap_or(1.0);
            let point = expansion_point[i];
            let held = self.limits.map_or(point, |[lower, upper]| point.max(lower).min(upper));
            let more = self.more.each_ref().map(|values| values.get(i).copied().unwrap_or(0.0));
            let (score, information) = loss.slopes(self.y[i], more, scale * (held + self.shift[i]));
            let (score, information) = (scale * score, scale * scale * information);
            let curvature = information.max(score.abs() / LONGEST_PULL);
            out.precision[i] = self.weights[i] * curvature;
            out.score[i] = self.weights[i] * (score - curvature * (eta[i] - expansion_point[i]));
        }
    }
}
