//! Branch-free `exp`, `ln` and `cos`, which the compiler can turn into vector instructions.
//!
//! Each is good to about 1e-11. None uses fused multiply-add, so vector code, scalar code and
//! every processor give the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

/// Adding 1.5 * 2^52 rounds a double to a whole number, which lands in the low bits.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// A double has this many bits below its exponent, from which this bias is taken.
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: f64 = (f64::MAX_EXP - 1) as f64;

/// Within this bound e^x is a normal double, so that its exponent can be set by adding bits.
const LARGEST_LOG: f64 = 700.0;

/// The reciprocals of 0!, 1!, and so on: the coefficients of the Taylor series of exp and, with
/// alternating signs, of sin. The functions sum them in pairs (Estrin's scheme), which shortens the
/// chain of dependent operations.
const TAYLOR: [f64; 16] = {
    let mut terms = [1.0; 16];
    let mut k = 1;
    while k < 16 {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

/// `e^x`, with `x` clamped to ±[`LARGEST_LOG`].
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let x = x.clamp(-LARGEST_LOG, LARGEST_LOG);
    // x = k ln 2 + r with a whole k and a small r, so e^x = 2^k e^r.
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let r2 = r * r;
    let r4 = r2 * r2;
    let pair = |k: usize| TAYLOR[k] + TAYLOR[k + 1] * r;
    let series = (pair(0) + pair(2) * r2) + ((pair(4) + pair(6) * r2) + pair(8) * r4) * r4;
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
}

/// The natural logarithm of a positive `x`; about -709 at zero.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // x = 2^k m with m between sqrt(1/2) and sqrt(2), and ln m = 2 atanh(s) = 2 (s + s³/3 + s⁵/5 + ...).
    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k =
        f64::from_bits(ROUNDER.to_bits() | (shifted >> FRACTION_BITS)) - (ROUNDER + EXPONENT_BIAS);
    let m = f64::from_bits((shifted & ((1 << FRACTION_BITS) - 1)) + FRAC_1_SQRT_2.to_bits());
    let s = (m - 1.0) / (m + 1.0);
    let s2 = s * s;
    let s4 = s2 * s2;
    let pair = |k: f64| 2.0 / k + 2.0 / (k + 2.0) * s2;
    k * LN_2 + s * (pair(1.0) + (pair(5.0) + pair(9.0) * s4) * s4)
}

/// `cos(2π turns)`.
#[inline(always)]
pub fn cos_turns(turns: f64) -> f64 {
    // The cosine is the sine of an angle a between -π/2 and π/2.
    let nearest = (turns + ROUNDER) - ROUNDER;
    let a = TAU * (0.25 - (turns - nearest).abs());
    let a2 = a * a;
    let a4 = a2 * a2;
    let pair = |k: usize| TAYLOR[k] - TAYLOR[k + 2] * a2;
    a * ((pair(1) + pair(5) * a4) + (pair(9) + pair(13) * a4) * (a4 * a4))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agree_with_the_standard_library() {
        for i in -60_000..60_000 {
            let x = f64::from(i) * 0.010_37;
            assert!((exp(x) / x.exp() - 1.0).abs() < 2e-11, "exp({x})");
            assert!((ln(x.exp()) - x).abs() < 3e-11, "ln(e^{x})");
            assert!((cos_turns(x) - (TAU * x).cos()).abs() < 2e-11, "cos({x})");
        }
    }
}
