//! The weights of a long Gaussian part that an update does not integrate out.
//!
//! If they stood still, they would pin the hyperparameters. So each gets a made-up reading, about as precise as
//! the data make it, and keeps its deviate from its posterior given that reading (Murray and Adams 2010). A
//! weight that the data fix then stays, and one that they do not see follows its prior.

use crate::numeric::random::{self, Rng};

/// A weight's new value when its prior standard deviation changes, and the log ratio of its reading's marginal
/// densities. The `precision` must depend on neither the weight nor its prior.
pub fn follow(weight: f64, precision: f64, sds: [f64; 2], rng: &mut Rng) -> (f64, f64) {
    // The reading, times the root of its precision.
    let reading = precision.sqrt() * weight + random::normal(rng);
    let [(mean, spread, evidence), (next_mean, next_spread, next_evidence)] = sds.map(|sd| {
        let inflation = 1.0 + precision * sd * sd;
        let evidence = -0.5 * (reading * reading / inflation + inflation.ln());
        (sd * sd * precision.sqrt() * reading / inflation, sd / inflation.sqrt(), evidence)
    });
    let deviate = if spread > 0.0 { (weight - mean) / spread } else { random::normal(rng) };
    (next_mean + next_spread * deviate, next_evidence - evidence)
}
