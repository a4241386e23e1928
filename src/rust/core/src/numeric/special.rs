//! Branch-free special functions for likelihoods, good to about 1e-9.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use super::elementary::{exp, ln};

/// ln(1 + e^x).
#[inline(always)]
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + ln(1.0 + exp(-x.abs()))
}

#[inline(always)]
pub fn logistic(x: f64) -> f64 {
    (1.0 + exp(-x)).recip()
}

/// ln Γ(x) for positive x, by Stirling's series at z = x + 6, where four terms are enough. Term k is
/// B(2k) / (2k (2k - 1) z^(2k - 1)), with the Bernoulli numbers B. Γ(x + 1) = x Γ(x) leads back to x.
#[inline(always)]
pub fn ln_gamma(x: f64) -> f64 {
    let z = x + 6.0;
    let r = (z * z).recip();
    let series = (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r / 1680.0))) / z;
    let skipped = x * (x + 1.0) * (x + 2.0) * (x + 3.0) * (x + 4.0) * (x + 5.0);
    (z - 0.5) * ln(z) - z + 0.5 * ln(TAU) + series - ln(skipped)
}

/// A least-squares fit of ln(Φ(-z) / t) + z²/2 in powers of s = 2t - 1, where t = 1 / (1 + z / √8) maps
/// the whole tail to (0, 1]. No library has a form that vectorises. This R code fits at Chebyshev's
/// nodes, and gives the same polynomial there to within 2e-9:
///
/// ```text
/// s <- cospi((1:32 - 0.5) / 32); t <- (s + 1) / 2; z <- sqrt(8) * (1 / t - 1)
/// qr.solve(outer(s, 0:15, "^"), pnorm(-z, log.p = TRUE) - log(t) + z^2 / 2)
/// ```
const TAIL: [f64; 16] = [
    -1.364941264717e+00,
    6.726432239062e-01,
    4.734332000619e-02,
    -4.689560736717e-02,
    -9.872973937508e-03,
    8.824907782104e-03,
    1.761295748912e-03,
    -2.345691846151e-03,
    -1.559967610860e-04,
    6.736019016212e-04,
    -7.141803138765e-05,
    -1.750777925937e-04,
    4.197035076946e-05,
    3.432508302611e-05,
    -8.175105275975e-06,
    -3.619870421525e-06,
];

/// ln Φ(x) and ln Φ(-x).
#[inline(always)]
pub fn ln_normal_tails(x: f64) -> (f64, f64) {
    let t = (1.0 + 0.5 * FRAC_1_SQRT_2 * x.abs()).recip();
    let s = 2.0 * t - 1.0;
    let s2 = s * s;
    let four = |k: usize| TAIL[k] + TAIL[k + 1] * s + (TAIL[k + 2] + TAIL[k + 3] * s) * s2;
    let s4 = s2 * s2;
    let small =
        ln(t) - 0.5 * x * x + (four(0) + four(4) * s4) + (four(8) + four(12) * s4) * (s4 * s4);
    let large = ln(1.0 - exp(small));
    if x < 0.0 { (small, large) } else { (large, small) }
}

pub fn normal_density(z: f64) -> f64 {
    exp(-0.5 * z * z) / TAU.sqrt()
}

#[cfg(test)]
mod tests {
    use statrs::function::{erf::erfc, gamma};

    use super::*;

    #[test]
    fn agree_with_statrs() {
        for i in -3000..3000 {
            let x = f64::from(i) / 100.0;
            let tail = |x: f64| (0.5 * erfc(-x * FRAC_1_SQRT_2)).ln();
            let (below, above) = ln_normal_tails(x);
            assert!((below - tail(x)).abs() + (above - tail(-x)).abs() < 1e-8, "Φ({x})");
            assert!((softplus(x) - x.exp().ln_1p()).abs() < 1e-9, "softplus({x})");
            let exact = gamma::ln_gamma(x.exp());
            assert!((ln_gamma(x.exp()) - exact).abs() < 1e-9 * (1.0 + exact.abs()), "Γ(e^{x})");
        }
    }
}
