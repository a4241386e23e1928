//! Guided births of waves. A wave that lasts for many cycles fits only within a fraction of a cycle of its
//! true count, which blind births would never hit. So some go to the peaks of the data's periodogram. These
//! targets are fixed, and change only the proposal.

use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use super::Axis;
use super::guide::FEWEST_ROWS;
use crate::dictionary::{Atom, Region};
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::statistics::{mean, median};

/// The share of births that are waves, where there is a target and the region holds the widest atoms.
const SHARE: f64 = 0.1;

/// A guided wave is at least this share of the widest that the prior allows.
const LEAST_WIDTH: f64 = 0.05;

/// The periodogram has at least this many frequencies for each cycle over the axis.
const PADDING: usize = 2;

/// A peak is the highest within the first number of cycles. Its background is the median over a stretch of
/// the second, so that noise need not be white.
const NEAR: usize = 4;
const STRETCH: usize = 128;

/// Noise alone gives a peak with a chance of about e to the minus this.
const SURPRISE: f64 = 7.0;

const MOST_TARGETS: usize = 8;

/// The frequencies of the peaks, in cycles over the axis.
#[derive(Default)]
#[cfg_attr(test, derive(serde::Deserialize))]
pub struct Waves(Vec<f64>);

impl Waves {
    /// `x` lies within [0, 1], and may be uneven.
    pub fn find(x: &[f64], y: &[f64]) -> Self {
        if x.len() < FEWEST_ROWS {
            return Self::default();
        }
        let (powers, step) = periodogram(x, y);
        let [near, stretch] = [NEAR, STRETCH].map(|cycles| (cycles as f64 / step) as usize);
        // The power of noise is exponential, and its median is log 2 times its mean.
        let limit = ((powers.len() as f64).ln() + SURPRISE) / std::f64::consts::LN_2;
        let mut peaks = Vec::new();
        for start in (0..powers.len()).step_by(stretch) {
            let end = powers.len().min(start + stretch);
            let background = median(&powers[end.saturating_sub(stretch)..end]);
            let is_peak = |&i: &usize| {
                powers[i] > limit * background
                    && powers[i - near..=i + near].iter().all(|&power| power <= powers[i])
            };
            peaks.extend((start.max(near)..end.min(powers.len() - near)).filter(is_peak));
        }
        peaks.sort_by(|&a, &b| powers[b].total_cmp(&powers[a]));
        // The top of the parabola through the amplitudes at a peak and beside it.
        let frequency = |&i: &usize| {
            let [left, top, right] = [i - 1, i, i + 1].map(|i| powers[i].sqrt());
            step * (i as f64 + 0.5 * (left - right) / (left - 2.0 * top + right))
        };
        Self(peaks.iter().map(frequency).filter(|it| it.is_finite()).take(MOST_TARGETS).collect())
    }

    pub fn highest(&self) -> f64 {
        self.0.iter().copied().fold(0.0, f64::max)
    }
}

/// The powers up to half a cycle for each row, and the step between their frequencies. Each reading is
/// shared between the two points of a fine grid around it (Press and Rybicki 1989).
fn periodogram(x: &[f64], y: &[f64]) -> (Vec<f64>, f64) {
    let (length, level) = ((2 * PADDING * x.len()).next_power_of_two(), mean(y));
    let mut grid = vec![Complex32::ZERO; length];
    for (x, y) in x.iter().zip(y) {
        let place = x.clamp(0.0, 1.0) * (length / PADDING) as f64;
        grid[place as usize].re += ((1.0 - place.fract()) * (y - level)) as f32;
        grid[place as usize + 1].re += (place.fract() * (y - level)) as f32;
    }
    FftPlanner::new().plan_fft_forward(length).process(&mut grid);
    let powers = grid[..PADDING * x.len() / 2].iter().map(|sum| f64::from(sum.norm_sqr()));
    (powers.collect(), (PADDING as f64).recip())
}

impl Axis {
    /// The number of the first generator that is a wave.
    pub(super) fn wave_generator(&self) -> Option<usize> {
        self.entries.iter().position(|entry| entry.generator.as_wave().is_some())
    }

    /// That generator and the widths of its guided atoms, if a region's births include them.
    fn guided_waves(&self, region: &Region) -> Option<(usize, LogUniform)> {
        let is_open = !self.waves.0.is_empty() && region.widths.1.is_infinite();
        let generator = self.wave_generator().filter(|_| is_open)?;
        let LogUniform { lower, upper, .. } = self.entries[generator].widths.range;
        Some((generator, LogUniform::new(lower.max(LEAST_WIDTH * upper), upper)))
    }

    /// `None` if this birth is to be of another kind.
    pub(super) fn draw_wave(&self, region: &Region, rng: &mut Rng) -> Option<Atom> {
        let (generator, widths) =
            self.guided_waves(region).filter(|_| random::uniform(rng) < SHARE)?;
        let mut atom =
            Atom::plain(generator, random::uniform(rng), widths.draw(rng), Default::default());
        let frequency = self.waves.0[random::index(self.waves.0.len(), rng)];
        self.entries[generator].generator.as_wave()?.draw_near(frequency, &mut atom, rng);
        Some(atom)
    }

    /// The density of a birth, given that of the `other` kinds.
    pub(super) fn density_with_waves(&self, region: &Region, atom: &Atom, other: f64) -> f64 {
        let Some((generator, widths)) = self.guided_waves(region) else { return other };
        let is_reached = atom.generator == generator
            && widths.contains(atom.width)
            && (0.0..1.0).contains(&atom.location);
        let wave = self.entries[generator].generator.as_wave().filter(|_| is_reached);
        let shapes = wave
            .map_or(0.0, |wave| self.waves.0.iter().map(|&it| wave.density_near(it, atom)).sum());
        (1.0 - SHARE) * other + SHARE * shapes / (self.waves.0.len() as f64 * widths.log_span())
    }
}

#[test]
fn only_a_cycle_is_targeted_among_uneven_times_and_red_noise() {
    let rng = &mut random::stream(&[]);
    let mut x: Vec<f64> = (0..5000).map(|_| random::uniform(rng)).collect();
    x.sort_by(f64::total_cmp);
    let mut error = 0.0;
    let mut reading = |x: &f64| {
        error = 0.7 * error + random::normal(rng);
        error + (6.0 * x).sin() + f64::from(*x > 0.6)
    };
    let y: Vec<f64> = x.iter().map(&mut reading).collect();
    assert!(Waves::find(&x, &y).0.is_empty());
    let with_cycle = |(x, y): (&f64, &f64)| y + (std::f64::consts::TAU * 417.3 * x).sin();
    let Waves(found) = Waves::find(&x, &x.iter().zip(&y).map(with_cycle).collect::<Vec<_>>());
    assert!(found.len() == 1 && (found[0] - 417.3).abs() < 0.1, "{found:?}");
}
