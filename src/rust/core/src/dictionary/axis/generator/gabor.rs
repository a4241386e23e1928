//! A cosine with a chirp under a Gaussian window:
//! exp(-u²/2) cos(2π (phase + frequency d + chirp d²/2)), where d = x - location.
//!
//! The wave is held in absolute units, so that moving or resizing the window leaves it alone.

use std::f64::consts::TAU;

use serde::Deserialize;

use super::{Atom, Description, Generator, Rng, Shape, Support, Wave, cut, random, standardised};
use crate::numeric::elementary::{cos_turns, exp};
use crate::numeric::special::normal_density;
use crate::spec::positive;

pub const DESCRIPTION: Description = Description {
    shapes: &[
        Shape::Own { name: "frequency", power: -1.0, examples: [0.25, 0.6, 0.8] },
        Shape::Own { name: "chirp", power: -2.0, examples: [0.0, 0.0, 0.3] },
        Shape::Own { name: "phase", power: 0.0, examples: [0.0, 0.25, 0.0] },
    ],
    settings: &[("top_frequency", None)],
    is_signed: true,
    least_width: 3.0,
    ..Description::PLAIN
};

/// The window is cut this many widths out, where its height is 3e-4.
const RADIUS: f64 = 4.0;

/// With fewer cycles per width than this, the atom would be a plain bump.
const FEWEST_CYCLES: f64 = 0.2;

/// The scale of a steady wave's chirp, in cycles per squared width: too little to see.
const STEADY_CHIRP: f64 = 0.02;

/// The scale of a swept wave's change of frequency within a width, as a share of that frequency.
const SWEEP: f64 = 0.4;

/// The standard deviation of x under the squared window is about this many widths, 1/√2. It is at most
/// that of a uniform law on the data's range, about 1/√12.
const SPREAD: f64 = 0.7;
const WIDEST_SPREAD: f64 = 0.3;

/// A guided wave's phase drifts from its target's by about this many cycles over that spread.
const MISTUNING: f64 = 0.03;

/// A sequel strays this many times as far, and also by this share of whatever its parent's chirp implies.
const SEQUEL_ERROR: f64 = 2.0;
const SEQUEL_SWEEP: f64 = 0.7;

/// The second Hermite polynomial z² - 1 has unit variance when multiplied by about this, 1/√2.
const HERMITE: f64 = 0.7;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gabor {
    /// The highest frequency that the spacing of the data resolves.
    #[serde(deserialize_with = "positive")]
    top_frequency: f64,
}

impl Gabor {
    /// The period is uniform on this range. That favours few cycles, and so keeps the atom from
    /// chasing runs in the noise.
    fn periods(&self, width: f64) -> (f64, f64) {
        let longest = width / FEWEST_CYCLES;
        (self.top_frequency.recip().min(0.5 * longest), longest)
    }
}

/// The chirp is an even mixture of two normals with these scales: a steady wave, and one whose
/// frequency changes by much of itself within a width.
fn chirp_scales(frequency: f64, width: f64) -> [f64; 2] {
    [STEADY_CHIRP / (width * width), SWEEP * frequency / width]
}

/// Re-expresses the wave `[frequency, chirp, phase]` about a point `distance` further on.
fn advance([frequency, chirp, phase]: [f64; 3], distance: f64) -> [f64; 3] {
    let turns = phase + distance * (frequency + 0.5 * chirp * distance);
    [frequency + chirp * distance, chirp, turns - turns.floor()]
}

/// The scales of a guided wave's frequency and chirp. The data pin them down over the window, or over their
/// own range if that is less.
fn guided_scales(width: f64) -> [f64; 2] {
    [MISTUNING / (SPREAD * width).min(WIDEST_SPREAD), STEADY_CHIRP / (width * width)]
}

/// The mean and the standard deviation of a sequel's frequency, and of its chirp.
fn sequel_laws(parent: &Atom, atom: &Atom) -> [[f64; 2]; 2] {
    let [frequency, chirp, _] = advance(parent.shape, atom.location - parent.location);
    let [detuning, bend] = guided_scales(atom.width).map(|scale| SEQUEL_ERROR * scale);
    let swept = SEQUEL_SWEEP * (frequency - parent.shape[0]);
    [[frequency, detuning.hypot(swept)], [chirp, bend.hypot(SEQUEL_SWEEP * chirp)]]
}

