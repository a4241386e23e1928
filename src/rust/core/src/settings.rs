//! The description of a prior, a generator or a family, as callers give it and fits store it.

use ndarray::Array2;

use crate::error::{Error, Result};

/// A name and its named numbers.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub name: String,
    pub values: Vec<(String, Vec<f64>)>,
}

impl Settings {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), values: Vec::new() }
    }

    /// Adds a setting, which takes precedence over an earlier one of that key.
    pub fn with(mut self, key: &str, values: &[f64]) -> Self {
        self.values.push((key.into(), values.to_vec()));
        self
    }

    pub fn has(&self, key: &str) -> bool {
        self.values.iter().any(|(name, _)| name == key)
    }

    /// Whether a setting is present and true.
    pub fn flag(&self, key: &str) -> bool {
        self.number(key) == Ok(1.0)
    }

    pub fn numbers(&self, key: &str) -> Result<&[f64]> {
        match self.values.iter().rfind(|(name, _)| name == key) {
            Some((_, values)) if values.iter().all(|value| value.is_finite()) => Ok(values),
            _ => Err(self.bad(key)),
        }
    }

    pub fn array<const N: usize>(&self, key: &str) -> Result<[f64; N]> {
        self.numbers(key)?.try_into().map_err(|_| self.bad(key))
    }

    /// At least one row of this many columns, stored one after another.
    pub fn matrix(&self, key: &str, columns: usize) -> Result<Array2<f64>> {
        let values = self.numbers(key)?.to_vec();
        let rows = (values.len() / columns.max(1)).max(1);
        Array2::from_shape_vec((rows, columns.max(1)), values).map_err(|_| self.bad(key))
    }

    pub fn number(&self, key: &str) -> Result<f64> {
        Ok(self.array::<1>(key)?[0])
    }

    /// A place in a list, counted from zero.
    pub fn index(&self, key: &str) -> Result<usize> {
        Ok(self.number(key)? as usize)
    }

    pub fn positive(&self, key: &str) -> Result<f64> {
        Some(self.number(key)?).filter(|&value| value > 0.0).ok_or_else(|| self.bad(key))
    }

    /// The error for a setting that is missing or out of range.
    pub fn bad(&self, key: &str) -> Error {
        Error::Invalid(format!("`{key}` of `{}` is missing or out of range", self.name))
    }

    /// The error for a name that no registry holds.
    pub fn unknown(&self, kind: &str) -> Error {
        Error::Invalid(format!("there is no {kind} named `{}`", self.name))
    }
}
