//! The small jumps of a field over several predictors, as a Gaussian process.
//!
//! A finite Lévy measure drops countless tiny atoms, whose sum is close to a Gaussian process. Here it
//! is Σ z_k φ_k(x), over the leading modes φ_k of a fixed covariance, with independent normal weights.
//! Their law has a size, which is zero or log-uniform, and a tilt toward smooth or rough modes.

mod covariance;
mod modes;

use ndarray::Array2;

use crate::dictionary::Points;
use crate::error::{Result, ensure};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::vector::Buffer;
use crate::settings::Settings;
use covariance::Covariance;

/// The tilt is uniform up to this far from zero.
pub const STEEPEST: f64 = 0.4;

pub struct Process {
    covariance: Covariance,
    /// Each row gives a mode as a weighted sum of the covariances with the centres.
    modes: Array2<f64>,
    pub size: LogUniform,
    /// The prior probability that the size is not zero.
    pub chance: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProcessDraw {
    pub size: f64,
    pub tilt: f64,
    pub weights: Vec<f64>,
}

impl ProcessDraw {
    pub fn is_present(&self) -> bool {
        self.size > 0.0
    }
}

/// The prior standard deviation of each weight in turn.
pub fn deviations(size: f64, tilt: f64) -> impl Iterator<Item = f64> {
    (4..).map(move |k| size * exp(tilt * ln(f64::from(k) / 24.0)))
}

/// The setting `modes` of a process with these other settings: at most `rank` rows, one after another.
pub fn leading_modes(settings: &Settings, rank: usize) -> Result<Vec<f64>> {
    Ok(modes::leading(&Covariance::new(settings)?.among_centres(), rank).into_iter().collect())
}

impl Process {
    /// A process for a field with this many inputs.
    pub fn new(settings: &Settings, inputs: usize) -> Result<Self> {
        let covariance = Covariance::new(settings)?;
        ensure(covariance.inputs() == inputs, "a process does not match its field")?;
        Ok(Self {
            modes: settings.matrix("modes", covariance.centres())?,
            covariance,
            size: LogUniform::read(settings, "size")?,
            chance: settings.positive("chance")?,
        })
    }

    /// Each mode's values at the points.
    pub fn evaluate(&self, points: &Points) -> Vec<Buffer> {
        let values = self.values(points);
        values.rows().into_iter().map(|mode| Buffer::padded(mode.iter().copied())).collect()
    }

    fn values(&self, points: &Points) -> Array2<f64> {
        self.modes.dot(&self.covariance.at(points))
    }

    /// The prior covariance among the points, by Monte Carlo over the size and the tilt.
    pub fn covariance(&self, points: &Points, rng: &mut Rng) -> Array2<f64> {
        const DRAWS: usize = 100_000;
        let mut variances = Array2::<f64>::zeros((self.modes.nrows(), 1));
        for _ in 0..DRAWS {
            let sds = deviations(self.size.draw(rng), random::between(-STEEPEST, STEEPEST, rng));
            variances.iter_mut().zip(sds).for_each(|(sum, sd)| *sum += sd * sd);
        }
        let values = self.values(points);
        values.t().dot(&(&values * &variances)) * (self.chance / DRAWS as f64)
    }

    /// The state from which a chain starts. It is far from absence, which is easier to reach than to leave.
    pub fn start(&self) -> ProcessDraw {
        let weights = vec![0.0; self.modes.nrows()];
        ProcessDraw { size: self.size.quantile(0.75), tilt: 0.0, weights }
    }

    pub fn draw(&self, rng: &mut Rng) -> ProcessDraw {
        let is_present = random::uniform(rng) < self.chance;
        self.draw_at(if is_present { self.size.draw(rng) } else { 0.0 }, rng)
    }

    /// A draw from the prior given the size.
    pub fn draw_at(&self, size: f64, rng: &mut Rng) -> ProcessDraw {
        let tilt = random::between(-STEEPEST, STEEPEST, rng);
        let deviations = deviations(size, tilt).take(self.modes.nrows());
        ProcessDraw { size, tilt, weights: deviations.map(|sd| sd * random::normal(rng)).collect() }
    }
}
