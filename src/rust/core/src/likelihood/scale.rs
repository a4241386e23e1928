//! The scale of a family whose errors add to its first predictor.

use crate::numeric::elementary::exp;

/// σ exp(η₂ / 2), where any second predictor η₂ is held within limits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NoiseScale {
    pub sigma: f64,
    pub limits: [f64; 2],
}

impl NoiseScale {
    /// The log of a row's variance over σ².
    #[inline(always)]
    pub fn held(&self, log_variance: f64) -> f64 {
        log_variance.max(self.limits[0]).min(self.limits[1])
    }

    #[inline(always)]
    pub fn at(&self, log_variance: f64) -> f64 {
        self.sigma * exp(0.5 * self.held(log_variance))
    }

    /// The scale of one row, given its predictors.
    pub fn of_row(&self, eta: &[f64]) -> f64 {
        eta.get(1).map_or(self.sigma, |&log_variance| self.at(log_variance))
    }

    /// The scale of every row, given each predictor's values.
    pub fn of_rows(self, eta: &[Vec<f64>]) -> Vec<f64> {
        let mut scales = vec![self.sigma; eta[0].len()];
        if let Some(log_variances) = eta.get(1) {
            crate::numeric::vector::map(log_variances, &mut scales, move |value| self.at(value));
        }
        scales
    }
}
