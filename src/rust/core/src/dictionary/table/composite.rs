//! Atoms made of a few variables' factors: their product, or a curve along their weighted sum.

use std::ops::Range;

use super::directions::Directions;
use super::factor::{LAW_NAMES, even_laws, update_laws};
use super::variables::{Variable, input};
use crate::dictionary::defaults::{
    COUNT_CONCENTRATION, MOST_PRODUCT_FACTORS, RIDGE_CURVE_WALKS, RIDGE_SPAN, RUN,
};
use crate::dictionary::mixture::{Hyperparameters, Names};
use crate::dictionary::{Atom, Factor, Formula, Points};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;
use crate::numeric::vector::{apply, fold};
use crate::numeric::weights::Weights;

pub struct Composite {
    /// A ridge keeps its curve in its first factor. The others have only a variable, a standard
    /// normal weight and, if categorical, a set of levels.
    pub is_ridge: bool,
    pub is_positive: bool,
    /// The range within which a ridge's sum is held, if there is one.
    pub limits: Option<[f64; 2]>,
}

/// What the prior of a composite atom depends on.
#[derive(Clone, Copy)]
pub struct Laws<'a> {
    /// Its first law is that of the number of variables.
    pub learned: &'a Hyperparameters,
    pub weights: &'a Weights,
    pub variables: &'a [Variable],
    /// What guides a ridge, in a proposal.
    pub directions: Option<&'a Directions>,
}

impl Composite {
    /// The place of the first factor that has a variable.
    pub(super) fn first(&self) -> usize {
        usize::from(self.is_ridge)
    }

    pub(super) fn most(&self) -> usize {
        if self.is_ridge { Atom::MOST_FACTORS - 1 } else { MOST_PRODUCT_FACTORS }
    }

    /// The factors that have a variable.
    pub fn members<'a>(&self, atom: &'a Atom) -> &'a [Factor] {
        &atom.factors[self.first()..]
    }

    pub fn even_hyperparameters(&self) -> Hyperparameters {
        let laws = std::iter::once(Weights::even(self.most())).chain(even_laws(self.is_positive));
        Hyperparameters { laws: laws.collect(), shared: Vec::new() }
    }

    pub fn names() -> Names {
        Names { laws: std::iter::once("count").chain(LAW_NAMES).collect(), shared: Vec::new() }
    }

    pub fn update_hyperparameters<'a>(
        &self,
        learned: &mut Hyperparameters,
        variables: &[Variable],
        atoms: impl Iterator<Item = &'a Atom> + Clone,
        rng: &mut Rng,
    ) {
        learned.laws[0].update(
            COUNT_CONCENTRATION,
            atoms.clone().map(|atom| self.members(atom).len() - 1),
            rng,
        );
        let curves = atoms
            .flat_map(|atom| if self.is_ridge { &atom.factors[..1] } else { &atom.factors[..] });
        let is_curve = |factor: &Factor| self.is_ridge || variables[factor.variable].levels == 0;
        update_laws(learned, curves.copied().filter(is_curve), rng);
    }

    pub(super) fn draw_member(&self, laws: Laws, rng: &mut Rng) -> Factor {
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

    pub(super) fn member_density(&self, laws: Laws, factor: &Factor) -> f64 {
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
            && atom.factors.iter().all(Factor::is_sound)
            && self.members(atom).iter().all(|factor| factor.variable < variables.len())
            && !(self.is_positive && atom.factors.iter().any(Factor::is_signed))
    }

    pub fn perturb(&self, variables: &[Variable], atom: &mut Atom, step: f64, rng: &mut Rng) {
        if self.is_ridge && random::one_in(RIDGE_CURVE_WALKS, rng) {
            return atom.factors[0].perturb_curve(step, rng);
        }
        let place = self.first() + random::index(self.members(atom).len(), rng);
        let factor = &mut atom.factors[place];
        match variables[factor.variable].levels {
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
            for (start, out) in rows.step_by(RUN).zip(out.chunks_mut(RUN)) {
                let at = (points, start..start + out.len());
                evaluate_ridge(variables, atom, self.limits, at, out);
            }
            return;
        }
        out.fill(1.0);
        for factor in &atom.factors {
            let x = points.input(input(factor.variable, factor.is_ranked), rows.clone());
            if variables[factor.variable].levels == 0 {
                factor.apply_curve(x, out)
            } else {
                factor.apply_levels(x, out)
            }
        }
    }

    /// What [`Self::evaluate`] computes, as text.
    pub fn formula(&self, variables: &[Variable], atom: &Atom) -> Formula {
        let mut formula = Formula::default();
        let of_member = |member: &Factor| {
            let Variable { levels, mean, sd } = variables[member.variable];
            let place = input(member.variable, self.is_ridge || member.is_ranked);
            let set = (levels > 0).then(|| formula.indicator(place, member.levels));
            let (x, weight) = (Formula::input(place), || member.weight / ridge_norm(atom));
            match set {
                Some(set) if self.is_ridge => format!("{:?} * (2 * {set} - 1)", weight()),
                None if self.is_ridge => format!("{:?} * ({x} - {mean:?})", weight() / sd),
                Some(set) => set,
                None => member.curve_formula(&x),
            }
        };
        let members: Vec<String> = self.members(atom).iter().map(of_member).collect();
        formula.text = if self.is_ridge {
            let sum = format!("0.5 + {}", members.join(" + "));
            let held =
                self.limits.map(|[low, high]| format!("pmin({high:?}, pmax({low:?}, {sum}))"));
            atom.factors[0].curve_formula(&held.unwrap_or(sum))
        } else {
            members.join(" * ")
        };
        formula
    }
}

