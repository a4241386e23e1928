//! Atoms made of a few variables' factors: their product, or a curve along their weighted sum.

use std::ops::Range;

use super::directions::Directions;
use super::factor::{even_laws, update_laws};
use super::variables::Variable;
use crate::dictionary::mixture::Hyperparameters;
use crate::dictionary::{Atom, Factor, Points};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;
use crate::numeric::vector::fold;
use crate::numeric::weights::Weights;

pub struct Composite {
    /// A ridge keeps its curve in its first factor. The others have only a variable, a standard
    /// normal weight and, if categorical, a set of levels.
    pub is_ridge: bool,
    pub is_positive: bool,
}

/// What the prior of a composite atom depends on.
#[derive(Clone, Copy)]
pub struct Laws<'a> {
    /// Trait zero is the law of the number of variables.
    pub learned: &'a Hyperparameters,
    pub weights: &'a Weights,
    pub variables: &'a [Variable],
    /// What guides a ridge, in a proposal.
    pub directions: Option<&'a Directions>,
}

/// A ridge's curve sees this many standard deviations of the sum as its unit interval.
const RIDGE_SPAN: f64 = 5.0;

impl Composite {
    /// The place of the first factor that has a variable.
    fn first(&self) -> usize {
        usize::from(self.is_ridge)
    }

    fn most(&self) -> usize {
        if self.is_ridge { Atom::MOST_FACTORS - 1 } else { 4 }
    }

