//! Matérn's covariance in the plane, at unit variance.

use std::f64::consts::PI;

use serde::Deserialize;

use crate::numeric::elementary::exp;
use crate::numeric::random::{self, Rng};
use crate::numeric::vector;
use crate::serial::SMOOTH_RATE;
use crate::spec::positive;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Matern {
    /// Whether ν is 3/2. Otherwise it is 1/2.
    #[serde(rename = "smooth")]
    is_smooth: bool,
    /// The distance at which the correlation has fallen to 1/e.
    #[serde(deserialize_with = "positive")]
    pub range: f64,
}

impl Matern {
    pub fn nu(self) -> f64 {
        if self.is_smooth { 1.5 } else { 0.5 }
    }

    pub fn with_range(self, range: f64) -> Self {
        Self { range, ..self }
    }

    pub fn kappa(self) -> f64 {
        (if self.is_smooth { SMOOTH_RATE } else { 1.0 }) / self.range
    }

    /// The covariance of one place with each of some others.
    pub fn at(self, place: [f64; 2], [east, north]: [&[f64]; 2], out: &mut [f64]) {
        let (kappa, slope) = (self.kappa(), self.nu() - 0.5);
        vector::map_pairs(
            east,
            north,
            out,
            #[inline(always)]
            move |east, north| {
                let z = kappa * ((east - place[0]).powi(2) + (north - place[1]).powi(2)).sqrt();
                (1.0 + slope * z) * exp(-z)
            },
        );
    }

    /// The spectrum is 4πν κ^2ν / (κ² + ω²)^(ν + 1). This gives κ² + ω² where it has some height.
    pub fn stiffness(self, height: f64) -> f64 {
        let nu = self.nu();
        (4.0 * PI * nu * self.kappa().powf(2.0 * nu) / height).powf((nu + 1.0).recip())
    }

    /// An angular frequency from the spectrum, which is Student's law with 2ν degrees of freedom.
    pub fn draw_frequency(self, rng: &mut Rng) -> [f64; 2] {
        let scale = self.kappa() / (2.0 * random::gamma(self.nu(), rng)).sqrt();
        [(); 2].map(|()| scale * random::normal(rng))
    }
}
