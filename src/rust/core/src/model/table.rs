//! Draws as three plain matrices, the form in which fits are stored.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView1};

use super::{Draw, Field, Model};
use crate::dictionary::{Atom, Factor, Jump, SHAPES};
use crate::error::{Error, Result, ensure};

/// Draws in order. Each owns one row of `parameters` and, field by field, as many rows of `atoms`
/// as its `<field>.atoms` columns say. Each atom owns as many rows of `factors` as it says.
#[derive(Debug, Clone)]
pub struct DrawTable {
    /// The name of each column of `parameters`.
    pub names: Vec<String>,
    pub parameters: Array2<f64>,
    pub atoms: Array2<f64>,
    pub factors: Array2<f64>,
}

/// A set of levels is stored as two whole numbers of this many bits.
const BITS: u32 = 50;

/// Generators and variables are counted from one.
impl DrawTable {
    pub const ATOM_COLUMNS: [&str; 5 + SHAPES] =
        ["generator", "coefficient", "location", "width", "shape1", "shape2", "shape3", "factors"];
    pub const FACTOR_COLUMNS: [&str; 9] = [
        "variable", "shape", "flipped", "ranked", "location", "width", "weight", "levels1",
        "levels2",
    ];
}

fn jump_to_row(Jump { coefficient, atom }: &Jump) -> [f64; 5 + SHAPES] {
    let [a, b, c] = atom.shape;
    [
        atom.generator as f64 + 1.0,
        *coefficient,
        atom.location,
        atom.width,
        a,
        b,
        c,
        atom.factors.len() as f64,
    ]
}

fn factor_to_row(factor: &Factor) -> [f64; 9] {
    let Factor { variable, shape, is_flipped, is_ranked, location, width, weight, levels } =
        *factor;
    let [low, high] = [levels % (1 << BITS), levels >> BITS].map(|bits| bits as f64);
    [
        variable as f64 + 1.0,
        shape.into(),
        is_flipped.into(),
        is_ranked.into(),
        location,
        width,
        weight,
        low,
        high,
    ]
}

fn factor_from_row(row: ArrayView1<f64>) -> Factor {
    Factor {
        variable: (row[0] as usize).wrapping_sub(1),
        shape: row[1] as u8,
        is_flipped: row[2] == 1.0,
        is_ranked: row[3] == 1.0,
        location: row[4],
        width: row[5],
        weight: row[6],
        levels: row[7] as u128 | ((row[8] as u128) << BITS),
    }
}

fn jump_from_row(
    field: &Field,
    row: ArrayView1<f64>,
    factors: impl Iterator<Item = Factor>,
) -> Result<Jump> {
    let mut atom =
        Atom::plain((row[0] as usize).wrapping_sub(1), row[2], row[3], [row[4], row[5], row[6]]);
    atom.factors.extend(factors.take(Atom::MOST_FACTORS.min(row[7] as usize)));
    let sound =
        atom.factors.len() as f64 == row[7] && atom.width > 0.0 && field.dictionary.admits(&atom);
    ensure(sound, "a stored atom is not in the dictionary")?;
    Ok(Jump { coefficient: row[1], atom })
}

impl Model {
    pub fn write_draws(&self, draws: Vec<Draw>) -> DrawTable {
        let names = self.parameter_names();
        let mut parameters = Array2::zeros((draws.len(), names.len()));
        let (mut atoms, mut factors) = (Vec::new(), Vec::new());
        for (mut draw, mut row) in draws.into_iter().zip(parameters.rows_mut()) {
            let mut counts: Vec<f64> = draw.fields.iter().map(|f| f.jumps.len() as f64).collect();
            let mut column = 0;
            self.visit(&mut draw, &mut counts, |_, value| {
                row[column] = *value;
                column += 1;
            });
            for jump in draw.fields.iter().flat_map(|field| &field.jumps) {
                atoms.push(jump_to_row(jump));
                factors.extend(jump.atom.factors.iter().map(factor_to_row));
            }
        }
        DrawTable { names, parameters, atoms: atoms.into(), factors: factors.into() }
    }

    /// Reads stored draws, which may have been damaged.
    pub fn read_draws(&self, table: &DrawTable) -> Result<Vec<Draw>> {
        let places: HashMap<&String, usize> = table.names.iter().zip(0..).collect();
        let find = |name: &String| {
            let lost = || Error::Invalid(format!("the stored draws lack `{name}`"));
            places.get(name).copied().ok_or_else(lost)
        };
        let columns = self.parameter_names().iter().map(find).collect::<Result<Vec<_>>>()?;
        let matches = table.parameters.ncols() == table.names.len()
            && table.atoms.ncols() == DrawTable::ATOM_COLUMNS.len()
            && table.factors.ncols() == DrawTable::FACTOR_COLUMNS.len();
        ensure(matches, "the stored draws do not match the model")?;
        let finite = table
            .parameters
            .iter()
            .chain(&table.atoms)
            .chain(&table.factors)
            .all(|value| value.is_finite());
        ensure(finite, "the stored draws are not finite")?;
        let mut atoms = table.atoms.rows().into_iter();
        let mut factors = table.factors.rows().into_iter().map(factor_from_row);
        let (template, mut counts) = self.template();
        let mut draws = Vec::new();
        for row in table.parameters.rows() {
            let (mut draw, mut column) = (template.clone(), 0);
            self.visit(&mut draw, &mut counts, |_, value| {
                *value = row[columns[column]];
                column += 1;
            });
            for ((field, draw), &count) in self.fields.iter().zip(&mut draw.fields).zip(&counts) {
                let rows = atoms.by_ref().take(count as usize);
                draw.jumps = rows
                    .map(|row| jump_from_row(field, row, &mut factors))
                    .collect::<Result<_>>()?;
                ensure(draw.jumps.len() as f64 == count, "stored atoms are missing")?;
                let sane = (0.0..10.0 * field.most_atoms as f64).contains(&draw.mass)
                    && field
                        .levy
                        .hyperpriors()
                        .iter()
                        .zip(&draw.theta)
                        .all(|((_, prior), &value)| prior.contains(value));
                ensure(sane, "a stored hyperparameter is out of range")?;
            }
            let mut parts = self.parts.iter().zip(&draw.parts);
            let sane = parts.all(|(part, draw)| part.admits(draw.hyperparameters));
            ensure(sane, "a stored hyperparameter is out of range")?;
            draws.push(draw);
        }
        ensure(
            atoms.next().is_none() && factors.next().is_none(),
            "stored atoms belong to no draw",
        )?;
        Ok(draws)
    }
}
