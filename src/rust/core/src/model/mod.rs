//! The model: an intercept plus Lévy random fields, seen through a family.

mod design;
mod draw;
mod moments;
mod table;

pub use design::Design;
pub use draw::{Draw, FieldDraw};
pub use moments::Moments;
pub use table::DrawTable;

use crate::dictionary::{Dictionary, dictionary};
use crate::error::{Result, ensure};
use crate::likelihood::{Family, family};
use crate::prior::{Levy, MassPrior, levy};
use crate::process::Process;
use crate::settings::Settings;

/// Each linear predictor is an intercept plus its linear terms and fields. The first also has
/// the offset.
pub struct Model {
    pub(crate) family: Box<dyn Family>,
    /// The variance of each intercept's normal prior.
    pub(crate) intercept_variance: f64,
    /// Whether the priors of the first predictor's intercept and slopes are cut at zero.
    pub(crate) is_positive: bool,
    /// The input that says which of the family's parameters is a row's own.
    pub(crate) group_input: Option<usize>,
    pub(crate) linear: Vec<Linear>,
    pub(crate) fields: Vec<Field>,
}

/// An ordinary coefficient, with a normal prior.
pub struct Linear {
    pub(crate) predictor: usize,
    pub(crate) input: usize,
    pub(crate) variance: f64,
}

/// A Lévy random field: Σ β g(x, ω) over a Poisson process of jumps (β, ω).
pub struct Field {
    pub(crate) predictor: usize,
    /// Its first column of the design.
    pub(crate) input: usize,
    pub(crate) dictionary: Box<dyn Dictionary>,
    pub(crate) levy: Box<dyn Levy>,
    pub(crate) mass: MassPrior,
    /// The small jumps that the Lévy measure drops, if the field has them.
    pub(crate) process: Option<Process>,
    /// The prior is cut at this many atoms, which bounds time and memory.
    pub(crate) most_atoms: usize,
    /// For the sampler: whether a block's moves are corrected together, and the number of bins on
    /// which they are made, or zero.
    pub(crate) defers: bool,
    pub(crate) bins: usize,
}

impl Model {
    pub fn new(settings: &Settings, linear: &[Settings], fields: Vec<Field>) -> Result<Self> {
        let read = |term: &Settings| {
            let variance = term.positive("sd")?.powi(2);
            Ok(Linear {
                predictor: term.index("predictor")?,
                input: term.index("input")?,
                variance,
            })
        };
        let linear: Vec<Linear> = linear.iter().map(read).collect::<Result<_>>()?;
        let family = family(settings)?;
        let mut predictors = fields
            .iter()
            .map(|field| field.predictor)
            .chain(linear.iter().map(|term| term.predictor));
        ensure(
            predictors.all(|predictor| predictor < family.predictors()),
            "a term has no predictor",
        )?;
        let intercept_variance = settings.positive("intercept_sd")?.powi(2);
        Ok(Self {
            family,
            intercept_variance,
            is_positive: settings.flag("positive"),
            group_input: settings.index("group_input").ok(),
            linear,
            fields,
        })
    }

    pub(crate) fn group(&self, design: &Design, row: usize) -> usize {
        self.group_input
            .map_or(0, |input| (design.inputs[(row, input)] as usize).min(self.family.groups() - 1))
    }
}

impl Field {
    pub fn new(space: &Settings, generators: &[Settings], prior: &Settings) -> Result<Self> {
        Ok(Self {
            predictor: space.index("predictor")?,
            input: space.index("input")?,
            dictionary: dictionary(space, generators)?,
            levy: levy(prior)?,
            defers: space.flag("defers"),
            bins: space.index("bins").unwrap_or(0),
            mass: MassPrior::new(prior)?,
            process: None,
            most_atoms: prior.positive("most_atoms")? as usize,
        })
    }

    pub fn with_process(self, settings: &Settings) -> Result<Self> {
        Ok(Self { process: Some(Process::new(settings, self.dictionary.inputs())?), ..self })
    }
}
