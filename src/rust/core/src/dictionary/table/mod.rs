//! The dictionary of a field over several predictors: products, ridges and radial kernels.

mod composite;
mod directions;
mod factor;
mod radial;
mod variables;

use std::ops::Range;

use super::mixture::Habits;
use super::{Atom, Dictionary, Jump, Mixture, Points, Region, SharedMove};
use crate::error::Result;
use crate::numeric::random::Rng;
use crate::numeric::weights::Weights;
use crate::settings::Settings;
use composite::{Composite, Laws};
use directions::Directions;
use radial::Radial;
use variables::Variable;

enum Generator {
    Composite(Composite),
    Radial(Radial),
}

/// Its mixture has habits for each generator, and a last set with the variables' weights.
pub struct Table {
    variables: Vec<Variable>,
    generators: Vec<Generator>,
    directions: Directions,
}

impl Table {
    pub fn new(space: &Settings, generators: &[Settings]) -> Result<Self> {
        let variables = variables::read(space)?;
        let composite = |is_ridge| {
            Generator::Composite(Composite { is_ridge, is_positive: space.flag("positive") })
        };
        let read = |settings: &Settings| match settings.name.as_str() {
            "product" => Ok(composite(false)),
            "ridge" => Ok(composite(true)),
            "radial" => Radial::new(settings, variables.len()).map(Generator::Radial),
            _ => Err(settings.unknown("generator of several predictors")),
        };
        let generators = generators.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { generators, directions: Directions::new(space, variables.len())?, variables })
    }

    fn laws<'a>(&'a self, mixture: &'a Mixture, generator: usize) -> Laws<'a> {
        let weights = &mixture.habits[self.generators.len()].traits[0];
        let is_ridge = matches!(
            self.generators[generator],
            Generator::Composite(Composite { is_ridge: true, .. })
        );
        let directions = (is_ridge && mixture.is_proposal).then_some(&self.directions);
        Laws { habits: &mixture.habits[generator], weights, variables: &self.variables, directions }
    }

    fn members<'a>(&self, atom: &'a Atom) -> &'a [super::Factor] {
        match &self.generators[atom.generator] {
            Generator::Composite(composite) => composite.members(atom),
            Generator::Radial(_) => &[],
        }
    }
}

impl Dictionary for Table {
    fn inputs(&self) -> usize {
        2 * self.variables.len()
    }

    fn even_mixture(&self) -> Mixture {
        let habits = self.generators.iter().map(|generator| match generator {
            Generator::Composite(composite) => composite.even_habits(),
            Generator::Radial(radial) => radial.even_habits(self.variables.len()),
        });
        let weights =
            Habits { traits: vec![Weights::even(self.variables.len())], shared: Vec::new() };
        Mixture::new(Weights::even(self.generators.len()), habits.chain([weights]).collect())
    }

    fn update_mixture(&self, mixture: &mut Mixture, jumps: &[Jump], rng: &mut Rng) {
        mixture.update_generators(jumps, rng);
        let atoms = jumps.iter().map(|jump| &jump.atom);
        for (g, (generator, habits)) in self.generators.iter().zip(&mut mixture.habits).enumerate()
        {
            let own = atoms.clone().filter(|atom| atom.generator == g);
            match generator {
                Generator::Composite(composite) => {
                    composite.update_habits(habits, &self.variables, own, rng)
                }
                Generator::Radial(radial) => radial.update_habits(habits, own, rng),
            }
        }
        let used = atoms.flat_map(|atom| self.members(atom)).map(|factor| factor.variable);
        variables::update_weights(&mut mixture.habits[self.generators.len()].traits[0], used, rng);
    }

    fn draw(&self, mixture: &Mixture, _: &Region, rng: &mut Rng) -> Atom {
        let generator = mixture.generators.draw_cell(rng);
        let mut atom = Atom { generator, width: 1.0, ..Atom::default() };
        match &self.generators[generator] {
            Generator::Composite(composite) => {
                composite.draw(self.laws(mixture, generator), &mut atom, rng)
            }
            Generator::Radial(radial) => radial.draw(&mixture.habits[generator], &mut atom, rng),
        }
        atom
    }

    fn density(&self, mixture: &Mixture, _: &Region, atom: &Atom) -> f64 {
        let laws = self.laws(mixture, atom.generator);
        mixture.generators.0[atom.generator]
            * match &self.generators[atom.generator] {
                Generator::Composite(composite) => composite.density(laws, atom),
                Generator::Radial(radial) => radial.density(laws.habits, atom),
            }
    }

    fn admits(&self, atom: &Atom) -> bool {
        self.generators.get(atom.generator).is_some_and(|generator| match generator {
            Generator::Composite(composite) => composite.admits(&self.variables, atom),
            Generator::Radial(radial) => radial.admits(atom),
        })
    }

    fn evaluate(
        &self,
        mixture: &Mixture,
        atom: &Atom,
        points: &Points,
        rows: Range<usize>,
        out: &mut [f64],
    ) {
        let (variables, at) = (&self.variables[..], (points, rows));
        match &self.generators[atom.generator] {
            Generator::Composite(composite) => composite.evaluate(variables, atom, at, out),
            Generator::Radial(radial) => {
                radial.evaluate(&mixture.habits[atom.generator].shared, variables, atom, at, out)
            }
        }
    }

    fn move_chances(&self) -> [f64; 4] {
        [0.17, 0.17, 0.36, 0.3]
    }

    fn perturb(&self, atom: &Atom, step: f64, rng: &mut Rng) -> Atom {
        let mut next = atom.clone();
        match &self.generators[atom.generator] {
            Generator::Composite(composite) => {
                composite.perturb(&self.variables, &mut next, step, rng)
            }
            Generator::Radial(radial) => radial.perturb(&mut next, step, rng),
        }
        next
    }

    fn regenerate(&self, mixture: &Mixture, atom: &Atom, rng: &mut Rng) -> (Atom, f64) {
        let (laws, mut next) = (self.laws(mixture, atom.generator), atom.clone());
        let hastings = match &self.generators[atom.generator] {
            Generator::Composite(composite) => composite.restructure(laws, &mut next, rng),
            Generator::Radial(radial) => {
                radial.draw(laws.habits, &mut next, rng);
                radial.density(laws.habits, atom) / radial.density(laws.habits, &next)
            }
        };
        (next, hastings)
    }

    fn draw_shared(&self, generator: usize, shared: &mut [f64], rng: &mut Rng) {
        if let Generator::Radial(radial) = &self.generators[generator] {
            radial.draw_shared(shared, rng);
        }
    }

    fn propose_shared(&self, mixture: &Mixture, rng: &mut Rng) -> Option<SharedMove> {
        let generator = mixture.pick_sharing(rng)?;
        let mut mixture = mixture.clone();
        let Generator::Radial(radial) = &self.generators[generator] else { return None };
        let log_ratio = radial.walk_shared(&mut mixture.habits[generator].shared, rng);
        Some(SharedMove { generator: Some(generator), mixture, log_ratio })
    }
}
