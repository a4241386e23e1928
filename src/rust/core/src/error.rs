//! The one error type of the core.

use std::fmt;

/// Why a job gave no result. A numerically bad proposal is no error: it is rejected and counted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// A model, its data or its stored draws are malformed.
    Invalid(String),
    /// The caller asked the job to stop.
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(cause) => formatter.write_str(cause),
            Self::Cancelled => formatter.write_str("the job was cancelled"),
        }
    }
}

impl std::error::Error for Error {}

/// Fails with `cause` unless `condition` holds.
pub fn ensure(condition: bool, cause: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Invalid(cause.into())) }
}
