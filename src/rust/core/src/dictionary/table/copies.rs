//! Births of near copies. A product's copy gains, loses or exchanges one factor, much as MARS grows its terms
//! (Friedman 1991). A ridge's copy is another curve along the same direction.
//!
//! What is kept is jittered, since an exact copy would have no density.

use super::composite::{Composite, Laws};
use crate::dictionary::defaults::COPY_WEIGHT_SD;
use crate::dictionary::{Atom, Factor};
use crate::numeric::random::{self, Rng};
use crate::numeric::special::normal_density;

/// The chances that a product's copy gains, exchanges and loses a factor.
const CHANCES: [f64; 3] = [0.5, 0.35, 0.15];

fn without(factors: &[Factor], place: usize) -> impl Iterator<Item = &Factor> {
    factors[..place].iter().chain(&factors[place + 1..])
}

impl Composite {
    fn jitter(&self, laws: Laws, member: &mut Factor, rng: &mut Rng) {
        if self.is_ridge {
            member.weight += COPY_WEIGHT_SD * random::normal(rng);
        } else if laws.variables[member.variable].levels == 0 {
            member.jitter_curve(rng);
        }
    }

    /// The density with which each of some members is jittered into its counterpart.
    fn jitter_density<'a>(
        &self,
        laws: Laws,
        from: impl Iterator<Item = &'a Factor>,
        to: impl Iterator<Item = &'a Factor>,
    ) -> f64 {
        let of_pair = |(from, to): (&Factor, &Factor)| {
            ((from.variable, from.levels) == (to.variable, to.levels)).then(|| {
                match laws.variables[from.variable].levels {
                    _ if self.is_ridge => {
                        normal_density((to.weight - from.weight) / COPY_WEIGHT_SD) / COPY_WEIGHT_SD
                    }
                    0 => from.jittered_curve_density(to),
                    _ => 1.0,
                }
            })
        };
        from.zip(to).map(of_pair).product::<Option<f64>>().unwrap_or(0.0)
    }

    pub fn draw_copy(&self, laws: Laws, parent: &Atom, rng: &mut Rng) -> Option<Atom> {
        let (mut atom, count) = (parent.clone(), parent.factors.len());
        atom.factors[self.first()..].iter_mut().for_each(|member| self.jitter(laws, member, rng));
        if self.is_ridge {
            atom.factors[0] = Factor::default().draw_curve(laws.learned, rng);
            return Some(atom);
        }
        match random::category(&CHANCES, rng) {
            0 if count < self.most() => {
                atom.factors.insert(random::index(count + 1, rng), self.draw_member(laws, rng))
            }
            1 => atom.factors[random::index(count, rng)] = self.draw_member(laws, rng),
            2 if count > 1 => drop(atom.factors.remove(random::index(count, rng))),
            _ => return None,
        }
        Some(atom)
    }

    pub fn copy_density(&self, laws: Laws, parent: &Atom, atom: &Atom) -> f64 {
        let (from, to) = (self.members(parent), self.members(atom));
        let new = |kept: f64, place: usize| {
            if kept > 0.0 { kept * self.member_density(laws, &to[place]) } else { 0.0 }
        };
        let mean = |of_place: &dyn Fn(usize) -> f64| {
            let places = from.len().max(to.len());
            (0..places).map(of_place).sum::<f64>() / places as f64
        };
        match to.len() as isize - from.len() as isize {
            0 if self.is_ridge => {
                let kept = self.jitter_density(laws, from.iter(), to.iter());
                if kept > 0.0 { kept * atom.factors[0].curve_density(laws.learned) } else { 0.0 }
            }
            _ if self.is_ridge => 0.0,
            1 => {
                let gained = |i| new(self.jitter_density(laws, from.iter(), without(to, i)), i);
                CHANCES[0] * mean(&gained)
            }
            0 => {
                let exchanged =
                    |i| new(self.jitter_density(laws, without(from, i), without(to, i)), i);
                CHANCES[1] * mean(&exchanged)
            }
            -1 => CHANCES[2] * mean(&|i| self.jitter_density(laws, without(from, i), to.iter())),
            _ => 0.0,
        }
    }
}
