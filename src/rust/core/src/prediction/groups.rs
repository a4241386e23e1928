//! A group term at a batch of rows.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2};

use crate::gaussian::GaussianDraw;
use crate::grouped::{GroupDraw, Grouped, Level, draw_level};
use crate::numeric::random::{self, Rng};

/// It sets the streams of the levels apart from all others.
const LEVELS: u64 = 1 << 60;

pub struct GroupValues<'a> {
    pub term: &'a Grouped,
    pub inputs: ArrayView2<'a, f64>,
    pub draws: Vec<&'a GroupDraw>,
    /// The request's seed, and the term's number.
    pub keys: [u64; 2],
}

impl GroupValues<'_> {
    /// A level has streams of its own, so its values do not depend on the other rows.
    fn stream(&self, code: f64, draw: usize, purpose: u64) -> Rng {
        random::stream(&[self.keys[0], draw as u64, self.keys[1], code.to_bits(), LEVELS + purpose])
    }

    /// Adds the term to the values, which have a row for each draw and a column for each of the `rows`. A draw that
    /// does not hold its effects has zeros for them.
    pub fn add_to(&self, rows: &[usize], values: &mut Array2<f64>) {
        let (term, rank) = (self.term, self.term.rank());
        let mut by_code = BTreeMap::<u64, Vec<usize>>::new();
        for (place, &row) in rows.iter().enumerate() {
            by_code.entry(self.inputs[(row, 0)].to_bits()).or_default().push(place);
        }
        let (modes, mut roots) = (term.modes(self.inputs, rows), None);
        let mut effects = Array2::zeros((self.draws.len(), rank));
        for (code, places) in by_code {
            let code = f64::from_bits(code);
            match term.level(code) {
                Level::Typical => continue,
                Level::Known(level) => {
                    for (draw, mut out) in self.draws.iter().zip(effects.rows_mut()) {
                        let own =
                            draw.effects.iter().skip(level * rank).chain(std::iter::repeat(&0.0));
                        out.iter_mut().zip(own).for_each(|(out, effect)| *out = *effect);
                    }
                }
                Level::New => {
                    let all =
                        || Vec::from_iter(self.draws.iter().map(|it| term.root(&it.population)));
                    for (number, root) in roots.get_or_insert_with(all).iter().enumerate() {
                        // Neighbouring draws have opposite deviates, so that their mean is all but zero.
                        let own = draw_level(root, &mut self.stream(code, number / 2, 0));
                        let sign = if number % 2 == 0 { 1.0 } else { -1.0 };
                        effects
                            .row_mut(number)
                            .iter_mut()
                            .zip(&own)
                            .for_each(|(out, it)| *out = sign * it);
                    }
                }
            }
            for &place in &places {
                for (effect, &mode) in effects.columns().into_iter().zip(modes.row(place)) {
                    values.column_mut(place).scaled_add(mode, &effect);
                }
            }
            self.add_beyond(code, (rows, &places), &effects, values);
        }
    }

    /// Beyond the data, a level's curve goes on as its Gaussian part would.
    fn add_beyond(
        &self,
        code: f64,
        (rows, places): (&[usize], &[usize]),
        effects: &Array2<f64>,
        values: &mut Array2<f64>,
    ) {
        let Some(curve) = &self.term.curve else { return };
        let rows = Vec::from_iter(places.iter().map(|&place| rows[place]));
        let points = self.term.curve_points(self.inputs, &rows);
        let Some(add) = curve.basis.beyond(&points, &curve.basis.modes(&points)) else { return };
        for (number, draw) in self.draws.iter().enumerate() {
            let weights = self.term.curve_weights(effects.row(number));
            let part = GaussianDraw {
                hyperparameters: self.term.of_basis(draw.population.curve),
                weights,
            };
            let mut rest = vec![0.0; places.len()];
            add(&part, &mut self.stream(code, number, 1), &mut rest);
            places.iter().zip(rest).for_each(|(&place, rest)| values[(number, place)] += rest);
        }
    }
}
