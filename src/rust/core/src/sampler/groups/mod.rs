//! Group effects in the sampler, at a cost that is linear in the rows and in the levels.
//!
//! Levels of one factor share no rows, so their posterior splits into a small matrix for each. That stays so when
//! finer factors, and serial noise within subjects, are integrated out, as long as each lies within one level.
//! Such a sequence is a [`Nest`]. A group term moves with the nest under it integrated out, and the other terms with
//! a whole nest. Crossed factors make several nests, which take turns.

mod coupling;
mod levels;
mod nest;
mod serial;
mod update;

use std::sync::Arc;

pub use coupling::GroupCoupling;
pub use nest::Nest;
pub use serial::{Landing, NoisyRows};
pub use update::GroupUpdate;

use super::posterior::TermSet;
use crate::error::{Error, Result};
use crate::grouped::{Grouped, Level};
use crate::model::{Design, Model, Placed};
use crate::numeric::random::{self, Rng};

/// Costs, in multiplications. A field's pass may spend on integrating a nest out about what it costs anyway: a fixed
/// amount, and so much for each row and for each site.
const ALLOWANCES: [f64; 3] = [5e5, 20.0, 800.0];
/// The operator is applied about this many times in a pass, and serial noise costs this much for each row.
const APPLICATIONS: usize = 100;
const SERIAL_COST: usize = 24;

/// Where the likelihood is not Gaussian, a nest makes it weigh every row for each move. The shares are then
/// multiplied by this.
const LOSS_SHARE: f64 = 0.4;

/// A field on bins moves on the rows, with a nest integrated out, in at most these shares of its passes.
const BINNED_SHARES: [f64; 2] = [0.15, 0.05];

/// A group term at the training rows.
pub struct Grouping {
    /// Its number in the model.
    pub number: usize,
    rank: usize,
    levels: usize,
    /// Each row's level, and its modes.
    of_row: Vec<u32>,
    modes: Vec<f64>,
}

/// What can be integrated out together.
#[derive(Clone, Default)]
pub struct Nesting {
    /// Whether the serial noise is, below all the groups.
    pub has_serial: bool,
    /// The finest is first.
    pub groupings: Vec<Arc<Grouping>>,
}

/// Runs a loop over rows or levels with their rank as a constant where it is small, so that its inner loops unroll.
#[inline(always)]
fn by_rank<R>(rank: usize, work: impl FnOnce(usize) -> R) -> R {
    match rank {
        1 => work(1),
        2 => work(2),
        _ => work(rank),
    }
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline(always)]
fn add_scaled(sums: &mut [f64], multiple: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += multiple * value);
}

impl Grouping {
    fn new(number: usize, term: &Placed<Grouped>, design: &Design) -> Result<Self> {
        let inputs = design.inputs_of(term);
        let known = |&code: &f64| match term.level(code) {
            Level::Known(level) => Ok(level as u32),
            _ => Err(Error::Invalid("a training row has no level".into())),
        };
        Ok(Self {
            number,
            rank: term.rank(),
            levels: term.levels,
            of_row: inputs.column(0).iter().map(known).collect::<Result<_>>()?,
            modes: term.modes(inputs, &Vec::from_iter(0..design.rows())).into_iter().collect(),
        })
    }

    /// Whether each of some other sets of rows lies within one level.
    fn holds(&self, sets: impl Iterator<Item = u64>) -> bool {
        let mut levels = std::collections::HashMap::new();
        sets.zip(&self.of_row).all(|(set, level)| *levels.entry(set).or_insert(level) == level)
    }

    /// For each level, the sum over its rows of a vector of each times its value.
    fn gather(&self, vectors: &[f64], values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.levels * self.rank];
        by_rank(
            self.rank,
            #[inline(always)]
            |rank| {
                for ((vector, value), &level) in
                    vectors.chunks_exact(rank).zip(values).zip(&self.of_row)
                {
                    add_scaled(&mut sums[level as usize * rank..][..rank], value, vector);
                }
            },
        );
        sums
    }

    /// Gives `apply` each row's number, and the product of its vector with that of its level.
    #[inline(always)]
    fn scatter(&self, vectors: &[f64], of_levels: &[f64], mut apply: impl FnMut(usize, f64)) {
        by_rank(
            self.rank,
            #[inline(always)]
            |rank| {
                for (row, (vector, &level)) in
                    vectors.chunks_exact(rank).zip(&self.of_row).enumerate()
                {
                    apply(row, dot(vector, &of_levels[level as usize * rank..][..rank]));
                }
            },
        );
    }

    /// Adds to each row what these effects give it.
    pub fn add_to(&self, effects: &[f64], rows: &mut [f64]) {
        self.scatter(&self.modes, effects, |row, value| rows[row] += value);
    }
}

