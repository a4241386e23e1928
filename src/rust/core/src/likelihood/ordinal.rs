//! One of several ordered classes, counted from zero: P(y ≤ j) = F(cut_j − η). Weights are frequencies.
//!
//! One cut is zero, as η has an intercept. The parameters are the gaps between neighbouring cuts.

use serde::Deserialize;

use super::link::{FAR, Law, Link, with_law};
use super::{Conditional, Family, Loss, More, Noise, Reading, Rows};
use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::vector;
use crate::parameter::Parameter;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ordinal {
    /// The number of cuts below the one that is zero, and above it.
    below: u8,
    above: u8,
    link: Link,
    gap: LogUniform,
}

/// The log probability that η plus an error lies between y and the first further value.
struct Between<L>(L);

impl<L: Law> Loss for Between<L> {
    fn values(&self, lower: &[f64], [upper, _]: More, eta: &[f64], out: &mut [f64]) {
        vector::fold_triples(
            [lower, upper, eta],
            out,
            #[inline(always)]
            |_, [lower, upper, eta]| L::ln_between(lower - eta, upper - eta),
        );
    }

    /// Each law is log-concave, so the curvature that is observed can stand for the information.
    fn slopes(&self, lower: f64, [upper, _]: [f64; 2], eta: f64) -> (f64, f64) {
        const STEP: f64 = 0.02;
        let [left, middle, right] =
            [eta - STEP, eta, eta + STEP].map(|eta| L::ln_between(lower - eta, upper - eta));
        ((right - left) / (2.0 * STEP), (2.0 * middle - left - right).max(0.0) / (STEP * STEP))
    }
}

impl Ordinal {
    /// The two cuts of a class.
    fn bounds(&self, gaps: &[f64], class: usize) -> [f64; 2] {
        let zero = usize::from(self.below);
        let cut = |j: usize| match j {
            _ if j > gaps.len() => FAR,
            _ if j < zero => -gaps[j..zero].iter().sum::<f64>(),
            _ => gaps[zero..j].iter().sum(),
        };
        [class.checked_sub(1).map_or(-FAR, cut), cut(class)]
    }

    fn log_chance(&self, gaps: &[f64], class: usize, eta: f64) -> f64 {
        let [lower, upper] = self.bounds(gaps, class);
        with_law!(self.link, L => L::ln_between(lower - eta, upper - eta))
    }

    /// The log likelihood of the rows of one class.
    fn of_class(&self, gaps: &[f64], class: usize, [weights, eta]: &[Vec<f64>; 2]) -> f64 {
        let [lower, upper] = self.bounds(gaps, class);
        with_law!(self.link, L => vector::sum(
            weights,
            eta,
            #[inline(always)]
            move |weight, eta| weight * L::ln_between(lower - eta, upper - eta),
        ))
    }
}

impl Family for Ordinal {
    fn means(&self) -> usize {
        usize::from(self.below) + usize::from(self.above) + 2
    }

    fn hyperpriors(&self) -> Vec<(Parameter, LogUniform)> {
        (0..self.means() - 2).map(|j| (Parameter::hidden("gap").nth(j), self.gap)).collect()
    }

    /// A gap moves all the cuts beyond it, as seen from the one that is zero.
    fn update(&self, theta: &mut [f64], rows: Rows, rng: &mut Rng) {
        let mut members = vec![[Vec::new(), Vec::new()]; self.means()];
        for ((&y, &weight), &eta) in rows.y.iter().zip(rows.weights).zip(&rows.eta[0]) {
            let [weights, etas] = &mut members[(y as usize).min(self.means() - 1)];
            weights.push(weight);
            etas.push(eta);
        }
        for j in 0..theta.len() {
            let moved = if j < self.below.into() { 0..j + 2 } else { j + 1..self.means() };
            let log_likelihood = |gap: f64| {
                let gaps = [&theta[..j], &[gap], &theta[j + 1..]].concat();
                moved.clone().map(|class| self.of_class(&gaps, class, &members[class])).sum()
            };
            let sd = (1.0 + members[j + 1][0].iter().sum::<f64>()).sqrt().recip();
            theta[j] = self.gap.update_near(theta[j], sd, log_likelihood, rng);
        }
    }

    fn condition(&self, theta: &[f64], _: usize, _: Rows, out: &mut Conditional, _: &mut Rng) {
        out.loss = Some(with_law!(self.link, L => &Between(L)));
        for y in &mut out.y {
            let [lower, upper] = self.bounds(theta, *y as usize);
            *y = lower;
            out.more[0].push(upper);
        }
    }

    /// Each aspect is the probability of that class.
    fn mean(&self, class: usize, theta: &[f64], eta: &[f64], _: f64) -> f64 {
        exp(self.log_chance(theta, class, eta[0])).min(1.0)
    }

    fn observe(&self, theta: &[f64], eta: &[f64], weight: f64, noise: &mut Noise) -> f64 {
        let chances = Vec::from_iter((0..self.means()).map(|k| self.mean(k, theta, eta, weight)));
        random::category(&chances, &mut noise.rng) as f64
    }

    fn log_likelihood(
        &self,
        theta: &[f64],
        eta: &[f64],
        Reading { y, weight, .. }: Reading,
    ) -> f64 {
        weight * self.log_chance(theta, y as usize, eta[0])
    }
}
