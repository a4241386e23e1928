//! The atoms whose support misses the data. They are independent of the data, so prediction draws
//! them from the prior, at each draw's hyperparameters.

use std::ops::RangeInclusive;

use crate::dictionary::Jump;
use crate::model::{Field, FieldDraw};
use crate::numeric::random;

/// The unit tiles of the axis whose atoms can reach a point of [first, last].
pub fn tiles(field: &Field, first: f64, last: f64) -> Vec<RangeInclusive<i64>> {
    let reach = field.dictionary.reach();
    let below = (first < 0.0).then(|| (first - reach).floor() as i64..=-1);
    let above = (last > 1.0).then(|| 1..=(last + reach).floor() as i64);
    below.into_iter().chain(above).collect()
}

/// The jumps in one tile. `keys` name the fit, the draw and the field; with the tile they seed the
/// stream, so a row's prediction repeats and does not depend on the other rows.
pub fn jumps(
    field: &Field,
    draw: &FieldDraw,
    tile: i64,
    [fit, number, index]: [u64; 3],
) -> Vec<Jump> {
    let rng = &mut random::stream(&[fit, number, index, tile as u64]);
    let atoms = field.dictionary.draw_beyond(&draw.mixture, draw.mass, tile as f64, rng);
    atoms.into_iter().map(|atom| field.draw_jump(&draw.theta, atom, rng)).collect()
}
