//! How a model is read from its specification.
//!
//! Every piece of a model derives `Deserialize` in its own file and refuses unknown fields. A choice
//! among pieces, such as a family, is a map with one entry: its name, and its settings.

use ndarray::Array2;
use serde::{Deserialize, Deserializer, de};

use crate::error::{Error, Result};

/// Declares the files of a folder, and reads a `Box<dyn Trait>` from the name of any type in them.
macro_rules! registry {
    ($trait:ident: $($module:ident { $($name:literal => $type:ident),+ })+) => {
        $(mod $module;)+

        #[cfg(test)]
        impl dyn $trait {
            pub const REGISTERED: &[&str] = &[$($($name),+),+];
        }

        impl<'de> serde::Deserialize<'de> for Box<dyn $trait> {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                enum Choice {
                    $($(#[serde(rename = $name)] $type(Box<$module::$type>),)+)+
                }
                Ok(match Choice::deserialize(from)? {
                    $($(Choice::$type(choice) => choice,)+)+
                })
            }
        }
    };
}
pub(crate) use registry;

/// Reads a number that must be above zero.
pub fn positive<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<f64, D::Error> {
    let value = f64::deserialize(from)?;
    let unexpected =
        || de::Error::invalid_value(de::Unexpected::Float(value), &"a positive number");
    if value > 0.0 { Ok(value) } else { Err(unexpected()) }
}

/// Reads a seed, which is a whole number of either sign.
pub fn seed<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<u64, D::Error> {
    Ok(f64::deserialize(from)? as i64 as u64)
}

/// Reads a list that must have an entry.
pub fn non_empty<'de, D, T>(from: D) -> std::result::Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    let list = Vec::deserialize(from)?;
    if list.is_empty() {
        Err(de::Error::invalid_length(0, &"at least one entry"))
    } else {
        Ok(list)
    }
}

/// At least one row of this many columns, from values that give one row after another.
pub fn matrix(values: Vec<f64>, columns: usize, what: &str) -> Result<Array2<f64>> {
    let columns = columns.max(1);
    Array2::from_shape_vec(((values.len() / columns).max(1), columns), values)
        .map_err(|_| Error::Invalid(format!("{what} do not fill whole rows")))
}
