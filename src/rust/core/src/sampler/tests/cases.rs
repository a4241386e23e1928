//! The models that the correctness tests cover. Every prior, generator and family has one.

use ndarray::Array2;

use crate::sampler::Effort;
use crate::{Design, Field, Model, Settings};

pub struct Case {
    pub name: String,
    pub model: Model,
    pub design: Design,
    pub effort: Effort,
}

const ONE_BLOCK: Effort = Effort::new(64.0, 8.0);
const MANY_BLOCKS: Effort = Effort::new(1.0, 3.0);

pub fn generators() -> Vec<Settings> {
    let named = |name: &str| Settings::new(name).with("width", &[0.03, 0.6]);
    vec![
        named("gaussian").with("radius", &[4.0]),
        named("peak").with("indices", &[0.5, 2.0, 0.01, 0.5]),
        named("power_exponential").with("indices", &[0.5, 2.0]),
        named("exponential"),
        named("sigmoid"),
        named("step"),
        named("ramp"),
        named("hinge"),
        named("gabor").with("top_frequency", &[20.0]),
    ]
}

fn counted(prior: Settings) -> Settings {
    prior.with("size", &[3.0]).with("mean", &[4.0]).with("most_atoms", &[1000.0])
}

pub fn cauchy() -> Settings {
    let stable = Settings::new("stable").with("epsilon", &[0.2, 3.0]).with("bound", &[2.0]);
    counted(stable.with("alpha", &[1.0]))
}

pub fn gaussian() -> Settings {
    Settings::new("gaussian").with("sigma", &[0.4, 2.0]).with("intercept_sd", &[1.0])
}

pub fn field(generators: &[Settings], prior: &Settings) -> Field {
    let axis = Settings::new("axis").with("input", &[0.0]).with("knots", &[0.0, 0.15, 0.4, 1.0]);
    Field::new(&axis, generators, prior).unwrap()
}

/// Uneven, unsorted and tied rows, with weights and an offset.
pub fn design() -> Design {
    let x = [0.3, 0.0, 0.05, 0.1, 0.1, 0.22, 1.0, 0.45, 0.55, 0.62, 0.8, 0.9];
    let cycle = |values: &[f64]| values.iter().copied().cycle().take(x.len()).collect();
    let inputs = Array2::from_shape_fn((x.len(), 1), |(row, _)| x[row]);
    Design { inputs, offset: cycle(&[0.0, 0.2]), weights: cycle(&[1.0, 2.0, 1.0]) }
}

fn case(name: &str, family: Settings, fields: Vec<Field>, effort: Effort) -> Case {
    Case {
        name: name.into(),
        model: Model::new(&family, fields).unwrap(),
        design: design(),
        effort,
    }
}

pub fn all() -> Vec<Case> {
    let mixed = || vec![field(&generators(), &cauchy())];
    let mut cases = vec![
        case("mixture, one block", gaussian(), mixed(), ONE_BLOCK),
        case("mixture, many blocks", gaussian(), mixed(), MANY_BLOCKS),
    ];
    let few = cauchy().with("most_atoms", &[3.0]);
    cases.push(case("at most 3 atoms", gaussian(), vec![field(&generators(), &few)], MANY_BLOCKS));
    for generator in generators() {
        let fields = vec![field(std::slice::from_ref(&generator), &cauchy())];
        cases.push(case(&generator.name, gaussian(), fields, ONE_BLOCK));
    }
    cases
}
