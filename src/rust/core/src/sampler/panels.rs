//! A Gaussian part on [0, 1] as piecewise polynomials, so that its value at a row costs a few products, and
//! its modes need not be stored for every row.
//!
//! The polynomials meet the part at Chebyshev's nodes. A basis of rank r has no frequency above about π r, so
//! on 4 r panels their error is under 1e-9 of a mode's size.

use std::f64::consts::PI;

use nalgebra::{SMatrix, SVector};
use ndarray::{Array2, Axis, aview1};

use crate::dictionary::Points;
use crate::gaussian::Basis;
use crate::numeric::vector;

const NODES: usize = 8;
const PANELS_PER_MODE: usize = 4;

pub struct Panels {
    /// One row for each mode, and one column for each node of each panel.
    modes: Array2<f64>,
    /// From the values at a panel's nodes to the coefficients of the powers of its own coordinate.
    powers: SMatrix<f64, NODES, NODES>,
}

/// Each panel's coefficients, in a coordinate that runs from -1 to 1 across it.
pub struct Curve(Vec<[f64; NODES]>);

fn node(number: usize) -> f64 {
    -(PI * (number as f64 + 0.5) / NODES as f64).cos()
}

impl Panels {
    pub fn new(basis: &dyn Basis) -> Self {
        let count = PANELS_PER_MODE * basis.rank();
        let place = |i: usize| ((i / NODES) as f64 + 0.5 + 0.5 * node(i % NODES)) / count as f64;
        let all = Vec::from_iter(0..count * NODES);
        let x: Vec<f64> = all.iter().copied().map(place).collect();
        let vandermonde = SMatrix::<f64, NODES, NODES>::from_fn(|i, j| node(i).powi(j as i32));
        Self {
            modes: basis.modes(&Points::new(aview1(&x).insert_axis(Axis(1)), &all)),
            powers: vandermonde.try_inverse().expect("the nodes are distinct"),
        }
    }

    pub fn curve(&self, weights: &[f64]) -> Curve {
        let values = aview1(weights).dot(&self.modes).to_vec();
        let panel = |values| (self.powers * SVector::from_column_slice(values)).into();
        Curve(values.chunks_exact(NODES).map(panel).collect())
    }
}

impl Curve {
    /// Adds its values at ascending `x`.
    pub fn add_to(&self, x: &[f64], out: &mut [f64]) {
        let count = self.0.len() as f64;
        let panel_of = |x: f64| ((x * count) as usize).min(self.0.len() - 1);
        let mut start = 0;
        while let Some(panel) = x.get(start).copied().map(panel_of) {
            let end = start + x[start..].partition_point(|&x| panel_of(x) <= panel);
            let (coefficients, centre) = (self.0[panel], panel as f64 + 0.5);
            vector::fold(
                &x[start..end],
                &mut out[start..end],
                #[inline(always)]
                move |sum, x| {
                    let u = 2.0 * (x * count - centre);
                    sum + coefficients.iter().rfold(0.0, |value, next| value * u + next)
                },
            );
            start = end;
        }
    }
}

#[test]
fn panels_match_every_mode_of_a_process() {
    use serde_json::json;
    let x: Vec<f64> = (0..=997).map(|row| f64::from(row) / 997.0).collect();
    let points = Points::new(aview1(&x).insert_axis(Axis(1)), &Vec::from_iter(0..x.len()));
    for spec in [
        json!({"smooth": {"rank": 32, "range": [0.1, 1]}}),
        json!({"smooth": {"rank": 2, "range": [0.1, 1]}}),
        json!({"harmonics": {"rank": 24, "changes": false}}),
        json!({"line": null}),
    ] {
        let basis: Box<dyn Basis> = super::tests::specs::read(spec);
        let panels = Panels::new(&*basis);
        for (k, mode) in basis.modes(&points).rows().into_iter().enumerate() {
            let weights: Vec<f64> = (0..basis.rank()).map(|j| f64::from(j == k)).collect();
            let mut values = vec![0.0; x.len()];
            panels.curve(&weights).add_to(&x, &mut values);
            assert!(values.iter().zip(mode).all(|(a, b)| (a - b).abs() < 1e-9));
        }
    }
}
