//! The model: an intercept plus Lévy random fields, seen through a family.

mod design;
mod draw;
mod table;

pub use design::Design;
pub use draw::{Draw, FieldDraw};
pub use table::DrawTable;

use crate::dictionary::Dictionary;
use crate::error::Result;
use crate::likelihood::{Family, family};
use crate::prior::{Levy, MassPrior, levy};
use crate::settings::Settings;

pub struct Model {
    pub(crate) family: Box<dyn Family>,
    /// The variance of the intercept's normal prior.
    pub(crate) intercept_variance: f64,
    pub(crate) fields: Vec<Field>,
}

/// A Lévy random field: Σ β g(x, ω) over a Poisson process of jumps (β, ω).
pub struct Field {
    /// Its column of the design.
    pub(crate) input: usize,
    pub(crate) dictionary: Dictionary,
    pub(crate) levy: Box<dyn Levy>,
    pub(crate) mass: MassPrior,
    /// The prior is cut at this many atoms, which bounds time and memory.
    pub(crate) most_atoms: usize,
}

impl Model {
    pub fn new(settings: &Settings, fields: Vec<Field>) -> Result<Self> {
        let intercept_variance = settings.positive("intercept_sd")?.powi(2);
        Ok(Self { family: family(settings)?, intercept_variance, fields })
    }
}

impl Field {
    pub fn new(axis: &Settings, generators: &[Settings], prior: &Settings) -> Result<Self> {
        Ok(Self {
            input: axis.number("input")? as usize,
            dictionary: Dictionary::new(axis, generators)?,
            levy: levy(prior)?,
            mass: MassPrior::new(prior)?,
            most_atoms: prior.positive("most_atoms")? as usize,
        })
    }
}
