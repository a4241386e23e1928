//! Draws as plain matrices, the form in which fits are stored.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use super::{Draw, Field, Model};
use crate::dictionary::{Atom, Factor, Formula, Jump, Slot};
use crate::error::{Error, Result, ensure};
use crate::parameter::Parameter;

/// Draws in order. Each owns one row of `parameters` and, field by field, as many rows of `atoms`
/// as its `<field>.atoms` columns say. Each atom owns as many rows of `factors` as it says.
#[derive(Debug, Clone)]
pub struct DrawTable {
    /// The name of each column of `parameters`.
    pub names: Vec<String>,
    pub parameters: Array2<f64>,
    /// The name of each column of `atoms`: those that all atoms have, and then those that the
    /// dictionaries declare. An atom is zero in a column that it lacks.
    pub atom_names: Vec<String>,
    pub atoms: Array2<f64>,
    pub factors: Array2<f64>,
    /// One row for each draw, with the effects of one group term after another: of all, or only of those
    /// that are stored.
    pub effects: Array2<f64>,
}

/// A set of levels is stored as two whole numbers of this many bits, which a double holds exactly.
const BITS: u32 = 50;

/// A stored ν₊ above this many times the most atoms can only come from a damaged fit.
const MOST_MASS: f64 = 10.0;

/// Generators are counted from one.
const COMMON_COLUMNS: [&str; 5] = ["generator", "coefficient", "location", "width", "factors"];

impl DrawTable {
    /// Variables are counted from one, and a ridge's curve has variable zero.
    pub const FACTOR_COLUMNS: [&str; 9] = [
        "variable", "shape", "flipped", "ranked", "location", "width", "weight", "levels1",
        "levels2",
    ];
}

/// For each generator of a field: the column of each declared number, and where an atom keeps it.
type Layout = Vec<Vec<(usize, Slot)>>;

impl Field {
    /// What each generator's atoms declare.
    pub(super) fn atom_names(&self) -> impl Iterator<Item = Vec<(Parameter, Slot)>> {
        (0..self.dictionary.even_mixture().generators()).map(|g| self.dictionary.atom_names(g))
    }

    /// Finds its atoms' columns among `names`, and appends any that are not yet there.
    fn layout(&self, names: &mut Vec<String>) -> Layout {
        let mut column = |name: String| {
            names.iter().position(|other| *other == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            })
        };
        let place = |declared: Vec<(Parameter, Slot)>| {
            declared.iter().map(|(parameter, slot)| (column(parameter.path()), *slot)).collect()
        };
        self.atom_names().map(place).collect()
    }
}

fn write_jump(Jump { coefficient, atom }: &mut Jump, layout: &Layout, mut row: ArrayViewMut1<f64>) {
    let (generator, factors) = (atom.generator as f64 + 1.0, atom.factors.len() as f64);
    let common = [generator, *coefficient, atom.location, atom.width, factors];
    row.iter_mut().zip(common).for_each(|(cell, value)| *cell = value);
    layout[atom.generator].iter().for_each(|&(column, slot)| row[column] = *atom.slot(slot));
}

