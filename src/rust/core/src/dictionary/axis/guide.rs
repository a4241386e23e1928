//! Guided births. Blind births would seldom hit a narrow feature among many rows, so some go to places
//! where the data suggest one. These targets are fixed, and change only the proposal.

use crate::dictionary::{Atom, Region};
use crate::numeric::random::{self, Rng};
use crate::numeric::statistics::{differences, running_sums, variance};

/// The share of births that are guided, in a region that has a target.
const SHARE: f64 = 0.2;

/// A guided birth is within a width of its target, and its log width is within this of the target's.
const LOG_REACH: f64 = 1.2;

/// With fewer rows than this, blind births find every feature soon enough.
pub const FEWEST_ROWS: usize = 400;

/// The scan's runs grow by this factor from one row, while this many of them fit in the data.
const GROWTH: usize = 3;
const FEWEST_RUNS: usize = 100;

/// A run stands out if it is this many standard errors from the mean of the runs on both sides.
const OUTSTANDING: f64 = 4.5;

const MOST_TARGETS: usize = 24;

/// A run spans about this many widths of the atom that would fit it.
const WIDTHS_PER_RUN: f64 = 3.0;

/// Each target is the location and the width of an atom.
#[derive(Default)]
#[cfg_attr(test, derive(serde::Deserialize), serde(from = "Vec<f64>"))]
pub struct Guide(Vec<Atom>);

#[cfg(test)]
impl From<Vec<f64>> for Guide {
    fn from(numbers: Vec<f64>) -> Self {
        Self(numbers.chunks_exact(2).map(|pair| target(pair[0], pair[1])).collect())
    }
}

fn target(location: f64, width: f64) -> Atom {
    Atom::plain(0, location, width, Default::default())
}

impl Guide {
    /// Targets the runs of rows that stand out most, given ascending `x`.
    pub fn find(x: &[f64], y: &[f64]) -> Self {
        if x.len() < FEWEST_ROWS {
            return Self::default();
        }
        let (sums, mut runs) = (running_sums(y.iter().copied()), Vec::new());
        let noise = (0.5 * variance(&differences(y, 1))).sqrt();
        let lengths = (0..).map(|power| GROWTH.pow(power));
        for length in lengths.take_while(|length| length * FEWEST_RUNS <= x.len()) {
            // This is the sum of three adjacent runs with the weights 1, -2 and 1, whose squares add to 6.
            let contrasts = differences(&differences(&differences(&sums, length), length), length);
            let error = noise * (6.0 * length as f64).sqrt();
            let run = |(i, contrast): (usize, &f64)| {
                (contrast.abs() / error, x[i + length - 1], x[i + 2 * length])
            };
            let all = contrasts.iter().enumerate().map(run);
            runs.extend(all.filter(|&(z, start, end)| z > OUTSTANDING && end > start));
        }
        runs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut targets = Vec::new();
        while let Some(&(_, start, end)) = runs.first().filter(|_| targets.len() < MOST_TARGETS) {
            let span = end - start;
            targets.push(target(start + 0.5 * span, span / WIDTHS_PER_RUN));
            runs.retain(|&(_, first, last)| last < start - span || first > end + span);
        }
        Self(targets)
    }

    fn within<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = &'a Atom> {
        self.0.iter().filter(|target| region.contains(target))
    }

    /// A location and a width, or `None` if this birth is to be blind.
    pub fn draw(&self, region: &Region, rng: &mut Rng) -> Option<(f64, f64)> {
        let count = self.within(region).count();
        if count == 0 || random::uniform(rng) > SHARE {
            return None;
        }
        let target = self.within(region).nth(random::index(count, rng))?;
        let location = target.location + target.width * random::between(-1.0, 1.0, rng);
        Some((location, target.width * random::between(-LOG_REACH, LOG_REACH, rng).exp()))
    }

    /// The density of an atom's location and log width, given that of a `blind` birth.
    pub fn density(&self, region: &Region, atom: &Atom, blind: f64) -> f64 {
        let count = self.within(region).count();
        if count == 0 {
            return blind;
        }
        let reaches = |target: &&Atom| {
            (atom.location - target.location).abs() < target.width
                && (atom.width / target.width).ln().abs() < LOG_REACH
        };
        let guided: f64 = self
            .within(region)
            .filter(reaches)
            .map(|target| (4.0 * LOG_REACH * target.width).recip())
            .sum();
        (1.0 - SHARE) * blind + SHARE * guided / count as f64
    }
}

#[test]
fn only_a_spike_is_targeted() {
    let x: Vec<f64> = (0..1000).map(|row| f64::from(row) / 1000.0).collect();
    let rng = &mut random::stream(&[]);
    let spike = |x: &f64| 10.0 * f64::from((x - 0.3).abs() < 0.0015) + random::normal(rng);
    let Guide(targets) = Guide::find(&x, &x.iter().map(spike).collect::<Vec<_>>());
    assert!((targets[0].location - 0.3).abs() + (targets[0].width - 0.004 / 3.0).abs() < 1e-9);
    assert!(targets.iter().all(|target| (target.location - 0.3).abs() < 0.02));
}
