//! The prior on an atom's width.

use statrs::function::gamma::{gamma_lr, ln_gamma};

use crate::error::Result;
use crate::numeric::random::{self, Rng};
use crate::numeric::scalar::LogUniform;
use crate::numeric::weights::Weights;
use crate::settings::Settings;

/// A learned histogram of log widths over a range, or a Gamma law cut to that range.
pub struct Widths {
    pub range: LogUniform,
    gamma: Option<GammaRate>,
    /// Whether the dictionary has a law of its own for the widths.
    is_overridden: bool,
}

/// width^-power is Gamma: the paper's prior on λ.
struct GammaRate {
    shape: f64,
    rate: f64,
    power: f64,
    log_constant: f64,
}

impl GammaRate {
    fn standard(&self, width: f64) -> f64 {
        self.rate * width.powf(-self.power)
    }

    fn wider(&self, width: f64) -> f64 {
        gamma_lr(self.shape, self.standard(width).clamp(f64::MIN_POSITIVE, f64::MAX))
    }
}

impl Widths {
    pub fn new(settings: &Settings) -> Result<Self> {
        let range = LogUniform::read(settings, "width")?;
        if range.lower == range.upper {
            return Err(settings.bad("width"));
        }
        if !settings.has("lambda_shape") {
            return Ok(Self { range, gamma: None, is_overridden: settings.flag("follows_trend") });
        }
        let (shape, power) =
            (settings.positive("lambda_shape")?, settings.positive("lambda_power")?);
        let mut gamma =
            GammaRate { shape, rate: settings.positive("lambda_rate")?, power, log_constant: 0.0 };
        let kept = gamma.wider(range.lower) - gamma.wider(range.upper);
        gamma.log_constant = (power / kept).ln() - ln_gamma(shape);
        if kept > 0.1 {
            Ok(Self { range, gamma: Some(gamma), is_overridden: false })
        } else {
            Err(settings.bad("lambda_rate"))
        }
    }

    pub fn is_learned(&self) -> bool {
        self.gamma.is_none() && !self.is_overridden
    }

    pub fn draw(&self, histogram: &Weights, rng: &mut Rng) -> f64 {
        let Some(gamma) = &self.gamma else {
            return self.range.quantile(histogram.draw_point(rng));
        };
        loop {
            let width = (gamma.rate / random::gamma(gamma.shape, rng)).powf(gamma.power.recip());
            if self.range.contains(width) {
                return width;
            }
        }
    }

    /// The density of the log width.
    pub fn density(&self, histogram: &Weights, width: f64) -> f64 {
        match &self.gamma {
            None => histogram.density(self.range.share(width)) / self.range.log_span(),
            Some(gamma) if self.range.contains(width) => {
                let standard = gamma.standard(width);
                (gamma.log_constant + gamma.shape * standard.ln() - standard).exp()
            }
            Some(_) => 0.0,
        }
    }

    /// About the share of atoms narrower than `width`.
    pub fn share_narrower(&self, histogram: &Weights, width: f64) -> f64 {
        self.gamma.as_ref().map_or_else(
            || histogram.below(self.range.share(width)),
            |gamma| 1.0 - gamma.wider(width),
        )
    }
}
