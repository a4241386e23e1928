//! A cycle that wanders: the weight of each harmonic is a Brownian motion in time.
//!
//! The inputs are the phase and the time. Over the data the motion is the series Σ z √2 cos(πjt) / πj, for t
//! in [0, 1]. Beyond them it goes on from its last value, so a forecast repeats the latest cycle.

use std::f64::consts::{PI, SQRT_2};

use ndarray::Array2;
use serde::Deserialize;

use super::harmonics::{decay, harmonic, order, relative_sizes};
use super::{Basis, Beyond, Hyperparameters};
use crate::dictionary::Points;
use crate::numeric::elementary::cos_turns;
use crate::numeric::random;
use crate::parameter::Parameter;

#[derive(Deserialize)]
#[serde(from = "Spec")]
pub struct Wander {
    harmonics: usize,
    /// Each mode's harmonic, and its j.
    modes: Vec<(usize, f64)>,
    span: [f64; 2],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    harmonics: u8,
    /// The highest j, and the most modes.
    waves: u8,
    rank: usize,
    /// The first and the last time of the data.
    span: [f64; 2],
}

impl From<Spec> for Wander {
    fn from(Spec { harmonics, waves, rank, span }: Spec) -> Self {
        let of_harmonic = |k| (1..=waves).map(move |j| (k, f64::from(j)));
        let mut modes = Vec::from_iter((0..harmonics.into()).flat_map(of_harmonic));
        modes.sort_by(|a, b| (order(a.0) * a.1).total_cmp(&(order(b.0) * b.1)));
        modes.truncate(rank);
        Self { harmonics: harmonics.into(), modes, span }
    }
}

impl Wander {
    /// Each point's phase, and its t.
    fn places<'a>(&self, points: &'a Points) -> impl Iterator<Item = (f64, f64)> + use<'a> {
        let [phase, time] = [0, 1].map(|input| points.input(input, 0..points.count()));
        let [first, last] = self.span;
        phase.iter().zip(time).map(move |(&phase, time)| (phase, (time - first) / (last - first)))
    }
}

impl Basis for Wander {
    fn inputs(&self) -> usize {
        2
    }

    fn rank(&self) -> usize {
        self.modes.len()
    }

    fn modes(&self, points: &Points) -> Array2<f64> {
        let places = Vec::from_iter(self.places(points));
        Array2::from_shape_fn((self.rank(), places.len()), |(mode, i)| {
            let ((k, j), (phase, t)) = (self.modes[mode], places[i]);
            harmonic(k, phase) * SQRT_2 * cos_turns(0.5 * j * t.clamp(0.0, 1.0))
        })
    }

    fn shape(&self) -> Option<(Parameter, [f64; 2])> {
        Some(decay())
    }

    /// The size is that of the cycle's change over the whole span.
    fn deviations(&self, Hyperparameters { size, shape, .. }: Hyperparameters, _: f64) -> Vec<f64> {
        let relative = relative_sizes(self.harmonics, shape);
        self.modes.iter().map(|&(k, j)| size * relative[k] / (PI * j)).collect()
    }

    /// Each harmonic adds √distance times one normal, which is the motion's law at every distance.
    fn beyond<'a>(&'a self, points: &'a Points, _: &Array2<f64>) -> Option<Beyond<'a>> {
        self.places(points).any(|(_, t)| !(0.0..=1.0).contains(&t)).then_some(())?;
        Some(Box::new(move |draw, rng, out| {
            let Hyperparameters { size, shape, .. } = draw.hyperparameters;
            for (k, relative) in relative_sizes(self.harmonics, shape).into_iter().enumerate() {
                let [before, after] = [(); 2].map(|()| size * relative * random::normal(rng));
                for ((phase, t), out) in self.places(points).zip(out.iter_mut()) {
                    let moved = before * (-t).max(0.0).sqrt() + after * (t - 1.0).max(0.0).sqrt();
                    *out += moved * harmonic(k, phase);
                }
            }
        }))
    }
}

#[test]
fn the_variance_of_a_change_grows_with_its_time_within_the_data_and_beyond() {
    let wander = Wander::from(Spec { harmonics: 2, waves: 200, rank: 400, span: [-1.0, 1.0] });
    let places = ndarray::arr2(&[[0.3, -0.6], [0.3, 0.4], [0.3, 1.0], [0.3, 2.0]]);
    let points = Points::new(places.view(), &[0, 1, 2, 3]);
    let hyperparameters = Hyperparameters { size: 2.0, shape: 1.0, ..Default::default() };
    let (modes, sds) = (wander.modes(&points), wander.deviations(hyperparameters, 1.0));
    let changes = (&modes.column(1) - &modes.column(0)) * ndarray::aview1(&sds);
    assert!((changes.dot(&changes) - 2.0).abs() < 0.01);
    assert_eq!(modes.column(2), modes.column(3));

    let (beyond, rng) = (wander.beyond(&points, &modes).unwrap(), &mut random::stream(&[]));
    let draw = super::GaussianDraw { hyperparameters, weights: Vec::new() };
    let square = |_| {
        let mut out = [0.0; 4];
        beyond(&draw, rng, &mut out);
        assert_eq!(out[..3], [0.0; 3]);
        out[3] * out[3] / 4000.0
    };
    assert!(((0..4000).map(square).sum::<f64>() - 2.0).abs() < 0.2);
}
