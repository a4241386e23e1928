//! One of several classes, counted from zero, with a linear predictor for each under the softmax.

use serde::Deserialize;

use super::binomial::Logit;
use super::{Conditional, Family, Noise, Reading, Rows};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Multiclass {
    classes: usize,
}

fn log_sum_exp(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = values.clone().fold(f64::MIN, f64::max);
    largest + ln(values.map(|value| exp(value - largest)).sum())
}

impl Family for Multiclass {
    fn predictors(&self) -> usize {
        self.classes
    }

    fn response_of(&self, class: usize, y: f64) -> Option<f64> {
        Some(f64::from(y == class as f64))
    }

    /// Given the others, one class is a logistic regression against the rest.
    fn condition(&self, _: &[f64], class: usize, rows: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(&Logit);
        for (i, (y, shift)) in out.y.iter_mut().zip(&mut out.shift).enumerate() {
            *y = f64::from(*y == class as f64);
            *shift = -log_sum_exp(
                (0..self.classes).filter(|&other| other != class).map(|other| rows.eta[other][i]),
            );
        }
    }

    /// Each aspect is the probability of that class.
    fn mean(&self, class: usize, _: &[f64], eta: &[f64], _: f64) -> f64 {
        exp(eta[class] - log_sum_exp(eta.iter().copied()))
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let chances: Vec<f64> =
            (0..self.classes).map(|class| self.mean(class, theta, eta, weight)).collect();
        random::category(&chances, &mut noise.rng) as f64
    }

    fn log_likelihood(&self, _: &[f64], eta: &[f64], Reading { y, weight, .. }: Reading) -> f64 {
        weight * (eta.get(y as usize).unwrap_or(&f64::NAN) - log_sum_exp(eta.iter().copied()))
    }
}
