//! Moves a value that all atoms of one generator share, such as a wavelet's parameter or Λ.

use super::block::Term;
use super::workspace::Workspace;
use crate::dictionary::SharedMove;
use crate::model::{Field, FieldDraw};
use crate::numeric::random::Rng;

/// Takes the field's terms, and hands them back after one proposal.
pub fn update_shared(
    field: &Field,
    draw: &mut FieldDraw,
    terms: Vec<Term>,
    workspace: &mut Workspace,
    rng: &mut Rng,
) -> Vec<Term> {
    let proposal = field.dictionary.propose_shared(&draw.mixture, rng);
    let Some(SharedMove { generator, mixture, log_ratio }) =
        proposal.filter(|it| it.log_ratio.is_finite())
    else {
        return terms;
    };
    let shares = |term: &Term| term.atom.as_ref().is_some_and(|atom| atom.generator == generator);
    let (mut sharing, mut others): (Vec<Term>, Vec<Term>) = terms.into_iter().partition(shares);
    let mut moved = Vec::new();
    for Term { atom, coefficient, variance, .. } in &sharing {
        let (mut atom, mut column) = (atom.clone(), workspace.spare_column());
        if let Some(atom) = &mut atom {
            field.dictionary.adopt(&mixture, atom);
            workspace.sites.evaluate(field, &mixture, atom, &mut column);
        }
        moved.push(Term { atom, coefficient: *coefficient, variance: *variance, column });
    }
    let is_normal = field.levy.reweight(&draw.theta).is_none();
    if workspace.try_replacing(&mut sharing, moved, log_ratio, is_normal, rng) {
        draw.mixture = mixture;
    }
    others.append(&mut sharing);
    others
}
