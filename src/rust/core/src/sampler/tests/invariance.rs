//! Joint-distribution tests, after Geweke (2004).
//!
//! Draw the unknowns from the prior and data given them, then alternate passes of the sampler with
//! fresh data. If every pass leaves the posterior invariant, the end is again a draw from the
//! prior. Replicates are independent, so a paired z-test of start against end is exact, however
//! slowly the chain mixes. With weights of zero the likelihood is off, and the test is of
//! recovering the prior.

use rand::RngCore;

use super::cases::{self, Case};
use super::specs::{axis, read, some};
use crate::dictionary::forgetful;
use crate::numeric::random::{self, Rng};
use crate::sampler::chain::{Chain, ChainState};
use crate::sampler::posterior::Posterior;
use crate::{
    Design, Draw, DrawTable, Effort, Phase, Progress, Quantity, Request, Summary, predict, work,
};

/// A correct sampler would pass all of some 5,000 statistics for 997 seeds in 1,000.
const CRITICAL_Z: f64 = 5.0;

fn evaluate(case: &Case, draw: &Draw, quantity: Quantity) -> Vec<f64> {
    let request = Request {
        quantity,
        summary: Summary::Draws,
        centres: Vec::new(),
        y: Vec::new(),
        seed: 0,
        cores: 1,
    };
    let draws = std::slice::from_ref(draw);
    predict(&case.model, draws, &case.design, &request, &Progress::default())
        .unwrap()
        .into_iter()
        .collect()
}

/// A response as the sampler takes it. A row without weight gets a value that any family allows.
fn simulate(case: &Case, draw: &Draw, rng: &mut Rng) -> Vec<f64> {
    let y = evaluate(case, draw, Quantity::Replicate(rng.next_u64()));
    let standard = |y: f64| if case.name.starts_with("lognormal") { y.ln() } else { y };
    y.into_iter()
        .zip(&case.design.weights)
        .map(|(y, &weight)| if weight > 0.0 { standard(y) } else { 1.0 })
        .collect()
}

/// The design and the response as a detector with the case's limits would give them.
fn censor(case: &Case, y: &[f64]) -> (Design, Vec<f64>) {
    let (lower, upper) = case.limits;
    let censoring = y.iter().map(|&y| f64::from(y > upper) - f64::from(y < lower)).collect();
    (Design { censoring, ..case.design.clone() }, y.iter().map(|y| y.clamp(lower, upper)).collect())
}

/// Bounded functions of the unknowns, and of their fit to the data.
fn statistics(case: &Case, draw: &Draw, y: &[f64]) -> Vec<(String, f64)> {
    let table = case.model.write_draws(vec![draw.clone()]);
    let squashed = table.parameters.iter().map(|value| value.asinh());
    let mut found: Vec<_> = table.names.iter().cloned().zip(squashed).collect();
    let mut total =
        |name: &str, values: &mut dyn Iterator<Item = f64>| found.push((name.into(), values.sum()));
    // The sampler sees only the censored readings, so only their joint law is kept.
    let y = censor(case, y).1;
    let eta = evaluate(case, draw, Quantity::Link(0));
    total("size of f", &mut eta.iter().map(|eta| eta.abs().ln_1p()));
    total("misfit", &mut eta.iter().zip(y).map(|(eta, y)| (eta - y).abs().ln_1p()));
    // The squares of each part's weights, standardised by their prior.
    for (part, draw) in case.model.parts.iter().zip(&draw.parts) {
        let weights = draw.weights.iter().zip(part.basis.deviations(draw.hyperparameters));
        let squares = weights.filter(|&(_, sd)| sd > 0.0).map(|(z, sd)| (z / sd).powi(2));
        total("modes", &mut squares.map(|square| square - 1.0));
        total("presence", &mut std::iter::once(f64::from(draw.hyperparameters.size > 0.0)));
    }
    let matrices = [
        ("atom", &DrawTable::ATOM_COLUMNS[..], &table.atoms),
        ("factor", &DrawTable::FACTOR_COLUMNS[..], &table.factors),
    ];
    for (subset, names, matrix) in matrices {
        let mean = |value: f64| value / matrix.nrows() as f64;
        for (name, column) in names.iter().zip(matrix.columns()) {
            total(&format!("{subset} {name}"), &mut column.iter().map(|value| mean(value.atan())));
            total(
                &format!("log {subset} {name}"),
                &mut column.iter().map(|value| mean((value.abs() + 1e-3).ln())),
            );
        }
    }
    found
}

