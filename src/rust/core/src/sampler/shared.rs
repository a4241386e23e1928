//! Moves a value that atoms share, such as a wavelet's parameter, Λ or the effect of wind.

use super::block::Regressor;
use super::workspace::Workspace;
use crate::dictionary::SharedMove;
use crate::model::{Field, FieldDraw};
use crate::numeric::random::Rng;

/// Takes the field's regressors, and hands them back after one proposal. If the atoms that share are
/// few enough, their coefficients are integrated out, at a cost that grows as the square of their number.
pub fn update_shared(
    field: &Field,
    draw: &mut FieldDraw,
    regressors: Vec<Regressor>,
    most_collapsed: usize,
    workspace: &mut Workspace,
    rng: &mut Rng,
) -> Vec<Regressor> {
    let proposal = field.dictionary.propose_shared(&draw.mixture, rng);
    let Some(SharedMove { generator, mixture, log_ratio }) =
        proposal.filter(|it| it.log_ratio.is_finite())
    else {
        return regressors;
    };
    let shares = |regressor: &Regressor| {
        generator.is_none() || regressor.atom.as_ref().map(|atom| atom.generator) == generator
    };
    let (mut sharing, mut others): (Vec<Regressor>, Vec<Regressor>) =
        regressors.into_iter().partition(shares);
    let moved = workspace.copy_regressors(field, &mixture, &sharing);
    let accepted = if field.levy.reweight(&draw.theta).is_none()
        && !workspace.exact.is_needed()
        && sharing.len() <= most_collapsed
    {
        workspace.try_collapsed(&mut sharing, moved, log_ratio, rng)
    } else {
        workspace.try_changing(&mut sharing, moved, 0.0, log_ratio, rng)
    };
    if accepted {
        draw.mixture = mixture;
    }
    others.append(&mut sharing);
    others
}
