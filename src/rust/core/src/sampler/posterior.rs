//! A model and its data, prepared once for all chains.

use std::sync::Arc;

use super::column::Column;
use super::sites::Sites;
use crate::dictionary::Points;
use crate::error::Result;
use crate::gaussian::Gaussian;
use crate::likelihood::Rows;
use crate::model::{Design, Model, Placed};
use crate::numeric::vector::Buffer;
use crate::serial::Knots;

/// Modes are evaluated at this many sites at a time, which bounds the memory of a basis's own work.
const SITES_AT_ONCE: usize = 2048;

pub struct Posterior<'a> {
    pub model: &'a Model,
    pub design: &'a Design,
    pub y: &'a [f64],
    /// Each row's group, and the rows that are censored.
    pub groups: Vec<usize>,
    pub censored: Vec<usize>,
    pub sets: Vec<TermSet>,
    /// If the model has serial noise: its knots, and a site for each row.
    pub serial: Option<(Arc<Knots>, Sites)>,
}

/// Terms of one predictor that are updated together at the same sites: a field, and the Gaussian parts
/// that are functions of its inputs. The parts that go with no field make a set of their own.
pub struct TermSet {
    pub predictor: usize,
    pub sites: Sites,
    pub field: Option<usize>,
    /// Each part's number in the model, and its modes.
    pub parts: Vec<(usize, Vec<Column>)>,
}

impl<'a> Posterior<'a> {
    pub fn new(model: &'a Model, design: &'a Design, y: &'a [f64]) -> Result<Self> {
        design.check(model)?;
        let groups = (0..y.len()).map(|row| model.group(design, row)).collect();
        let censored = (0..y.len()).filter(|&row| design.censoring[row] != 0.0).collect();
        let knots = model.serial.as_ref().map(|serial| Knots::new(&design.positions(serial)));
        let serial = knots.map(|knots| (Arc::new(knots), Sites::unsorted(y.len())));
        Ok(Self { model, design, y, groups, censored, serial, sets: term_sets(model, design) })
    }

    /// The data as the family sees them, given a chain's response and linear predictors.
    pub fn rows<'b>(&'b self, y: &'b [f64], eta: &'b [Vec<f64>]) -> Rows<'b> {
        let Design { powers, weights, .. } = self.design;
        Rows { y, groups: &self.groups, powers, weights, eta }
    }
}

fn term_sets(model: &Model, design: &Design) -> Vec<TermSet> {
    let set = |predictor, sites, field| TermSet { predictor, sites, field, parts: Vec::new() };
    let on_rows = |predictor| set(predictor, Sites::unsorted(design.rows()), None);
    let fields = model.fields.iter().enumerate();
    let mut sets: Vec<TermSet> =
        fields.map(|(k, field)| set(field.predictor, Sites::new(design, field), Some(k))).collect();
    for (k, part) in model.parts.iter().enumerate() {
        let holds = |set: &TermSet| {
            set.predictor == part.predictor && set.sites.determine(design.inputs_of(part))
        };
        let home = sets.iter().position(holds).unwrap_or_else(|| {
            sets.push(on_rows(part.predictor));
            sets.len() - 1
        });
        let modes = modes_at(part, design, &sets[home].sites);
        sets[home].parts.push((k, modes));
    }
    // A predictor without terms still has its intercept.
    for predictor in 0..model.family.predictors() {
        if sets.iter().all(|set| set.predictor != predictor) {
            sets.push(on_rows(predictor));
        }
    }
    sets
}

fn modes_at(part: &Placed<Gaussian>, design: &Design, sites: &Sites) -> Vec<Column> {
    let zeros = Column { start: 0, values: Buffer::filled(sites.count(), 0.0) };
    let mut columns = vec![zeros; part.basis.rank()];
    for (rows, start) in sites.leaders().chunks(SITES_AT_ONCE).zip((0..).step_by(SITES_AT_ONCE)) {
        let modes = part.basis.modes(&Points::new(design.inputs_of(part), rows));
        for (column, mode) in columns.iter_mut().zip(modes.rows()) {
            column.values[start..].iter_mut().zip(mode).for_each(|(out, value)| *out = *value);
        }
    }
    columns
}
