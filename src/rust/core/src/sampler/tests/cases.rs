//! The models that the correctness tests cover. Every prior, generator and family has one.

use ndarray::Array2;

use crate::sampler::Effort;
use crate::{Design, Field, Model, Settings, leading_modes};

pub struct Case {
    pub name: String,
    pub model: Model,
    pub design: Design,
    pub effort: Effort,
    /// Readings outside this interval are censored.
    pub limits: (f64, f64),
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
        named("box"),
        named("laplace"),
        named("custom").with("support", &[-1.0, 2.0]).with("values", &[0.2, 1.0, -0.5, 0.1]),
        pollen(),
        named("episode").with("indices", &[0.1, 0.5]),
        named("voigt").with("indices", &[0.0, 1.0, -0.3, 0.5]),
        named("ramp"),
        named("hinge"),
        named("gabor").with("top_frequency", &[20.0]),
    ]
}

/// Three four-tap filters, from the Haar wavelet on.
fn pollen() -> Settings {
    let filter = |angle: f64| {
        let (sin, cos) = angle.sin_cos();
        [1.0 + cos - sin, 1.0 + cos + sin, 1.0 - cos + sin, 1.0 - cos - sin]
            .map(|h| h / 8f64.sqrt())
    };
    let wavelet = Settings::new("wavelet").with("width", &[0.03, 0.6]).with("indices", &[0.0, 2.0]);
    wavelet.with("taps", &[4.0]).with("filters", [0.0, 1.0, 2.0].map(filter).as_flattened())
}

fn counted(prior: Settings) -> Settings {
    prior.with("size", &[3.0]).with("mean", &[4.0]).with("most_atoms", &[1000.0])
}

pub fn cauchy() -> Settings {
    let stable = Settings::new("smooth_stable").with("epsilon", &[0.2, 3.0]).with("bound", &[2.0]);
    counted(stable.with("alpha", &[1.0]))
}

pub fn gamma(name: &str, positive: bool) -> Settings {
    let measure = Settings::new(name).with("epsilon", &[0.05, 0.5]).with("shape", &[0.3, 1.0]);
    counted(measure.with("scale", &[0.2, 1.5]).with("positive", &[positive.into()]))
}

fn priors() -> Vec<(&'static str, Settings)> {
    let normal = counted(Settings::new("normal").with("scale", &[0.2, 2.0]));
    let truncated =
        Settings { name: "truncated_stable".into(), ..cauchy().with("epsilon", &[0.1, 1.0]) };
    vec![
        ("normal", normal.clone().with("width_power", &[0.0])),
        ("normal, scaled by width", normal.with("width_power", &[0.5])),
        ("smooth stable, 0.5", cauchy().with("alpha", &[0.5])),
        ("smooth stable, 1.7", cauchy().with("alpha", &[1.7])),
        ("truncated Cauchy", truncated.clone()),
        ("truncated stable, 1.5", truncated.with("alpha", &[1.5])),
        ("smooth Gamma", gamma("smooth_gamma", true)),
        ("truncated Gamma", gamma("truncated_gamma", true)),
        ("smooth symmetric Gamma", gamma("smooth_gamma", false)),
        ("truncated symmetric Gamma", gamma("truncated_gamma", false)),
        ("at most 3 atoms", cauchy().with("most_atoms", &[3.0])),
    ]
}

pub fn family(name: &str) -> Settings {
    let ranges =
        [("sigma", [0.4, 2.0]), ("df", [1.0, 20.0]), ("shape", [1.0, 8.0]), ("size", [0.5, 8.0])];
    let family = Settings::new(name).with("intercept_sd", &[1.0]).with("units", &[0.0, 1.0]);
    ranges.iter().fold(family, |family, (key, range)| family.with(key, range))
}

pub fn axis() -> Settings {
    let axis = Settings::new("axis").with("predictor", &[0.0]).with("input", &[0.0]);
    axis.with("knots", &[0.0, 0.15, 0.4, 1.0])
}

pub fn field(generators: &[Settings], prior: &Settings) -> Field {
    Field::new(&axis(), generators, prior).unwrap()
}

/// The generators of these names.
pub fn some(names: &[&str]) -> Vec<Settings> {
    generators().into_iter().filter(|generator| names.contains(&generator.name.as_str())).collect()
}

