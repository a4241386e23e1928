//! A positive hyperparameter that is fixed or learned, and its slice sampler.

use serde::Deserialize;

use super::random::{self, Rng};

/// The window of [`LogUniform::update_near`] spans this many standard deviations. One time in this many it
/// covers the whole range instead, in case the standard deviation was guessed far too low.
const WINDOW_SDS: f64 = 6.0;
const WHOLE_WINDOWS: usize = 6;

/// A slice that has shrunk to this share of the range keeps the current value. Only rounding or a NaN
/// likelihood leads there.
const NARROWEST_SLICE: f64 = 1e-12;

/// A log-uniform prior. Equal bounds fix the value.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub struct LogUniform {
    pub lower: f64,
    pub upper: f64,
    log_span: f64,
}

/// One number is a fixed value, and two are the bounds of one that is learned.
impl TryFrom<Vec<f64>> for LogUniform {
    type Error = String;

    fn try_from(bounds: Vec<f64>) -> Result<Self, String> {
        match *bounds {
            [value] if value > 0.0 => Ok(Self::new(value, value)),
            [lower, upper] if 0.0 < lower && lower <= upper => Ok(Self::new(lower, upper)),
            _ => Err(format!("{bounds:?} is not a positive number or range")),
        }
    }
}

impl LogUniform {
    pub fn new(lower: f64, upper: f64) -> Self {
        Self { lower, upper, log_span: (upper / lower).ln() }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }

    /// The value that has `share` of the prior below it.
    pub fn quantile(&self, share: f64) -> f64 {
        (self.lower * (share * self.log_span).exp()).clamp(self.lower, self.upper)
    }

    /// The share of the prior below `value`.
    pub fn share(&self, value: f64) -> f64 {
        (value / self.lower).ln() / self.log_span()
    }

    pub fn log_span(&self) -> f64 {
        self.log_span
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        self.quantile(random::uniform(rng))
    }

    /// One slice-sampling update (Neal 2003), which shrinks from the whole range.
    pub fn update(&self, current: f64, log_likelihood: impl Fn(f64) -> f64, rng: &mut Rng) -> f64 {
        self.slice(current, (0.0, 1.0), log_likelihood, rng)
    }

    /// The same for a costly likelihood, whose standard deviation in the log is about `sd`. It shrinks
    /// from a window around the current value, which is now and then a wide one.
    pub fn update_near(
        &self,
        current: f64,
        sd: f64,
        log_likelihood: impl Fn(f64) -> f64,
        rng: &mut Rng,
    ) -> f64 {
        let length = if random::one_in(WHOLE_WINDOWS, rng) {
            2.0
        } else {
            WINDOW_SDS * sd / self.log_span()
        };
        let left = self.share(current) - length * random::uniform(rng);
        self.slice(current, (left.max(0.0), (left + length).min(1.0)), log_likelihood, rng)
    }

    fn slice(
        &self,
        current: f64,
        (mut left, mut right): (f64, f64),
        log_likelihood: impl Fn(f64) -> f64,
        rng: &mut Rng,
    ) -> f64 {
        if self.lower == self.upper {
            return self.lower;
        }
        let level = log_likelihood(current) - random::exponential(rng);
        let here = self.share(current);
        while right - left > NARROWEST_SLICE {
            let share = random::between(left, right, rng);
            let value = self.quantile(share);
            if log_likelihood(value) > level {
                return value;
            }
            *(if share < here { &mut left } else { &mut right }) = share;
        }
        current
    }
}
