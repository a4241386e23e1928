//! Summaries of a sample, as R defines them.

/// The median of the absolute value of a standard normal.
pub const MEDIAN_NORMAL_SIZE: f64 = 0.6745;

pub fn mean(x: &[f64]) -> f64 {
    x.iter().sum::<f64>() / x.len() as f64
}

pub fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let (a, b) = (mean(x), mean(y));
    x.iter().zip(y).map(|(x, y)| (x - a) * (y - b)).sum::<f64>() / (x.len() as f64 - 1.0)
}

pub fn variance(x: &[f64]) -> f64 {
    covariance(x, x)
}

/// The quantile of type 7, among the values that are not NaN. It is NaN if there are none.
pub fn quantile(x: impl IntoIterator<Item = f64>, probability: f64) -> f64 {
    let mut x: Vec<f64> = x.into_iter().filter(|x| !x.is_nan()).collect();
    x.sort_by(f64::total_cmp);
    let place = probability * (x.len() as f64 - 1.0);
    let [low, high] =
        [place.floor(), place.ceil()].map(|i| x.get(i as usize).copied().unwrap_or(f64::NAN));
    if low == high { low } else { (1.0 - place.fract()) * low + place.fract() * high }
}

pub fn median(x: &[f64]) -> f64 {
    quantile(x.iter().copied(), 0.5)
}

/// Each value less the one `lag` places before it.
pub fn differences(x: &[f64], lag: usize) -> Vec<f64> {
    x.iter().skip(lag).zip(x).map(|(later, earlier)| later - earlier).collect()
}

/// The sums of the first 0, 1, 2, … values.
pub fn running_sums(x: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, x: f64| {
        *sum += x;
        Some(*sum)
    };
    std::iter::once(0.0).chain(x).scan(0.0, add).collect()
}
