//! The atoms whose support misses the data. They are independent of the data, so prediction draws
//! them from the prior, at each draw's hyperparameters.

use crate::dictionary::Jump;
use crate::error::{Result, ensure};
use crate::model::{Design, Draw, Model};
use crate::numeric::random;
use crate::work::Progress;

/// How far from the data a row may lie, in ranges of the data.
const FARTHEST: f64 = 1e5;

/// For each draw, the jumps of field `k` that miss the data and reach a row of the design.
///
/// The axis is cut into tiles. Each has its own stream for each draw, so a row's prediction
/// repeats and does not depend on the other rows.
pub fn outer_jumps(
    model: &Model,
    k: usize,
    draws: &[Draw],
    design: &Design,
    seed: u64,
    progress: &Progress,
) -> Result<Vec<Vec<Jump>>> {
    let field = &model.fields[k];
    if !field.dictionary.extends() {
        return Ok(vec![Vec::new(); draws.len()]);
    }
    let (first, last) = design
        .inputs
        .column(field.inputs.start)
        .fold((0.0f64, 1.0f64), |(a, b), &x| (a.min(x), b.max(x)));
    ensure(last - first < FARTHEST, "a row lies too far beyond the data")?;
    let below = (first < 0.0).then(|| first.floor() as i64..=-1);
    let above = (last > 1.0).then(|| 1..=last.floor() as i64);
    let of_draw = |(draw, number): (&Draw, u64)| {
        let (draw, mut jumps) = (&draw.fields[k], Vec::new());
        for tile in below.iter().chain(&above).cloned().flatten() {
            progress.check()?;
            let rng = &mut random::stream(&[seed, number, k as u64, tile as u64]);
            for atom in field.dictionary.draw_beyond(&draw.mixture, draw.mass, tile as f64, rng) {
                let (start, end) = field.dictionary.extent(&atom);
                jumps.extend(
                    Some(field.draw_jump(&draw.theta, atom, rng))
                        .filter(|_| start <= last && end >= first),
                );
            }
        }
        Ok(jumps)
    };
    draws.iter().zip(0..).map(of_draw).collect()
}
