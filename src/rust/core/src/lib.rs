//! Lévy adaptive regression kernels (Clyde and Wolpert 2007): the model, its reversible-jump
//! sampler and its predictions. Everything is on a standard scale, and nothing here knows of R.
//!
//! Imports run one way: `numeric` < `dictionary` < `prior`, `process`, `likelihood` < `model` <
//! `sampler`, `prediction`.

#![deny(unsafe_code)]

mod dictionary;
mod error;
mod likelihood;
mod model;
mod numeric;
mod prediction;
mod prior;
mod process;
mod sampler;
mod settings;
mod work;

pub use dictionary::unit_shape;
pub use error::{Error, Result};
pub use model::{Design, Draw, DrawTable, Field, Model, Moments};
#[doc(hidden)]
pub use numeric::{elementary::exp, vector};
pub use prediction::{Quantity, Request, Summary, predict};
pub use prior::log_density;
pub use process::leading_modes;
pub use sampler::{ChainRun, ChainState, Effort, Phase, Schedule, Tally, sample};
pub use settings::Settings;
pub use work::Progress;
