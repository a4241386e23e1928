//! Pieces of specifications, from which the test cases are put together.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Description, Shape};

pub fn read<T: DeserializeOwned>(spec: Value) -> T {
    serde_json::from_value(spec).unwrap()
}

/// The specification with one setting changed. Its path has slashes between the keys.
pub fn with(mut spec: Value, path: &str, value: impl Serialize) -> Value {
    *path.split('/').fold(&mut spec, |spec, key| &mut spec[key]) = json!(value);
    spec
}

fn entry(generator: Value, indices: &[f64]) -> Value {
    let widths = json!({"range": [0.03, 0.6], "follows_trend": false});
    json!({"generator": generator, "widths": widths, "indices": indices, "shared": false})
}

/// Every registered generator. Only one with a setting that has no default needs a line here.
pub fn generators() -> Vec<Value> {
    let of = |(name, description): &(&str, Description)| {
        let settings = match *name {
            "wavelet" => return pollen(),
            "custom" => json!({"support": [-1, 2], "values": [0.2, 1, -0.5, 0.1]}),
            "gabor" => json!({"top_frequency": 20}),
            _ if description.settings.is_empty() => Value::Null,
            _ => description.settings.iter().copied().collect(),
        };
        let ranges = description.shapes.iter().flat_map(|shape| match shape {
            Shape::Index { default, .. } => &default[..],
            Shape::Own { .. } => &[],
        });
        entry(json!({*name: settings}), &Vec::from_iter(ranges.copied()))
    };
    Description::ALL.iter().map(of).collect()
}

pub fn name_of(entry: &Value) -> String {
    entry["generator"].as_object().unwrap().keys().cloned().collect()
}

/// The generators of these names.
pub fn some(names: &[&str]) -> Vec<Value> {
    generators().into_iter().filter(|entry| names.contains(&name_of(entry).as_str())).collect()
}

/// Three four-tap filters, from the Haar wavelet on.
fn pollen() -> Value {
    let filter = |angle: f64| {
        let (sin, cos) = angle.sin_cos();
        [1.0 + cos - sin, 1.0 + cos + sin, 1.0 - cos + sin, 1.0 - cos - sin]
            .map(|h| h / 8f64.sqrt())
    };
    let filters = [0.0, 1.0, 2.0].map(filter).concat();
    entry(json!({"wavelet": {"taps": 4, "filters": filters, "indices": [0, 2]}}), &[0.0, 2.0])
}

pub fn shared_wavelet() -> Value {
    with(pollen(), "shared", true)
}

pub fn axis(generators: Vec<Value>) -> Value {
    let knots = [0.0, 0.15, 0.4, 1.0];
    json!({"knots": knots, "generators": generators, "guide": [], "periodic": false, "margin": 0})
}

pub fn stable(alpha: f64, bound: f64) -> Value {
    json!({"smooth_stable": {"alpha": alpha, "epsilon": [0.2, 3], "bound": bound}})
}

pub fn cauchy() -> Value {
    stable(1.0, 2.0)
}

pub fn smooth_gamma(positive: bool) -> Value {
    json!({"smooth_gamma": {"shape": [0.3, 1], "scale": [0.2, 1.5], "positive": positive}})
}

pub fn truncated_gamma(positive: bool) -> Value {
    json!({"truncated_gamma": {"epsilon": [0.05, 0.5], "scale": [0.2, 1.5], "positive": positive}})
}

pub fn term(term: Value, inputs: Range<usize>) -> Value {
    json!({"name": "", "predictor": 0, "inputs": inputs, "term": term})
}

pub fn field(dictionary: Value, levy: Value, inputs: Range<usize>) -> Value {
    let field = json!({
        "dictionary": dictionary, "levy": levy, "mass": {"size": 3, "mean": 4},
        "most_atoms": 1000, "defers": false, "bins": 0,
    });
    term(json!({"field": field}), inputs)
}

/// A field of Gaussians and steps along the first input.
pub fn bumps(levy: Value) -> Value {
    field(json!({"axis": axis(some(&["gaussian", "step"]))}), levy, 0..1)
}

pub fn part(basis: Value, inputs: Range<usize>) -> Value {
    term(json!({"gaussian": {"basis": basis, "size": [0.1, 3], "chance": 0.7}}), inputs)
}

pub fn linear(inputs: Range<usize>) -> Value {
    term(json!({"linear": {"sd": 1}}), inputs)
}

pub fn family(name: &str) -> Value {
    let normal = json!({"normal": {"sigma": [0.4, 2], "units": [0, 1], "log": false}});
    let gamma = |log: bool| json!({"gamma": {"shape": [1, 8], "log": log, "groups": 1, "unit": 1}});
    let binomial = |link: &str, latent: bool| json!({"binomial": {"link": link, "latent": latent}});
    let poisson = json!({"counts": {"zeros": false, "frequencies": false}});
    match name {
        "gaussian" => normal,
        "student" => with(normal, "normal/df", [1, 20]),
        "lognormal" => with(normal, "normal/log", true),
        "probit" => binomial("probit", false),
        "latent probit" => binomial("probit", true),
        "logit" | "cloglog" => binomial(name, false),
        "ordinal" => json!({"ordinal": {"below": 1, "above": 2, "link": "logit", "gap": [0.3, 2]}}),
        "multiclass" => json!({"multiclass": {"classes": 3}}),
        "poisson" => poisson,
        "poisson, identity link" => with(poisson, "counts/unit", 1),
        "negative binomial" => with(poisson, "counts/size", [0.5, 8.0]),
        "Gamma, log link" => gamma(true),
        "Gamma, identity link" => gamma(false),
        "intensity" => json!({"intensity": {"dispersion": [0.05, 0.5], "unit": 1}}),
        _ => panic!("the tests have no family {name}"),
    }
}

pub fn model(family: Value, terms: impl IntoIterator<Item = Value>) -> Value {
    let named = terms.into_iter().zip(1..).map(|(term, k)| with(term, "name", format!("term{k}")));
    let terms: Vec<Value> = named.collect();
    json!({"family": family, "intercept_sd": 1, "positive": false, "terms": terms})
}

pub fn positive_model(family: Value, terms: impl IntoIterator<Item = Value>) -> Value {
    with(model(family, terms), "positive", true)
}

#[test]
fn an_unknown_or_a_missing_setting_is_refused() {
    let sound = model(family("gaussian"), [bumps(cauchy())]);
    let refusal =
        |spec| serde_json::from_value::<crate::Model>(spec).err().map(|it| it.to_string());
    assert_eq!(refusal(sound.clone()), None);
    let misspelt = refusal(with(sound.clone(), "family/normal/dof", [1, 20]));
    assert!(misspelt.unwrap().contains("unknown field `dof`"));
    let lacking = refusal(with(sound, "family", json!({"multiclass": {}})));
    assert!(lacking.unwrap().contains("missing field `classes`"));
}
