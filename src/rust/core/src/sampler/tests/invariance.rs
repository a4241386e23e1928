//! Every case passes its [trial](super::trial), and samplers that are wrong or stuck fail theirs.

use super::cases::{self, Case};
use super::specs::{axis, read, some};
use super::trial::{CRITICAL_Z, Fault, Findings, Trial, two_passes};
use crate::dictionary::forgetful;
use crate::numeric::random::Rng;
use crate::sampler::chain::Chain;
use crate::sampler::tally::{Move, Outcome};

/// Enough to see a move that is never accepted, or a gross fault.
const BRIEF: Trial = Trial::new(300, 3);
const FULL: Trial = Trial::new(2400, 6);

/// `LARK_CASE` in the environment keeps only the cases whose names hold it.
fn assert_sound(mut cases: Vec<Case>, trial: Trial) {
    cases.retain(|case| case.name.contains(&std::env::var("LARK_CASE").unwrap_or_default()));
    assert!(!cases.is_empty());
    let mut failed = Vec::new();
    for case in cases {
        let findings = trial.run(&case);
        let Findings { drift, acceptance, travel } = &findings;
        let cells = [drift, acceptance, travel].map(|(name, score)| format!("{score:.2} {name}"));
        println!("| {} | {} |", case.name, cells.join(" | "));
        failed.extend(findings.faults().into_iter().map(|fault| (case.name.clone(), fault)));
    }
    assert!(failed.is_empty(), "{failed:?}");
}

fn named(name: &str) -> Case {
    cases::all().into_iter().find(|case| case.name == name).unwrap()
}

#[test]
fn every_case_passes_a_brief_trial() {
    assert_sound(cases::all(), BRIEF);
}

/// `make quick` leaves these out.
mod slow {
    use super::*;

    const LONG: Trial = Trial::new(24_000, 12);

    fn without_likelihood() -> Vec<Case> {
        let mut cases = cases::all();
        cases.iter_mut().for_each(|case| case.design.weights.fill(0.0));
        cases
    }

    #[test]
    fn the_prior_is_recovered_with_the_likelihood_off() {
        assert_sound(without_likelihood(), Trial::new(1200, 4));
    }

    #[test]
    #[ignore = "run by `make calibrate`"]
    fn the_prior_is_recovered_in_a_long_calibration() {
        assert_sound(without_likelihood(), Trial { rounds: 4, ..LONG });
    }

    #[test]
    fn the_joint_distribution_is_kept() {
        assert_sound(cases::all(), FULL);
    }

    #[test]
    #[ignore = "run by `make calibrate`"]
    fn the_joint_distribution_is_kept_in_a_long_calibration() {
        assert_sound(cases::all(), LONG);
    }
}

#[test]
fn a_dropped_jacobian_is_caught() {
    let mut case = named("gabor");
    case.model.fields[0].term.dictionary = forgetful(read(axis(some(&["gabor"]))));
    let findings = FULL.run(&case);
    println!("{findings:?}");
    assert_eq!(findings.faults(), [Fault::Drifts]);
    assert!(findings.drift.1 > 2.0 * CRITICAL_Z);
}

/// Counts the accepted moves of one kind as rejected.
fn disown(chain: &mut Chain, kind: usize) {
    let row = &mut chain.tally.0[kind];
    row[Outcome::Rejected as usize] += std::mem::take(&mut row[Outcome::Accepted as usize]);
}

/// Goes through the sampler's motions, and ends where it began.
fn stand_still(chain: &mut Chain, rng: &mut Rng) {
    let start = chain.state.clone();
    two_passes(chain, rng);
    chain.state = start;
}

#[test]
fn a_sampler_that_rejects_every_move_is_caught() {
    let step = |chain: &mut Chain, rng: &mut Rng| {
        stand_still(chain, rng);
        (0..Move::ALL.len()).for_each(|kind| disown(chain, kind));
    };
    let faults = Trial { step, ..BRIEF }.run(&named("mixture")).faults();
    assert_eq!(faults, [Fault::RejectsAMove, Fault::StandsStill]);
}

#[test]
fn a_sampler_that_only_claims_to_accept_is_caught() {
    let faults = Trial { step: stand_still, ..BRIEF }.run(&named("mixture")).faults();
    assert_eq!(faults, [Fault::StandsStill]);
}

#[test]
fn a_sampler_that_rejects_one_kind_of_move_is_caught() {
    let step = |chain: &mut Chain, rng: &mut Rng| {
        two_passes(chain, rng);
        disown(chain, Move::Switch as usize);
    };
    let findings = Trial { step, ..BRIEF }.run(&named("process, gaussian"));
    assert_eq!(findings.faults(), [Fault::RejectsAMove]);
    assert_eq!(findings.acceptance.0, "Switch");
}

#[test]
fn a_sampler_that_moves_all_but_the_atoms_is_caught() {
    let mut case = named("mixture");
    case.effort.moves_per_atom = 0.0;
    assert_eq!(BRIEF.run(&case).faults(), [Fault::RejectsAMove, Fault::StandsStill]);
}