/// Uneven, unsorted and tied rows, with weights and an offset.
fn design() -> Design {
    let x = [0.3, 0.0, 0.05, 0.1, 0.1, 0.22, 1.0, 0.45, 0.55, 0.62, 0.8, 0.9];
    let cycle = |values: &[f64]| values.iter().copied().cycle().take(x.len()).collect();
    let inputs = Array2::from_shape_fn((x.len(), 2), |(row, input)| x[(row + 5 * input) % x.len()]);
    Design {
        inputs,
        offset: cycle(&[0.0, 0.2]),
        weights: cycle(&[1.0, 2.0, 1.0]),
        censoring: cycle(&[0.0]),
        powers: cycle(&[1.0]),
    }
}

pub fn case(name: &str, family: &Settings, linear: &[Settings], fields: Vec<Field>) -> Case {
    let model = Model::new(family, linear, fields).unwrap();
    Case {
        name: name.into(),
        model,
        design: design(),
        effort: ONE_BLOCK,
        limits: (f64::MIN, f64::MAX),
    }
}

pub fn in_many_blocks(case: Case) -> Case {
    Case { name: format!("{}, many blocks", case.name), effort: MANY_BLOCKS, ..case }
}

fn dictionaries() -> Vec<Case> {
    let with = |name: &str, field: Field| case(name, &family("gaussian"), &[], vec![field]);
    let single = |name: &str, generator: Settings| with(name, field(&[generator], &cauchy()));
    let mixed = || with("mixture", field(&generators(), &cauchy()));
    let circle = axis().with("periodic", &[1.0]);
    let periodic = || {
        with(
            "periodic",
            Field::new(&circle, &some(&["gaussian", "box", "gabor"]), &cauchy()).unwrap(),
        )
    };
    let lambda =
        some(&["gaussian"]).remove(0).with("lambda_shape", &[2.0]).with("lambda_rate", &[0.05]);
    let mut cases = vec![mixed(), in_many_blocks(mixed()), periodic(), in_many_blocks(periodic())];
    cases.push(in_many_blocks(single("Gamma prior on λ", lambda.with("lambda_power", &[2.0]))));
    let hinted = axis().with("hints", &[0.2, 0.05, 0.25, 0.1, 0.9, 0.3]);
    let guided = || {
        with(
            "guided births",
            Field::new(&hinted, &some(&["gaussian", "step", "gabor"]), &cauchy()).unwrap(),
        )
    };
    cases.extend([guided(), in_many_blocks(guided())]);
    cases.push(single("shared wavelet", pollen().with("shared", &[1.0])));
    cases.extend(
        generators().into_iter().map(|generator| single(&generator.name.clone(), generator)),
    );
    cases
}

fn families() -> Vec<Case> {
    let (bumps, mild) = (some(&["gaussian", "step"]), cauchy().with("bound", &[1.0]));
    let plain = |name: &str, family: Settings| case(name, &family, &[], vec![field(&bumps, &mild)]);
    let mut latent = plain("latent probit", family("binomial").with("latent", &[1.0]));
    latent.design.weights.fill(1.0);
    let identity = family("Gamma").with("identity", &[1.0]).with("positive", &[1.0]);
    let second = |predictor: f64| {
        Field::new(&axis().with("input", &[1.0]).with("predictor", &[predictor]), &bumps, &mild)
            .unwrap()
    };
    let varying = |name: &str| {
        let family = family(name).with("variance_floor", &[0.0]);
        case(
            &format!("{name} with a variance field"),
            &family,
            &[],
            vec![field(&bumps, &mild), second(1.0)],
        )
    };
    let linear = [axis().with("input", &[1.0]).with("sd", &[1.0])];
    let shared = field(&[pollen().with("shared", &[1.0])], &mild);
    let classes = (0..3).map(|class| second(class.into())).collect();
    let mut multiclass =
        case("multiclass", &family("multiclass").with("classes", &[3.0]), &[], classes);
    multiclass.design.weights.fill(1.0);
    vec![
        multiclass,
        plain("student", family("student")),
        plain("lognormal", family("lognormal")),
        latent,
        plain("probit", family("binomial")),
        plain("logit", family("binomial").with("logit", &[1.0])),
        plain("poisson", family("poisson")),
        in_many_blocks(plain("poisson", family("poisson"))),
        plain("negative binomial", family("negative_binomial")),
        plain("Gamma, log link", family("Gamma")),
        case(
            "Gamma, identity link",
            &identity,
            &[],
            vec![field(&bumps, &gamma("truncated_gamma", true))],
        ),
        varying("gaussian"),
        varying("student"),
        case(
            "two fields and a slope",
            &family("gaussian"),
            &linear,
            vec![field(&bumps, &mild), second(0.0)],
        ),
        case("poisson, shared wavelet and a slope", &family("poisson"), &linear, vec![shared]),
    ]
}

