//! Shows each dictionary the data, so that it can aim some births at what stands out in them. What it
//! finds depends on the rows alone, so every piece of a run finds the same and nothing is stored.

use super::Data;
use super::data::even_places;
use crate::model::Model;

/// Directions among several inputs are estimated from at most this many rows.
const MOST_ROWS: usize = 2000;

pub fn guide_births(model: &mut Model, rows: &Data) {
    let sample = rows.select(&even_places(rows.len(), MOST_ROWS).collect::<Vec<_>>());
    for field in &mut model.fields {
        let response = |data: &Data| -> Option<Vec<f64>> {
            data.y.iter().map(|&y| model.family.response_of(field.predictor, y)).collect()
        };
        // With further inputs, their effects would hide the features along this one.
        if let Some((x, y)) = rows.axis().and_then(|x| Some((x, response(rows)?))) {
            field.term.dictionary.guide_along(x, &y);
        } else if let Some(y) = response(&sample) {
            let inputs = sample.design.inputs_of(field);
            field.term.dictionary.guide_among(inputs, &y);
        }
    }
}
