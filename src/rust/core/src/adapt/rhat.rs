//! Whether chains agree.

use ndarray::ArrayView1;

use crate::numeric::statistics::{mean, variance};

/// The split R-hat of Gelman et al. (2013, section 11.4), for the draws of one equally long chain after
/// another. It is NaN if they are all equal.
pub fn split_rhat(draws: ArrayView1<f64>, chains: usize) -> f64 {
    let (draws, length) = (draws.to_vec(), draws.len() / chains);
    let n = length / 2;
    let halves = draws.chunks(length).flat_map(|chain| [&chain[..n], &chain[length - n..]]);
    let (means, variances): (Vec<f64>, Vec<f64>) =
        halves.map(|half| (mean(half), variance(half))).unzip();
    ((n as f64 - 1.0) / n as f64 + variance(&means) / mean(&variances)).sqrt()
}

#[test]
fn agrees_with_rhat_basic_of_the_posterior_package() {
    let draws = [1.0, 3.0, 2.0, 5.0, 4.0, 7.0, 6.0, 2.0, 2.0, 6.0, 1.0, 9.0, 8.0, 8.0];
    assert!((split_rhat(ndarray::aview1(&draws), 2) - 2.02657244745).abs() < 1e-10);
    assert!((split_rhat(ndarray::aview1(&draws[..7]), 1) - 2.16794833887).abs() < 1e-10);
    assert!(split_rhat(ndarray::aview1(&[1.0; 8]), 2).is_nan());
}
