//! The cases of the correctness tests for the drift, the Gaussian processes on an axis, and serial noise.

use serde_json::{Value, json};

use super::cases::{Case, case, in_many_blocks, on_bins, with_unit_weights};
use super::specs::*;
use crate::gaussian::space_spec;

pub fn mild() -> Value {
    bumps(stable(1.0, 1.0))
}

fn drift(levels: &[usize], floor: f64) -> Value {
    part(json!({"drift": {"levels": levels, "floor": floor}}), 0..levels.len())
}

pub fn line() -> Value {
    part(json!({"line": null}), 0..1)
}

pub fn smooth() -> Value {
    part(json!({"smooth": {"rank": 6, "range": [0.1, 1]}}), 0..1)
}

/// A Matérn field whose modes come from places that fill the unit square.
fn space(is_smooth: bool, rank: usize) -> Value {
    let [east, north] =
        [0.618, 0.755].map(|step| Vec::from_iter((0..150).map(|k| (f64::from(k) * step).fract())));
    part(json!({"space": space_spec(is_smooth, [&east, &north], rank)}), 0..2)
}

pub fn of_spread(term: Value) -> Value {
    with(term, "predictor", 1)
}

pub fn varying(name: &str) -> Value {
    with(family(name), "normal/variance/limits", [-1.5, 2.0])
}

pub fn serial(model: Value) -> Value {
    let serial =
        json!({"axis": 0, "step": 0.01, "size": [0.3, 2], "range": [0.05, 0.6], "chance": 0.7});
    with(model, "serial", serial)
}

/// The second input becomes a factor of three levels.
fn with_levels(mut case: Case) -> Case {
    case.design
        .inputs
        .column_mut(1)
        .iter_mut()
        .zip(0..)
        .for_each(|(x, row)| *x = f64::from(row % 3));
    case
}

fn gaussian_parts() -> Vec<Case> {
    let harmonics = |changes: bool| {
        part(json!({"harmonics": {"rank": 4, "changes": changes}}), 0..1 + usize::from(changes))
    };
    // More weights than are integrated out together.
    let long = part(json!({"harmonics": {"rank": 130, "changes": false}}), 0..1);
    let wander = json!({"wander": {"harmonics": 3, "waves": 3, "rank": 7, "span": [0, 1]}});
    vec![
        case("a cycle that wanders", model(family("gaussian"), [mild(), part(wander, 0..2)])),
        case("parts on an axis", model(family("gaussian"), [mild(), line(), smooth()])),
        case("parts on an axis, logit", model(family("logit"), [mild(), line(), smooth()])),
        case(
            "parts of a cycle",
            model(family("gaussian"), [mild(), harmonics(false), harmonics(true)]),
        ),
        with_levels(case(
            "parts with a floor",
            model(family("student"), [mild(), drift(&[0, 3], 1.5)]),
        )),
        case("parts in runs", model(family("gaussian"), [long])),
        case(
            "parts in space",
            model(family("gaussian"), [drift(&[0, 0], 0.0), space(true, 8), space(false, 20)]),
        ),
        case(
            "parts in space, student with a spread",
            model(varying("student"), [mild(), space(false, 12), of_spread(line())]),
        ),
        case("parts in space, in runs, logit", model(family("logit"), [mild(), space(false, 130)])),
    ]
}

fn serial_noise() -> Vec<Case> {
    let plain =
        |name: &str| case(&format!("{name}, serial"), serial(model(family(name), [mild()])));
    let second = || with(mild(), "inputs", 1..2);
    let whole = [mild(), drift(&[0], 1.5), smooth(), of_spread(mild()), of_spread(line())];
    let whole_noise = |family: Value| with(family, "normal/whole", true);
    let capped = whole_noise(with(varying("lognormal"), "normal/variance/ceiling", 4));
    let classes = serial(model(family("multiclass"), [mild(), of_spread(mild())]));
    let subjects = with(serial(model(family("gaussian"), [mild()])), "serial/subject", 1);
    let shared = field(json!({"axis": axis(vec![shared_wavelet()])}), truncated_gamma(false), 0..1);
    let mut cases = Vec::from(["gaussian", "negative binomial", "Gamma, log link"].map(plain));
    cases.extend([
        in_many_blocks(plain("poisson")),
        with_unit_weights(plain("latent probit")),
        case("serial, with everything", serial(model(varying("gaussian"), whole))),
        case(
            "student, serial and spread",
            serial(model(varying("student"), [mild(), of_spread(second())])),
        ),
        case(
            "lognormal, serial under a ceiling",
            serial(model(capped, [mild(), of_spread(mild())])),
        ),
        case("lognormal, serial", serial(model(whole_noise(family("lognormal")), [mild()]))),
        with_unit_weights(case("multiclass, serial", classes)),
        case("serial along another input", serial(model(family("logit"), [second(), smooth()]))),
        case("serial, shared wavelet", serial(model(family("gaussian"), [shared]))),
        with_levels(case("serial within subjects", subjects)),
    ]);
    cases
}

fn binned() -> Vec<Case> {
    let parts = || [mild(), line(), smooth()];
    let whole = || [mild(), line(), smooth(), of_spread(mild()), of_spread(line())];
    let mixed = json!({"axis": axis([some(&["step", "gabor"]), vec![shared_wavelet()]].concat())});
    let capped = with(bumps(smooth_gamma(true)), "term/field/most_atoms", 4);
    let cases = [
        case("parts", model(family("gaussian"), parts())),
        case(
            "mixture and a slope",
            model(family("gaussian"), [field(mixed, stable(1.0, 1.0), 0..1), linear(1..2)]),
        ),
        in_many_blocks(case("positive", positive_model(family("gaussian"), [capped]))),
        case("negative binomial", model(family("negative binomial"), parts())),
        case("spread", model(varying("student"), whole())),
        case("serial and spread", serial(model(varying("gaussian"), whole()))),
        case("serial, poisson", serial(model(family("poisson"), parts()))),
    ];
    cases.map(on_bins).into()
}

fn gamma_spread() -> Vec<Case> {
    let family = with(family("Gamma, log link"), "gamma/limits", [-1.5, 1.0]);
    let model = model(family, [mild(), of_spread(mild()), of_spread(line())]);
    vec![
        case("Gamma with a spread", model.clone()),
        on_bins(case("Gamma with a spread", model.clone())),
        Case { limits: (0.5, 4.0), ..case("Gamma with a spread, serial, censored", serial(model)) },
    ]
}

pub fn all() -> Vec<Case> {
    gaussian_parts()
        .into_iter()
        .chain(serial_noise())
        .chain(gamma_spread())
        .chain(binned())
        .collect()
}
