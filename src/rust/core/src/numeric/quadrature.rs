//! Expectations over a normal variable of mean zero, by Gauss-Hermite quadrature.

/// The nodes and weights of the seven-point rule for a standard normal (Abramowitz and Stegun 1964, table
/// 25.10, rescaled). It is exact up to degree 13.
const RULE: [(f64, f64); 7] = [
    (-3.750_439_717_725_742, 0.000_548_268_855_972_217),
    (-2.366_759_410_734_541, 0.030_757_123_967_586_5),
    (-1.154_405_394_739_968, 0.240_123_178_605_012_7),
    (0.0, 0.457_142_857_142_857_1),
    (1.154_405_394_739_968, 0.240_123_178_605_012_7),
    (2.366_759_410_734_541, 0.030_757_123_967_586_5),
    (3.750_439_717_725_742, 0.000_548_268_855_972_217),
];

/// The most rounds in which the rule is centred on its integrand, and the shift at which it has arrived.
const ROUNDS: usize = 12;
const ARRIVED: f64 = 0.3;

/// The values and the weights of the rule for a standard deviation, which may be zero.
pub fn normal_nodes(sd: f64) -> impl Iterator<Item = (f64, f64)> {
    let rule: &[(f64, f64)] = if sd == 0.0 { &[(0.0, 1.0)] } else { &RULE };
    rule.iter().map(move |&(node, weight)| (sd * node, weight))
}

pub fn normal_expectation(sd: f64, mut f: impl FnMut(f64) -> f64) -> f64 {
    normal_nodes(sd).map(|(value, weight)| weight * f(value)).sum()
}

/// The log of the expectation of exp(f). The integrand may be far narrower than the normal, so Newton's
/// method first centres and scales the rule on it, which makes the result exact for a quadratic f.
pub fn log_normal_expectation(sd: f64, mut f: impl FnMut(f64) -> f64) -> f64 {
    if sd == 0.0 {
        return f(0.0);
    }
    let mut integrand = |z: f64| f(sd * z) - 0.5 * z * z;
    let (mut centre, mut width) = (0.0, 1.0);
    for _ in 0..ROUNDS {
        let [left, middle, right] = [-width, 0.0, width].map(|step| integrand(centre + step));
        let curvature = ((2.0 * middle - left - right) / (width * width)).max(1.0);
        let shift = (right - left) / (2.0 * width * curvature);
        let has_arrived =
            shift.abs() * curvature.sqrt() < ARRIVED && width * curvature.sqrt() < 2.0;
        (centre, width) = (centre + shift, curvature.sqrt().recip());
        if has_arrived {
            break;
        }
    }
    let logs = RULE.map(|(node, _)| integrand(centre + width * node) + 0.5 * node * node);
    let largest = logs.iter().copied().fold(f64::MIN, f64::max);
    let sum: f64 =
        RULE.iter().zip(logs).map(|((_, weight), log)| weight * (log - largest).exp()).sum();
    largest + (width * sum).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expectations_agree_with_closed_forms_and_with_a_fine_sum() {
        assert!((normal_expectation(0.8, f64::exp) / 0.32f64.exp() - 1.0).abs() < 1e-6);
        let narrow = log_normal_expectation(2.0, |x| -0.5 * ((x - 3.0) / 0.01).powi(2));
        assert!((narrow - (-0.5 * 9.0 / 4.0001 + (0.01 / 4.0001f64.sqrt()).ln())).abs() < 1e-6);
        let poisson = |x: f64| 40.0 * x - 10.0 * x.exp();
        let terms =
            (-6000..6000).map(|i| f64::from(i) / 1000.0).map(|x| (poisson(x) - 0.5 * x * x).exp());
        let fine = terms.sum::<f64>() / 1000.0 / std::f64::consts::TAU.sqrt();
        assert!((log_normal_expectation(1.0, poisson) - fine.ln()).abs() < 1e-3);
    }
}