/// The group terms of one linear predictor, and how they nest.
#[derive(Default)]
pub struct Groups {
    /// Each term, coarsest first, with what is integrated out under it.
    pub terms: Vec<(Arc<Grouping>, Nesting)>,
    /// The nests that no further term holds.
    pub nests: Vec<Nesting>,
    /// Whether the serial noise runs within subjects.
    has_subjects: bool,
}

impl Groups {
    pub fn new(model: &Model, design: &Design, predictor: usize) -> Result<Self> {
        let mut numbers = Vec::from_iter(
            (0..model.groups.len()).filter(|&k| model.groups[k].predictor == predictor),
        );
        numbers.sort_by_key(|&k| std::cmp::Reverse(model.groups[k].levels));
        let subject = model
            .serial
            .as_ref()
            .filter(|_| predictor < model.family.locations())
            .and_then(|it| it.subject);
        let mut groups = Self { has_subjects: subject.is_some(), ..Self::default() };
        for number in numbers {
            let grouping = Arc::new(Grouping::new(number, &model.groups[number], design)?);
            let is_within = |(finer, _): &&(Arc<Grouping>, Nesting)| {
                grouping.holds(finer.of_row.iter().map(|&level| level.into()))
            };
            let holds_subjects =
                |input| grouping.holds(design.inputs.column(input).iter().map(|it| it.to_bits()));
            let below = match groups.terms.iter().find(is_within) {
                Some((finer, below)) => below.under(finer),
                None => Nesting {
                    has_serial: subject.is_some_and(holds_subjects),
                    ..Nesting::default()
                },
            };
            groups.nests.retain(|nest| nest.top() != below.top());
            groups.nests.push(below.under(&grouping));
            groups.terms.insert(0, (grouping, below));
        }
        Ok(groups)
    }

    /// For each nest, the share of a set's passes that integrate it out: without serial noise, and with it. With few
    /// sites the operator is tabulated, and so is applied only once for each.
    pub fn shares(&self, set: &TermSet) -> Vec<[f64; 2]> {
        let (rows, sites) = (set.sites.rows().len(), set.sites.count());
        let shares = |nest: &Nesting| {
            if let Some(binning) = &set.binning {
                // Intercepts can stand in for a field only as far as the levels differ in their places.
                let overlap = |it: &Arc<Grouping>| match it.rank {
                    1 if it.modes.iter().all(|&mode| mode == 1.0) => {
                        binning.share_between(&it.of_row, it.levels)
                    }
                    _ => 1.0,
                };
                let overlap = nest.groupings.iter().map(overlap).fold(0.0, f64::max);
                return BINNED_SHARES.map(|share| share * overlap);
            }
            if set.field.is_none() {
                return [f64::INFINITY; 2];
            }
            let of_grouping =
                |it: &Arc<Grouping>| 2 * it.rank * coupling::count_ties(it, &set.sites);
            let cost: usize = nest.groupings.iter().map(of_grouping).sum();
            let allowance = dot(&ALLOWANCES, &[1.0, rows as f64, sites as f64]);
            [cost, cost + SERIAL_COST * rows]
                .map(|cost| allowance / (sites.min(APPLICATIONS) * cost) as f64)
        };
        self.nests.iter().map(shares).collect()
    }

    /// What a pass of a set with these `shares` integrates out. The choice depends on nothing that the pass can change.
    pub fn choose(
        &self,
        shares: &[[f64; 2]],
        has_serial: bool,
        has_loss: bool,
        rng: &mut Rng,
    ) -> Nesting {
        let alone = |has_serial| Nesting { has_serial, groupings: Vec::new() };
        if self.nests.is_empty() {
            return alone(has_serial);
        }
        // Noise within subjects is as dear as a nest, so it is left alone in most passes that can afford none.
        let is_apart = has_serial && !self.nests.iter().any(|nest| nest.has_serial);
        let turn = random::index(self.nests.len() + usize::from(is_apart), rng);
        let has_noise = self.nests.get(turn).is_none_or(|nest| nest.has_serial) && has_serial;
        let share = shares[turn % shares.len()][usize::from(has_noise)]
            * if has_loss { LOSS_SHARE } else { 1.0 };
        match random::uniform(rng) < share {
            true => self.nests.get(turn).cloned().unwrap_or(alone(true)),
            false => alone(has_serial && !self.has_subjects),
        }
    }
}

impl Nesting {
    fn under(&self, grouping: &Arc<Grouping>) -> Self {
        let mut nesting = self.clone();
        nesting.groupings.push(Arc::clone(grouping));
        nesting
    }

    fn top(&self) -> Option<usize> {
        self.groupings.last().map(|grouping| grouping.number)
    }
}