fn factor_to_row(factor: &Factor) -> [f64; 9] {
    let Factor { variable, shape, is_flipped, is_ranked, location, width, weight, levels } =
        *factor;
    let [low, high] = [levels % (1 << BITS), levels >> BITS].map(|bits| bits as f64);
    [
        variable.wrapping_add(1) as f64,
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

fn read_jump(
    field: &Field,
    layout: &Layout,
    row: ArrayView1<f64>,
    factors: impl Iterator<Item = Factor>,
) -> Result<Jump> {
    let [generator, coefficient, location, width, count] = std::array::from_fn(|i| row[i]);
    let generator = (generator as usize).wrapping_sub(1);
    let mut atom = Atom { generator, location, width, ..Atom::default() };
    for &(column, slot) in layout.get(generator).into_iter().flatten() {
        *atom.slot(slot) = row[column];
    }
    atom.factors.extend(factors.take(Atom::MOST_FACTORS.min(count as usize)));
    let sound = atom.factors.len() as f64 == count && width > 0.0 && field.dictionary.admits(&atom);
    ensure(sound, "a stored atom is not in the dictionary")?;
    Ok(Jump { coefficient, atom })
}

fn write_effects(draws: &[Draw]) -> Array2<f64> {
    let count = draws.first().map_or(0, |it| it.groups.iter().map(|it| it.effects.len()).sum());
    let mut effects = Array2::zeros((draws.len(), count));
    let all = draws.iter().flat_map(|draw| &draw.groups).flat_map(|draw| &draw.effects);
    effects.iter_mut().zip(all).for_each(|(cell, effect)| *cell = *effect);
    effects
}

impl Model {
    fn read_effects(&self, effects: &Array2<f64>, draws: &mut [Draw]) -> Result<()> {
        let is_whole =
            effects.ncols() == self.groups.iter().map(|term| term.effects()).sum::<usize>();
        let counts =
            self.groups.iter().map(|it| if is_whole || it.is_stored { it.effects() } else { 0 });
        let total: usize = counts.clone().sum();
        let fits = effects.ncols() == total && (total == 0 || effects.nrows() == draws.len());
        let is_sound = fits && effects.iter().all(|effect| effect.is_finite());
        ensure(is_sound, "the stored group effects do not match the model")?;
        for (draw, row) in draws.iter_mut().zip(effects.rows()) {
            let mut row = row.iter().copied();
            for (draw, count) in draw.groups.iter_mut().zip(counts.clone()) {
                draw.effects = row.by_ref().take(count).collect();
            }
        }
        Ok(())
    }

    pub fn write_draws(&self, draws: Vec<Draw>) -> DrawTable {
        let (names, effects) = (self.parameter_names(), write_effects(&draws));
        let mut parameters = Array2::zeros((draws.len(), names.len()));
        let mut atom_names = COMMON_COLUMNS.map(String::from).to_vec();
        let layouts: Vec<_> =
            self.fields.iter().map(|field| field.layout(&mut atom_names)).collect();
        let total = draws.iter().flat_map(|draw| &draw.fields).map(|field| field.jumps.len()).sum();
        let (mut atoms, mut factors) = (Array2::zeros((total, atom_names.len())), Vec::new());
        let (mut atom_rows, (_, _, mixtures)) = (atoms.rows_mut().into_iter(), self.template());
        for (mut draw, mut row) in draws.into_iter().zip(parameters.rows_mut()) {
            let mut counts: Vec<f64> = draw.fields.iter().map(|f| f.jumps.len() as f64).collect();
            let mut column = 0;
            self.visit(&mut draw, &mut counts, &mixtures, |_, value| {
                row[column] = *value;
                column += 1;
            });
            for (field, layout) in draw.fields.iter_mut().zip(&layouts) {
                for (jump, row) in field.jumps.iter_mut().zip(&mut atom_rows) {
                    write_jump(jump, layout, row);
                    factors.extend(jump.atom.factors.iter().map(factor_to_row));
                }
            }
        }
        DrawTable { names, parameters, atom_names, atoms, factors: factors.into(), effects }
    }

    /// Reads stored draws, which may have been damaged.
    pub fn read_draws(&self, table: &DrawTable) -> Result<Vec<Draw>> {
        let places: HashMap<&String, usize> = table.names.iter().zip(0..).collect();
        let find = |name: &String| {
            let lost = || Error::Invalid(format!("the stored draws lack `{name}`"));
            places.get(name).copied().ok_or_else(lost)
        };
        let columns = self.parameter_names().iter().map(find).collect::<Result<Vec<_>>>()?;
        let mut atom_names = table.atom_names.clone();
        let layouts: Vec<_> =
            self.fields.iter().map(|field| field.layout(&mut atom_names)).collect();
        let matches = table.parameters.ncols() == table.names.len()
            && atom_names == table.atom_names
            && atom_names.starts_with(&COMMON_COLUMNS.map(String::from))
            && table.atoms.ncols() == atom_names.len()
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
        let (template, mut counts, mixtures) = self.template();
        let mut draws = Vec::new();
        for row in table.parameters.rows() {
            let (mut draw, mut column) = (template.clone(), 0);
            self.visit(&mut draw, &mut counts, &mixtures, |_, value| {
                *value = row[columns[column]];
                column += 1;
            });
            for (k, (field, draw)) in self.fields.iter().zip(&mut draw.fields).enumerate() {
                let (count, layout) = (counts[k], &layouts[k]);
                let rows = atoms.by_ref().take(count as usize);
                draw.jumps = rows
                    .map(|row| read_jump(field, layout, row, &mut factors))
                    .collect::<Result<_>>()?;
                ensure(draw.jumps.len() as f64 == count, "stored atoms are missing")?;
                let sane = (0.0..MOST_MASS * field.most_atoms as f64).contains(&draw.mass)
                    && field
                        .levy
                        .hyperpriors()
                        .iter()
                        .zip(&draw.theta)
                        .all(|((_, prior), &value)| prior.contains(value));
                ensure(sane, "a stored hyperparameter is out of range")?;
            }
            let mut parts = self.parts.iter().zip(&draw.parts);
            let sane = parts.all(|(part, draw)| part.admits(draw.hyperparameters))
                && self
                    .groups
                    .iter()
                    .zip(&draw.groups)
                    .all(|(term, it)| term.admits(&it.population))
                && self.serial.iter().all(|prior| draw.serial.iter().all(|&it| prior.admits(it)));
            ensure(sane, "a stored hyperparameter is out of range")?;
            draws.push(draw);
        }
        ensure(
            atoms.next().is_none() && factors.next().is_none(),
            "stored atoms belong to no draw",
        )?;
        self.read_effects(&table.effects, &mut draws)?;
        Ok(draws)
    }

    /// The formula of each atom of the field of this name, draw after draw.
    pub fn formulas(&self, name: &str, draws: &[Draw]) -> Result<Vec<Formula>> {
        let lost = || Error::Invalid("there is no such field with formulas".into());
        let k = self.fields.iter().position(|field| field.name == name).ok_or_else(lost)?;
        let draws = draws.iter().map(|draw| &draw.fields[k]);
        let atoms =
            draws.flat_map(|draw| draw.jumps.iter().map(|jump| (&draw.mixture, &jump.atom)));
        let dictionary = &self.fields[k].dictionary;
        atoms.map(|(mixture, atom)| dictionary.formula(mixture, atom).ok_or_else(lost)).collect()
    }
}
