//! How a piece of a model declares an unknown: its name, its unit, and whether users see it.
//!
//! The core works on a standard scale. A unit is the product of powers of the data's scales that takes a
//! value from there back to the data's units.

use serde::Deserialize;

/// One of the numbers by which the data were divided.
#[derive(Debug, Clone, Copy)]
pub enum Scale {
    /// That of the term's linear predictor. For a family it is the first predictor's.
    Link,
    /// That of the rows' weights.
    Weight,
    /// That of one of the term's inputs, counted from its first.
    Input(usize),
}

/// The values of those numbers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scales {
    /// One for each linear predictor.
    pub links: Vec<f64>,
    pub weight: f64,
    /// One for each column of the design.
    pub inputs: Vec<f64>,
}

/// Where users meet a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    /// In summaries and traces, and in the table of all draws.
    Summary,
    /// Only in the table of all draws.
    Draws,
    /// Only where R asks for it by name.
    Hidden,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: &'static str,
    /// Its number, from one, if it is one of several of that name.
    pub index: Option<usize>,
    /// What it belongs to within its term, such as one generator. Often nothing.
    pub owner: String,
    pub shown: Shown,
    unit: Vec<(Scale, f64)>,
}

impl Parameter {
    /// A pure number that summaries show.
    pub fn new(name: &'static str) -> Self {
        Self { name, index: None, owner: String::new(), shown: Shown::Summary, unit: Vec::new() }
    }

    /// A parameter in the units of the linear predictor, as a coefficient is.
    pub fn of_link(name: &'static str) -> Self {
        Self::new(name).times(Scale::Link, 1.0)
    }

    pub fn hidden(name: &'static str) -> Self {
        Self::new(name).shown(Shown::Hidden)
    }

    /// Multiplies the unit by a power of a scale.
    pub fn times(mut self, scale: Scale, power: f64) -> Self {
        self.unit.push((scale, power));
        self
    }

    pub fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    /// The one at this place, from zero, among several of its name.
    pub fn nth(self, place: usize) -> Self {
        Self { index: Some(place + 1), ..self }
    }

    /// Puts an owner before any that it has.
    pub fn within(self, owner: &str) -> Self {
        Self { owner: dotted(owner, &self.owner), ..self }
    }

    /// The name under which it is stored, such as `kernel2.width.chance3`.
    pub fn path(&self) -> String {
        let index = self.index.map(|index| index.to_string()).unwrap_or_default();
        dotted(&self.owner, &format!("{}{index}", self.name))
    }

    /// The size of its unit, in a term of this predictor whose inputs start at this column. It is NaN if
    /// a scale is missing.
    pub fn unit(&self, scales: &Scales, predictor: usize, first_input: usize) -> f64 {
        let size = |scale| match scale {
            Scale::Link => scales.links.get(predictor),
            Scale::Weight => Some(&scales.weight),
            Scale::Input(input) => scales.inputs.get(first_input + input),
        };
        let factor = |&(scale, power)| size(scale).map_or(f64::NAN, |size| size.powf(power));
        self.unit.iter().map(factor).product()
    }
}

/// Joins two names with a dot, unless one is empty.
pub fn dotted(first: &str, second: &str) -> String {
    let dot = if first.is_empty() || second.is_empty() { "" } else { "." };
    format!("{first}{dot}{second}")
}
