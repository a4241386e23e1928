//! Means and bands of a batch whose rows are draws.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ndarray::{Array1, Array2};

pub fn mean(values: &Array2<f64>) -> Array1<f64> {
    let mut sum = Array1::zeros(values.ncols());
    values.rows().into_iter().for_each(|draw| sum += &draw);
    sum / values.nrows() as f64
}

/// The quantile of R's type 1, which is always one of the values, so that counts stay whole.
/// It reorders them.
fn quantile(values: &mut [f64], probability: f64) -> f64 {
    let rank = (probability * values.len() as f64 - 1e-9).ceil() as usize;
    *values.select_nth_unstable_by(rank.clamp(1, values.len()) - 1, f64::total_cmp).1
}

/// The mean and the central interval at each point, with both arms stretched by `multiple`.
pub fn band(values: &Array2<f64>, mean: &Array1<f64>, level: f64, multiple: f64) -> Array2<f64> {
    let mut draws = Vec::new();
    let bands = values.columns().into_iter().zip(mean).map(|(column, &mean)| {
        draws.clear();
        draws.extend(column);
        let [lower, upper] = [-level, level].map(|side| quantile(&mut draws, 0.5 + 0.5 * side));
        let stretch = (multiple - 1.0) * 0.5 * (upper - lower);
        [mean, lower - stretch, upper + stretch]
    });
    bands.collect::<Vec<_>>().into()
}

/// For each draw, the farthest that it strays from the centre of the pointwise band, in
/// half-widths of that band. Non-negative doubles order as their bits do.
pub struct Strays(Vec<AtomicU64>);

impl Strays {
    pub fn new(draws: usize) -> Self {
        Self((0..draws).map(|_| AtomicU64::new(0)).collect())
    }

    pub fn record(&self, values: &Array2<f64>, level: f64) {
        let band = band(values, &mean(values), level, 1.0);
        for (farthest, draw) in self.0.iter().zip(values.rows()) {
            let strays = draw.iter().zip(band.rows()).filter(|(_, ends)| ends[2] > ends[1]);
            let stray = strays
                .map(|(value, ends)| (2.0 * value - ends[1] - ends[2]).abs() / (ends[2] - ends[1]));
            farthest.fetch_max(stray.fold(0.0, f64::max).to_bits(), Relaxed);
        }
    }

    /// The stretch that makes the band hold `level` of the draws whole.
    pub fn multiple(&self, level: f64) -> f64 {
        let mut strays: Vec<f64> =
            self.0.iter().map(|bits| f64::from_bits(bits.load(Relaxed))).collect();
        quantile(&mut strays, level).max(1.0)
    }
}
