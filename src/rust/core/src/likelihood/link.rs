//! The distribution functions whose inverses are the links of classes.

use std::f64::consts::TAU;

use serde::Deserialize;

use crate::numeric::elementary::{exp, ln};
use crate::numeric::special::{ln_normal_tails, softplus};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Logit,
    Probit,
    Cloglog,
}

/// Evaluates an expression with `$law` as the type of a link's [`Law`], so that its loops are made for that one.
macro_rules! with_law {
    ($link:expr, $law:ident => $value:expr) => {
        with_law!($link, $law => $value; Logit: Logistic, Probit: Gauss, Cloglog: Gumbel)
    };
    ($link:expr, $law:ident => $value:expr; $($name:ident: $type:ident),+) => {
        match $link {
            $(super::link::Link::$name => {
                use super::link::$type as $law;
                $value
            })+
        }
    };
}
pub(super) use with_law;

/// A bound this far out is no bound.
pub const FAR: f64 = 1e12;

/// A distribution with the function F.
pub trait Law: Sync {
    /// ln F(x) and ln(1 − F(x)).
    fn tails(x: f64) -> (f64, f64);

    fn ln_density(x: f64) -> f64;

    /// ln(F(upper) − F(lower)), from the side on which the two are small and keep their digits.
    #[inline(always)]
    fn ln_between(lower: f64, upper: f64) -> f64 {
        let (from, to) = (Self::tails(lower), Self::tails(upper));
        let (large, small) = if lower + upper > 0.0 { (from.1, to.1) } else { (to.0, from.0) };
        large + ln(1.0 - exp(small - large))
    }
}

pub struct Logistic;

impl Law for Logistic {
    #[inline(always)]
    fn tails(x: f64) -> (f64, f64) {
        let both = softplus(-x.abs());
        (x.min(0.0) - both, -x.max(0.0) - both)
    }

    fn ln_density(x: f64) -> f64 {
        x - 2.0 * softplus(x)
    }
}

pub struct Gauss;

impl Law for Gauss {
    #[inline(always)]
    fn tails(x: f64) -> (f64, f64) {
        ln_normal_tails(x)
    }

    fn ln_density(x: f64) -> f64 {
        -0.5 * (x * x + TAU.ln())
    }
}

/// F(x) = 1 − exp(−exp(x)).
pub struct Gumbel;

impl Law for Gumbel {
    #[inline(always)]
    fn tails(x: f64) -> (f64, f64) {
        let rate = exp(x);
        (if rate < 1e-4 { x - 0.5 * rate } else { ln(1.0 - exp(-rate)) }, -rate)
    }

    fn ln_density(x: f64) -> f64 {
        x - exp(x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<L: Law>() {
        for x in (-24..6).map(|i| f64::from(i) / 2.0) {
            let (below, above) = L::tails(x);
            assert!((below.exp() + above.exp() - 1.0).abs() < 1e-8, "{x}");
            let slope = L::ln_between(x - 1e-3, x + 1e-3) - 2e-3f64.ln();
            assert!((slope - L::ln_density(x)).abs() < 1e-3, "{x}");
            let ends = [L::ln_between(-FAR, x) - below, L::ln_between(x, FAR) - above];
            assert!(ends.iter().all(|error| error.abs() < 1e-8), "{x}");
        }
    }

    #[test]
    fn tails_intervals_and_densities_agree() {
        check::<Logistic>();
        check::<Gauss>();
        check::<Gumbel>();
    }
}