/// The statistic that drifts most, and its z-score.
fn worst_drift(case: &Case, replicates: usize, passes: usize) -> (String, f64) {
    // Any fixed expansion point is valid. This one is far from the truth, so the correction has work to do.
    let expansion_points = vec![vec![0.7; case.design.rows()]; case.model.family.predictors()];
    let replicate = |number: usize| {
        // Births refresh atoms so fast that they would hide a fault in another move, so a third of
        // the replicates have only walks, and a third only regenerations.
        let chances = [None, Some([0.0, 0.0, 1.0, 0.0]), Some([0.0, 0.0, 0.0, 1.0])][number % 3];
        let effort = Effort { chances, ..case.effort };
        let rng = &mut random::stream(&[number as u64, passes as u64]);
        let mut draw = case.model.draw_from_prior(rng);
        let mut y = simulate(case, &draw, rng);
        let start = statistics(case, &draw, &y);
        for pass in 0..passes {
            if pass > 0 {
                y = simulate(case, &draw, rng);
            }
            let (design, readings) = censor(case, &y);
            let posterior = Posterior::new(&case.model, &design, &readings)?;
            let mut chain = Chain::new(
                &posterior,
                ChainState { draw, expansion_points: expansion_points.clone() },
                effort,
            );
            (0..2).try_for_each(|_| chain.pass(Phase::Sampling, &Progress::default(), rng))?;
            draw = chain.state.draw;
        }
        let end = statistics(case, &draw, &y);
        Ok(start.iter().zip(end).map(|(start, end)| end.1 - start.1).collect::<Vec<f64>>())
    };
    let changes = work::map((0..replicates).collect(), 2, replicate).unwrap();
    let template = case.model.draw_from_prior(&mut random::stream(&[]));
    let names = statistics(case, &template, &[]).into_iter().map(|(name, _)| name);
    let scores = names.enumerate().map(|(i, name)| {
        let (sum, squares) =
            changes.iter().fold((0.0, 0.0), |(a, b), c| (a + c[i], b + c[i] * c[i]));
        (name, sum.abs() / (squares + 1e-18f64).sqrt())
    });
    scores.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

/// `LARK_CASE` in the environment keeps only the cases whose names hold it.
fn assert_invariant(mut cases: Vec<Case>, replicates: usize, passes: usize) {
    cases.retain(|case| case.name.contains(&std::env::var("LARK_CASE").unwrap_or_default()));
    assert!(!cases.is_empty());
    let mut failed = Vec::new();
    for case in cases {
        let (statistic, z) = worst_drift(&case, replicates, passes);
        println!("| {} | {z:.1} | {statistic} |", case.name);
        if z.is_nan() || z > CRITICAL_Z {
            failed.push(case.name);
        }
    }
    assert!(failed.is_empty(), "the joint distribution drifts in {failed:?}");
}

fn without_likelihood(mut case: Case) -> Case {
    case.design.weights.fill(0.0);
    case
}

#[test]
fn the_prior_is_recovered_with_the_likelihood_off() {
    assert_invariant(cases::all().into_iter().map(without_likelihood).collect(), 6000, 4);
}

#[test]
fn the_joint_distribution_is_kept() {
    assert_invariant(cases::all(), 6000, 6);
}

#[test]
#[ignore = "run by `make calibrate`"]
fn the_joint_distribution_is_kept_in_a_long_calibration() {
    assert_invariant(cases::all(), 24_000, 12);
}

#[test]
fn a_dropped_jacobian_is_caught() {
    let mut case = cases::all().into_iter().find(|case| case.name == "gabor").unwrap();
    case.model.fields[0].term.dictionary = forgetful(read(axis(some(&["gabor"]))));
    let (statistic, z) = worst_drift(&case, 6000, 6);
    println!("| gabor without a Jacobian | {z:.1} | {statistic} |");
    assert!(z > 2.0 * CRITICAL_Z);
}