    pub fn members<'a>(&self, atom: &'a Atom) -> &'a [Factor] {
        &atom.factors[self.first()..]
    }

    pub fn even_hyperparameters(&self) -> Hyperparameters {
        let laws = std::iter::once(Weights::even(self.most())).chain(even_laws(self.is_positive));
        Hyperparameters { laws: laws.collect(), shared: Vec::new() }
    }

    pub fn update_hyperparameters<'a>(
        &self,
        learned: &mut Hyperparameters,
        variables: &[Variable],
        atoms: impl Iterator<Item = &'a Atom> + Clone,
        rng: &mut Rng,
    ) {
        learned.laws[0].update(0.5, atoms.clone().map(|atom| self.members(atom).len() - 1), rng);
        let curves = atoms
            .flat_map(|atom| if self.is_ridge { &atom.factors[..1] } else { &atom.factors[..] });
        let is_curve = |factor: &Factor| self.is_ridge || variables[factor.variable].levels == 0;
        update_laws(learned, curves.copied().filter(is_curve), rng);
    }

    fn draw_member(&self, laws: Laws, rng: &mut Rng) -> Factor {
        let mut factor = Factor { variable: laws.weights.draw_cell(rng), ..Factor::default() };
        if self.is_ridge {
            factor.weight = random::normal(rng);
        }
        match laws.variables[factor.variable].levels {
            0 if self.is_ridge => factor,
            0 => factor.draw_curve(laws.learned, rng),
            levels => factor.draw_levels(levels, rng),
        }
    }

    fn member_density(&self, laws: Laws, factor: &Factor) -> f64 {
        let weight = if self.is_ridge { normal_density(factor.weight) } else { 1.0 };
        let form = match laws.variables[factor.variable].levels {
            0 if self.is_ridge => 1.0,
            0 => factor.curve_density(laws.learned),
            levels => factor.levels_density(levels),
        };
        laws.weights.0[factor.variable] * weight * form
    }

    pub fn draw(&self, laws: Laws, atom: &mut Atom, rng: &mut Rng) {
        if self.is_ridge {
            atom.factors.push(Factor::default().draw_curve(laws.learned, rng));
        }
        if let Some(members) = laws.directions.and_then(|directions| directions.draw(rng)) {
            return atom.factors.extend(members);
        }
        for _ in 0..=laws.learned.laws[0].draw_cell(rng) {
            atom.factors.push(self.draw_member(laws, rng));
        }
    }

    pub fn density(&self, laws: Laws, atom: &Atom) -> f64 {
        let members = self.members(atom);
        let curve = if self.is_ridge { atom.factors[0].curve_density(laws.learned) } else { 1.0 };
        let each = members.iter().map(|factor| self.member_density(laws, factor));
        let blind = laws.learned.laws[0].0[members.len() - 1] * each.product::<f64>();
        curve * laws.directions.map_or(blind, |directions| directions.density(members, blind))
    }

    pub fn admits(&self, variables: &[Variable], atom: &Atom) -> bool {
        (1 + self.first()..=self.most() + self.first()).contains(&atom.factors.len())
            && atom
                .factors
                .iter()
                .all(|factor| factor.variable < variables.len() && factor.is_sound())
            && !(self.is_positive && atom.factors.iter().any(Factor::is_signed))
    }

    pub fn perturb(&self, variables: &[Variable], atom: &mut Atom, step: f64, rng: &mut Rng) {
        let on_curve = self.is_ridge && random::index(3, rng) == 0;
        let place =
            if on_curve { 0 } else { self.first() + random::index(self.members(atom).len(), rng) };
        let factor = &mut atom.factors[place];
        match variables[factor.variable].levels {
            _ if on_curve => factor.perturb_curve(step, rng),
            levels if self.is_ridge && (levels < 3 || random::coin(rng)) => {
                factor.weight += step * random::normal(rng)
            }
            0 => factor.perturb_curve(step, rng),
            levels => factor.perturb_levels(levels, rng),
        }
    }

    /// Adds, drops or replaces a factor, or redraws a curve. Returns the ratio of the reverse
    /// proposal's density to this one's.
    pub fn restructure(&self, laws: Laws, atom: &mut Atom, rng: &mut Rng) -> f64 {
        let count = self.members(atom).len();
        let place = self.first() + random::index(count, rng);
        let old = atom.factors[place];
        match random::index(4, rng) {
            0 if count < self.most() => {
                let new = self.draw_member(laws, rng);
                atom.factors.insert(self.first() + random::index(count + 1, rng), new);
                self.member_density(laws, &new).recip()
            }
            1 if count > 1 => self.member_density(laws, &atom.factors.remove(place)),
            2 => {
                atom.factors[place] = self.draw_member(laws, rng);
                self.member_density(laws, &old) / self.member_density(laws, &atom.factors[place])
            }
            3 if self.is_ridge || laws.variables[old.variable].levels == 0 => {
                let curve = &mut atom.factors[if self.is_ridge { 0 } else { place }];
                let before = curve.curve_density(laws.learned);
                let location = curve.location;
                *curve = curve.draw_curve(laws.learned, rng);
                if random::coin(rng) {
                    curve.location = location;
                }
                before / curve.curve_density(laws.learned)
            }
            _ => 0.0,
        }
    }

    pub fn evaluate(
        &self,
        variables: &[Variable],
        atom: &Atom,
        (points, rows): (&Points, Range<usize>),
        out: &mut [f64],
    ) {
        if self.is_ridge {
            // Short runs keep the partial sums on the stack.
            for (start, out) in rows.step_by(RUN).zip(out.chunks_mut(RUN)) {
                evaluate_ridge(variables, atom, (points, start..start + out.len()), out);
            }
            return;
        }
        out.fill(1.0);
        for factor in &atom.factors {
            let x = points.input(2 * factor.variable + usize::from(factor.is_ranked), rows.clone());
            if variables[factor.variable].levels == 0 {
                factor.apply_curve(x, out)
            } else {
                factor.apply_levels(x, out)
            }
        }
    }
}

const RUN: usize = 256;

fn evaluate_ridge(
    variables: &[Variable],
    atom: &Atom,
    (points, rows): (&Points, Range<usize>),
    out: &mut [f64],
) {
    let (curve, members) = (&atom.factors[0], &atom.factors[1..]);
    let norm = RIDGE_SPAN * members.iter().map(|member| member.weight.powi(2)).sum::<f64>().sqrt();
    let sum = &mut [0.5; RUN][..out.len()];
    for member in members {
        let (Variable { levels, mean, sd }, weight) =
            (variables[member.variable], member.weight / norm);
        let x = points.input(2 * member.variable + 1, rows.clone());
        if levels == 0 {
            let slope = weight / sd;
            fold(x, sum, move |sum, x| sum + slope * (x - mean));
        } else {
            out.fill(2.0 * weight);
            member.apply_levels(x, out);
            fold(out, sum, move |sum, x| sum + x - weight);
        }
    }
    out.fill(1.0);
    curve.apply_curve(sum, out);
}
