//! The cases of the correctness tests for spectra and for sources of pollution.

use ndarray::Array2;

use super::cases::{Case, axis, case, cauchy, family, gamma, in_many_blocks, some};
use crate::{Field, Settings};

fn positive(name: &str) -> Settings {
    let family = family(name).with("identity", &[1.0]).with("positive", &[1.0]);
    family.with("dispersion", &[0.05, 0.5])
}

fn positive_field(space: &Settings, generators: &[Settings]) -> Field {
    Field::new(space, generators, &gamma("truncated_gamma", true)).unwrap()
}

fn spectra() -> Vec<Case> {
    let peaks = || {
        let space = Settings { name: "spectrum".into(), ..axis() }
            .with("trend_knots", &[0.0, 0.3, 1.0])
            .with("means", &[-3.0, -2.5, -2.0])
            .with("floors", &[-3.2, -4.0, -4.0])
            .with("sd", &[0.5])
            .with("ceiling", &[-1.8])
            .with("spread", &[0.1, 0.5])
            .with("reference", &[0.1])
            .with("window", &[0.6])
            .with("defers", &[1.0]);
        let line = some(&["voigt"]).remove(0).with("follows_trend", &[1.0]);
        positive_field(&space, &[line.clone().with("indices", &[0.0; 4]), line])
    };
    let binned = axis().with("bins", &[4.0]);
    let background = || positive_field(&binned, &some(&["gaussian", "sigmoid"]));
    let spectrum =
        |name: &str| case(name, &positive("intensity"), &[], vec![background(), peaks()]);
    let smooth = Field::new(&binned, &some(&["gaussian"]), &cauchy()).unwrap();
    vec![
        case("spectrum's peaks", &positive("intensity"), &[], vec![peaks()]),
        in_many_blocks(spectrum("spectrum")),
        Case { limits: (1.0, 3.0), ..spectrum("spectrum, censored") },
        case("spectrum's bins, gaussian", &family("gaussian"), &[], vec![smooth]),
    ]
}

fn sources() -> Vec<Case> {
    let steady = Settings::new("sources").with("predictor", &[0.0]).with("input", &[0.0]);
    let plain = |space: Settings| {
        Settings { name: "sources".into(), ..space }
            .with("pollutants", &[1.0])
            .with("effects", &[0.0])
    };
    let plume =
        |space: Settings| space.with("region", &[-0.2, 1.2, 0.0, 1.0]).with("radius", &[0.2, 2.0]);
    let windy = plume(plain(axis()))
        .with("disperses", &[1.0])
        .with("carry", &[0.3, 5.0])
        .with("stretch", &[0.2, 4.0]);
    // The pollutant is the input that follows any others but the covariates.
    let with = |name: &str, space: Settings, family: Settings, mark: usize| {
        let linear = [axis().with("input", &[mark as f64]).with("sd", &[0.5])];
        let field = positive_field(&space, &some(&["episode", "gaussian"]));
        let mut case =
            case(name, &family.with("group_input", &[mark as f64]), &linear, vec![field]);
        let x = case.design.inputs.column(0).to_owned();
        case.design.inputs = Array2::from_shape_fn((x.len(), 8), |(row, input)| {
            if input == mark { (row % 3) as f64 } else { x[(row + 5 * input) % x.len()] }
        });
        case
    };
    let marked = |space: Settings| space.with("pollutants", &[3.0]);
    let grouped = || positive("Gamma").with("groups", &[3.0]);
    let whole = marked(windy.clone()).with("effects", &[2.0]).with("defers", &[1.0]);
    vec![
        with("sources in space, Poisson", plume(plain(steady)), positive("poisson"), 7),
        with("sources in wind", windy, positive("Gamma"), 7),
        with(
            "sources with covariates",
            plain(axis()).with("effects", &[2.0]),
            positive("Gamma"),
            7,
        ),
        Case {
            limits: (1.0, 4.0),
            ..with("sources with marks, censored", marked(plain(axis())), grouped(), 1)
        },
        in_many_blocks(with("sources with everything", whole, grouped(), 5)),
    ]
}

pub fn all() -> impl Iterator<Item = Case> {
    spectra().into_iter().chain(sources())
}