impl Wave for Gabor {
    fn draw_near(&self, frequency: f64, atom: &mut Atom, rng: &mut Rng) {
        let [error, chirp] = guided_scales(atom.width).map(|scale| scale * random::normal(rng));
        atom.shape = [frequency + error, chirp, random::uniform(rng)];
    }

    fn density_near(&self, frequency: f64, atom: &Atom) -> f64 {
        let ([own, chirp, _], [first, second]) = (atom.shape, guided_scales(atom.width));
        normal_density((own - frequency) / first) * normal_density(chirp / second)
            / (first * second)
    }

    fn draw_sequel(&self, parent: &Atom, atom: &mut Atom, rng: &mut Rng) {
        let [frequency, chirp] =
            sequel_laws(parent, atom).map(|[mean, sd]| mean + sd * random::normal(rng));
        atom.shape = [frequency, chirp, random::uniform(rng)];
    }

    fn sequel_density(&self, parent: &Atom, atom: &Atom) -> f64 {
        let laws = sequel_laws(parent, atom).into_iter().zip(atom.shape);
        laws.map(|([mean, sd], value)| normal_density((value - mean) / sd) / sd).product()
    }
}

impl Generator for Gabor {
    fn as_wave(&self) -> Option<&dyn Wave> {
        Some(self)
    }

    fn support(&self, _: &Atom) -> Support {
        Support::Local(-RADIUS, RADIUS)
    }

    fn evaluate(&self, atom: &Atom, x: &[f64], out: &mut [f64]) {
        let [frequency, chirp, phase] = atom.shape;
        let (linear, square) = (frequency * atom.width, 0.5 * chirp * atom.width * atom.width);
        standardised(
            atom,
            x,
            out,
            #[inline(always)]
            move |u| {
                cut(
                    u.abs() < RADIUS,
                    exp(-0.5 * u * u) * cos_turns(phase + u * (linear + square * u)),
                )
            },
        );
    }

    /// A quarter of the period, if that is finer than the window.
    fn detail(&self, atom: &Atom) -> f64 {
        (atom.width / DESCRIPTION.least_width).min(0.25 / atom.shape[0].abs())
    }

    fn draw_shape(&self, atom: &mut Atom, rng: &mut Rng) {
        let (shortest, longest) = self.periods(atom.width);
        let frequency = random::between(shortest, longest, rng).recip();
        let scale = chirp_scales(frequency, atom.width)[random::index(2, rng)];
        atom.shape = [frequency, scale * random::normal(rng), random::uniform(rng)];
    }

    fn shape_density(&self, atom: &Atom) -> f64 {
        let [frequency, chirp, _] = atom.shape;
        let (shortest, longest) = self.periods(atom.width);
        if !(shortest..=longest).contains(&frequency.recip()) {
            return 0.0;
        }
        let normal = |scale: f64| normal_density(chirp / scale) / scale;
        let [steady, swept] = chirp_scales(frequency, atom.width).map(normal);
        0.5 * (steady + swept) / (frequency * frequency * (longest - shortest))
    }

    /// Adds to the phase a constant, a line or a parabola, or half as much of all three. They are Hermite
    /// polynomials, and so about orthogonal over the rows under the window.
    fn perturb_shape(&self, atom: &mut Atom, step: f64, rng: &mut Rng) {
        let to_data = atom.location.clamp(0.0, 1.0) - atom.location;
        let spread = (SPREAD * atom.width).min(WIDEST_SPREAD);
        let chosen = random::index(4, rng);
        let [level, slope, bend] = [0, 1, 2].map(|term| match chosen {
            3 => 0.5 * step / TAU * random::normal(rng),
            _ if chosen == term => step / TAU * random::normal(rng),
            _ => 0.0,
        });
        let [frequency, chirp, phase] = advance(atom.shape, to_data);
        let changed = [
            frequency + slope / spread,
            chirp + 2.0 * HERMITE * bend / (spread * spread),
            phase + level - HERMITE * bend,
        ];
        atom.shape = advance(changed, -to_data);
    }

    fn relocate(&self, atom: &mut Atom, location: f64) {
        atom.shape = advance(atom.shape, location - atom.location);
        atom.location = location;
    }
}
