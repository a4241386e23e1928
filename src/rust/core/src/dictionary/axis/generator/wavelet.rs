//! The wavelet ψ of a filter h, tabulated by the Daubechies-Lagarias products.
//!
//! The vector v(t) of φ(t + k) obeys v(t) = T_d v(2t - d), where d is the first binary digit of t
//! and T_d holds √2 h(2i - j + d). Applied to the integrals of φ over unit intervals, n such
//! matrices give its exact averages over cells of length 2⁻ⁿ. Unlike point values, these exist for
//! every filter, however rough. Then ψ(t) = √2 Σ (-1)^k h(1 - k) φ(2t - k).

use std::f64::consts::SQRT_2;

use super::tabulated::Tabulated;
use crate::error::Result;
use crate::numeric::vector::add_scaled;
use crate::settings::Settings;

/// A table has about this many cells, and at least 128 to a unit.
const CELLS: usize = 4096;

/// Reads `filters`, which holds one filter of `taps` numbers after another.
pub fn wavelet(settings: &Settings) -> Result<Tabulated> {
    let (taps, filters) = (settings.positive("taps")? as usize, settings.numbers("filters")?);
    if !(2..=512).contains(&taps) || taps % 2 == 1 || filters.len() % taps != 0 {
        return Err(settings.bad("filters"));
    }
    let indices = if settings.has("indices") { settings.array("indices")? } else { [0.0; 2] };
    let half = (taps / 2) as f64;
    Tabulated::new([1.0 - half, half], filters.chunks(taps).map(tabulate).collect(), indices)
}

/// The averages of √2 Σ c(k) φ(2t - k) over cells half as long as those of `phi`.
fn refine(phi: &[f64], coefficients: &[f64]) -> Vec<f64> {
    let per_unit = phi.len() / (coefficients.len() - 1);
    let mut finer = vec![0.0; 2 * phi.len()];
    for (k, coefficient) in coefficients.iter().enumerate().filter(|(_, c)| **c != 0.0) {
        add_scaled(&mut finer[k * per_unit..][..phi.len()], SQRT_2 * coefficient, phi);
    }
    finer
}

fn tabulate(filter: &[f64]) -> Vec<f64> {
    let units = filter.len() - 1;
    // The integrals over unit intervals are the fixed point of (T₀ + T₁) / 2.
    let mut phi = vec![(units as f64).recip(); units];
    for _ in 0..100 {
        phi = refine(&phi, filter).chunks(2).map(|pair| 0.5 * (pair[0] + pair[1])).collect();
    }
    while 2 * phi.len() < CELLS.max(128 * units) {
        phi = refine(&phi, filter);
    }
    let signs = [1.0, -1.0].into_iter().cycle();
    let mirror: Vec<f64> = filter.iter().rev().zip(signs).map(|(h, sign)| sign * h).collect();
    refine(&phi, &mirror)
}