/// What divides a ridge's weights. Its sum is then centred on 1/2, with a standard deviation of about
/// 1 / `RIDGE_SPAN`.
fn ridge_norm(atom: &Atom) -> f64 {
    RIDGE_SPAN * atom.factors[1..].iter().map(|member| member.weight.powi(2)).sum::<f64>().sqrt()
}

fn evaluate_ridge(
    variables: &[Variable],
    atom: &Atom,
    limits: Option<[f64; 2]>,
    (points, rows): (&Points, Range<usize>),
    out: &mut [f64],
) {
    let (curve, members) = (&atom.factors[0], &atom.factors[1..]);
    let norm = ridge_norm(atom);
    let sum = &mut [0.5; RUN][..out.len()];
    for member in members {
        let (Variable { levels, mean, sd }, weight) =
            (variables[member.variable], member.weight / norm);
        let x = points.input(input(member.variable, true), rows.clone());
        if levels == 0 {
            let slope = weight / sd;
            fold(x, sum, move |sum, x| sum + slope * (x - mean));
        } else {
            // A set of levels counts as +1 inside and -1 outside. `out` is scratch space here.
            out.fill(2.0 * weight);
            member.apply_levels(x, out);
            fold(out, sum, move |sum, x| sum + x - weight);
        }
    }
    if let Some([low, high]) = limits {
        apply(sum, move |sum| sum.max(low).min(high));
    }
    out.fill(1.0);
    curve.apply_curve(sum, out);
}

#[test]
fn a_ridge_is_flat_beyond_its_limits() {
    let x = [0.0, 0.1, 0.5, 0.9, 1.0];
    let inputs = ndarray::Array2::from_shape_fn((x.len(), 2), |(row, _)| x[row]);
    let points = Points::new(inputs.view(), &[0, 1, 2, 3, 4]);
    let member = Factor { variable: 0, weight: 1.0, ..Factor::default() };
    let atom = Atom { factors: vec![Factor::default(), member], ..Atom::default() };
    let (variable, mut out) = (Variable { levels: 0, mean: 0.5, sd: 0.2 }, [0.0; 5]);
    evaluate_ridge(&[variable], &atom, Some([0.25, 0.75]), (&points, 0..5), &mut out);
    assert!(out[0] == out[1] && out[1] > out[2] && out[2] > out[3] && out[3] == out[4]);
}
