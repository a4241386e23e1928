//! The prior on a spectral peak's width: lognormal around a learned trend along the axis.
//!
//! The learned values are the spread of log widths, then the trend's log width at each knot. The
//! trend is linear between knots. A knot's value is normal, cut below at the spacing of the points,
//! and above at a ceiling that tells peaks from the background.

use serde::Deserialize;

use crate::dictionary::Jump;
use crate::error::{Result, ensure};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::special::normal_density;
use crate::parameter::Parameter;
use crate::spec::positive;

/// If this many draws all pass the ceiling, a knot keeps its value.
const MOST_TRIES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trend {
    knots: Vec<f64>,
    /// At each knot, the mean and the lower bound of the prior.
    means: Vec<f64>,
    floors: Vec<f64>,
    #[serde(deserialize_with = "positive")]
    sd: f64,
    ceiling: f64,
    spread: LogUniform,
}

impl Trend {
    pub fn check(&self) -> Result<()> {
        let Self { knots, means, floors, .. } = self;
        let aligned = knots.len() > 1 && means.len() == knots.len() && floors.len() == knots.len();
        ensure(aligned && knots.is_sorted_by(|a, b| a < b), "the trend of widths is malformed")
    }

    pub fn start(&self) -> Vec<f64> {
        let levels = self
            .means
            .iter()
            .zip(&self.floors)
            .map(|(mean, floor)| mean.min(self.ceiling).max(*floor));
        std::iter::once(self.spread.upper).chain(levels).collect()
    }

    /// The log widths stay on the standard scale.
    pub fn names(&self) -> Vec<Parameter> {
        let levels = (0..self.knots.len()).map(|knot| Parameter::hidden("log_width").nth(knot));
        std::iter::once(Parameter::hidden("width_spread")).chain(levels).collect()
    }

    /// The knot below a location, and the location's share of the way to the next.
    fn place(&self, location: f64) -> (usize, f64) {
        let below = self.knots[1..self.knots.len() - 1].partition_point(|&knot| knot <= location);
        let share = (location - self.knots[below]) / (self.knots[below + 1] - self.knots[below]);
        (below, share.clamp(0.0, 1.0))
    }

    pub fn log_width(&self, values: &[f64], location: f64) -> f64 {
        let (below, share) = self.place(location);
        (1.0 - share) * values[1 + below] + share * values[2 + below]
    }

    pub fn draw_width(&self, values: &[f64], location: f64, rng: &mut Rng) -> f64 {
        (self.log_width(values, location) + values[0] * random::normal(rng)).exp()
    }

    /// The density of the log width.
    pub fn density(&self, values: &[f64], location: f64, width: f64) -> f64 {
        let deviate = (width.ln() - self.log_width(values, location)) / values[0];
        normal_density(deviate) / values[0]
    }

    /// Redraws the values given the atoms. With no atoms that is a draw from their prior.
    pub fn update(&self, values: &mut [f64], jumps: &[Jump], rng: &mut Rng) {
        let peaks: Vec<_> =
            jumps.iter().map(|jump| (jump.atom.location, jump.atom.width.ln())).collect();
        for knot in 0..self.knots.len() {
            let before = std::mem::take(&mut values[1 + knot]);
            let (mut precision, unit) = (self.sd.powi(-2), values[0].powi(-2));
            let mut weighted_sum = precision * self.means[knot];
            for &(location, log_width) in &peaks {
                let weight = match self.place(location) {
                    (below, share) if below == knot => 1.0 - share,
                    (below, share) if below + 1 == knot => share,
                    _ => continue,
                };
                precision += unit * weight * weight;
                weighted_sum += unit * weight * (log_width - self.log_width(values, location));
            }
            let (mean, sd) = (weighted_sum / precision, precision.sqrt().recip());
            let mut draws = (0..MOST_TRIES)
                .map(|_| mean + sd * random::normal_above((self.floors[knot] - mean) / sd, rng));
            values[1 + knot] = draws.find(|&draw| draw <= self.ceiling).unwrap_or(before);
        }
        let residuals =
            peaks.iter().map(|&(location, log_width)| log_width - self.log_width(values, location));
        let squares: f64 = residuals.map(|residual| residual * residual).sum();
        let log_likelihood =
            |spread: f64| -(peaks.len() as f64) * spread.ln() - 0.5 * squares / (spread * spread);
        values[0] = self.spread.update(values[0], log_likelihood, rng);
    }
}
