//! The cases of the correctness tests for group effects.

use ndarray::Array2;
use serde_json::{Value, json};

use super::cases::{Case, case, in_many_blocks, on_bins, with_unit_weights};
use super::parts::{line, mild, of_spread, serial, smooth, varying};
use super::specs::*;

/// The columns of the design, after the field's: four levels with two more inputs; two levels that hold those;
/// three that cross them; and the first input in steps.
const FINE: usize = 1;
const COARSE: usize = 4;
const CROSSED: usize = 5;
const STEPPED: usize = 6;

fn grouped(input: usize, levels: usize, slopes: usize) -> Value {
    let settings = json!({
        "levels": levels, "has_intercept": true, "slopes": slopes, "scale": 0.8, "is_stored": true,
    });
    term(json!({"grouped": settings}), input..input + 1 + slopes)
}

/// One level has no rows.
fn fine(slopes: usize) -> Value {
    grouped(FINE, 5, slopes)
}

fn curves() -> Value {
    let curve = with(smooth()["term"]["gaussian"].clone(), "chance", 1);
    with(with(fine(1), "term/grouped/curve", curve), "inputs", FINE..FINE + 3)
}

fn on_levels(name: &str, model: Value) -> Case {
    let mut case = case(&format!("groups, {name}"), model);
    let old = case.design.inputs;
    case.design.inputs = Array2::from_shape_fn((old.nrows(), 7), |(row, input)| match input {
        FINE => (1 + row % 4) as f64,
        2 => 2.0 * old[(row, 1)] - 0.7,
        COARSE => (1 + row % 2) as f64,
        CROSSED => (1 + row % 3) as f64,
        STEPPED => (row % 2) as f64,
        _ => old[(row, 0)],
    });
    case
}

pub fn all() -> Vec<Case> {
    let (coarse, crossed) = (|| grouped(COARSE, 2, 0), || grouped(CROSSED, 3, 0));
    let within = |model: Value| with(serial(model), "serial/subject", FINE);
    let plain = |name: &str, terms: &[Value]| model(family(name), terms.to_vec());
    let between = with(mild(), "inputs", STEPPED..STEPPED + 1);
    let classes = [0, 1, 2].map(|predictor| with(fine(0), "predictor", predictor));
    let spread = model(varying("student"), [mild(), fine(1), of_spread(line())]);
    vec![
        on_levels("three coefficients", plain("gaussian", &[mild(), line(), fine(2)])),
        on_levels(
            "nested and crossed",
            plain("gaussian", &[between, fine(0), coarse(), crossed()]),
        ),
        on_levels(
            "nested and crossed, logit",
            plain("logit", &[linear(2..3), fine(1), coarse(), crossed()]),
        ),
        on_levels("curves", plain("gaussian", &[mild(), curves()])),
        on_levels("serial within and a spread", within(spread)),
        in_many_blocks(on_levels(
            "serial within, poisson",
            within(plain("poisson", &[mild(), fine(0), coarse()])),
        )),
        on_levels("serial across", serial(plain("gaussian", &[mild(), fine(0)]))),
        on_bins(on_levels(
            "serial within",
            within(plain("gaussian", &[mild(), line(), smooth(), fine(1)])),
        )),
        with_unit_weights(on_levels("multiclass", plain("multiclass", &classes))),
    ]
}