/// Fields over a numeric, a three-level and another numeric variable.
fn tables() -> Vec<Case> {
    let numeric = design().inputs;
    let value = |(row, input): (usize, usize)| match input {
        0 | 4 => numeric[(row, input / 4)],
        1 | 5 => numeric[(row, input / 4)].sqrt(),
        _ => (row % 3) as f64,
    };
    let inputs = Array2::from_shape_fn((numeric.nrows(), 6), value);
    let centres: Vec<f64> = inputs.slice(ndarray::s![.., 1..;2]).iter().copied().collect();
    let space = Settings { name: "table".into(), ..axis() }.with("levels", &[0.0, 3.0, 0.0]);
    let space = space.with("means", &[0.5; 3]).with("sds", &[0.3; 3]);
    let space = space.with("directions", &[1.0, 0.0, -0.6, 0.8, 0.0, 1.0]);
    let table = |name: &str, kinds: &[&str], width: &[f64], family: Settings, prior: Settings| {
        let generator = |kind: &&str| {
            Settings::new(kind)
                .with("centres", &centres)
                .with("width", width)
                .with("spread", &[0.5])
                .with("dense", &[0.5])
        };
        let space = space.clone().with("positive", &[prior.flag("positive").into()]);
        let field = Field::new(&space, &kinds.iter().map(generator).collect::<Vec<_>>(), &prior);
        let mut case = case(name, &family, &[], vec![field.unwrap()]);
        case.design.inputs = inputs.clone();
        case
    };
    let (all, free) = (["product", "ridge", "radial"], [0.5, 2.0]);
    let process =
        Settings::new("process").with("rates", &[3.0, 0.5, 2.0]).with("levels", &[0.0, 3.0, 0.0]);
    let process =
        process.with("centres", &centres).with("size", &[0.1, 3.0]).with("chance", &[0.7]);
    let process = process.clone().with("modes", &leading_modes(&process, 10).unwrap());
    let with_process = |name: &str, family: Settings, prior: Settings| {
        let mut case = table(&format!("process, {name}"), &all, &free, family, prior);
        let field = case.model.fields.remove(0).with_process(&process);
        case.model.fields.push(field.unwrap());
        case
    };
    vec![
        with_process("gaussian", family("gaussian"), cauchy()),
        in_many_blocks(with_process("student", family("student"), cauchy())),
        with_process(
            "probit, symmetric Gamma prior",
            family("binomial"),
            gamma("truncated_gamma", false),
        ),
        table("product", &all[..1], &free, family("gaussian"), cauchy()),
        table("ridge", &all[1..2], &free, family("gaussian"), cauchy()),
        table("radial, common scales", &all[2..], &[1.0], family("gaussian"), cauchy()),
        in_many_blocks(table("table mixture", &all, &free, family("gaussian"), cauchy())),
        table(
            "table mixture, probit, Gamma prior",
            &all,
            &free,
            family("binomial"),
            gamma("truncated_gamma", true),
        ),
    ]
}

pub fn all() -> Vec<Case> {
    let bumps = some(&["gaussian", "step"]);
    let with_prior = |(name, prior): (&str, Settings)| {
        let family = family("gaussian").with("positive", &[prior.flag("positive").into()]);
        let case = || case(name, &family, &[], vec![field(&bumps, &prior)]);
        [case(), in_many_blocks(case())]
    };
    dictionaries()
        .into_iter()
        .chain(priors().into_iter().flat_map(with_prior))
        .chain(families())
        .chain(tables())
        .chain(super::applications::all())
        .collect()
}
