//! The numbers of a draw, with the name and the unit that its term declares.

use super::{Draw, Model, Placed};
use crate::dictionary::MixtureNames;
use crate::numeric::random;
use crate::parameter::{Parameter, Scales, Shown, dotted};
use crate::serial::SerialDraw;

/// A parameter with its place in the model.
pub struct Declared {
    /// The name of its term. The family's parameters and the intercepts have none.
    pub term: String,
    pub parameter: Parameter,
    predictor: usize,
    first_input: usize,
}

impl Declared {
    fn outside_terms(parameter: Parameter, predictor: usize) -> Self {
        Self { term: String::new(), parameter, predictor, first_input: 0 }
    }

    /// The name of its stored column.
    pub fn column(&self) -> String {
        dotted(&self.term, &self.parameter.path())
    }

    /// What takes its values to the data's units.
    pub fn unit(&self, scales: &Scales) -> f64 {
        self.parameter.unit(scales, self.predictor, self.first_input)
    }
}

impl<T> Placed<T> {
    pub(super) fn declare(&self, parameter: Parameter) -> Declared {
        let (predictor, first_input) = (self.predictor, self.inputs.start);
        Declared { term: self.name.clone(), parameter, predictor, first_input }
    }
}

impl Model {
    /// Visits every number but the atoms' and the group effects in the stored order. `counts` stands for the fields'
    /// numbers of atoms. The visitor gets a way to make each number's declaration, which most visitors do not need.
    pub(super) fn visit(
        &self,
        draw: &mut Draw,
        counts: &mut [f64],
        names: &[MixtureNames],
        mut visit: impl FnMut(&dyn Fn() -> Declared, &mut f64),
    ) {
        let hyperpriors = self.family.hyperpriors();
        for (i, ((parameter, prior), value)) in hyperpriors.iter().zip(&mut draw.family).enumerate()
        {
            let declare = || {
                let shown = if prior.lower < prior.upper { parameter.shown } else { Shown::Hidden };
                let parameter = parameter.clone().shown(shown);
                let is_grouped = self.family.groups() > 1;
                Declared::outside_terms(if is_grouped { parameter.nth(i) } else { parameter }, 0)
            };
            visit(&declare, value);
        }
        for (i, value) in draw.intercepts.iter_mut().enumerate() {
            let intercept = || Parameter::of_link("intercept").nth(i).shown(Shown::Hidden);
            visit(&|| Declared::outside_terms(intercept(), i), value);
        }
        let fields = self.fields.iter().zip(&mut draw.fields);
        for ((field, draw), (count, names)) in fields.zip(counts.iter_mut().zip(names)) {
            visit(&|| field.declare(Parameter::new("atoms")), count);
            visit(&|| field.declare(Parameter::new("mass").shown(Shown::Draws)), &mut draw.mass);
            for ((parameter, _), value) in field.levy.hyperpriors().iter().zip(&mut draw.theta) {
                visit(&|| field.declare(parameter.clone()), value);
            }
            draw.mixture.visit(names, |declare, value| visit(&|| field.declare(declare()), value));
        }
        for (part, draw) in self.parts.iter().zip(&mut draw.parts) {
            if part.is_learned() {
                visit(&|| part.declare(Parameter::of_link("size")), &mut draw.hyperparameters.size);
            }
            if let Some((shape, _)) = part.basis.shape() {
                visit(&|| part.declare(shape.clone()), &mut draw.hyperparameters.shape);
            }
            let kept = &mut draw.hyperparameters.kept;
            for variable in 0..part.basis.variables() {
                let mut flag = f64::from(kept.contains(variable));
                visit(&|| part.declare(Parameter::hidden("keeps").nth(variable)), &mut flag);
                if (flag > 0.0) != kept.contains(variable) {
                    *kept = kept.toggled(variable);
                }
            }
            for (mode, weight) in draw.weights.iter_mut().enumerate() {
                visit(&|| part.declare(part.basis.weight(mode)), weight);
            }
        }
        for (term, draw) in self.groups.iter().zip(&mut draw.groups) {
            term.visit(&mut draw.population, |declare, value| {
                visit(&|| term.declare(declare()), value)
            });
        }
        for (i, SerialDraw { size, range, smoothness }) in draw.serial.iter_mut().enumerate() {
            for (name, value) in [("size", size), ("range", range), ("smoothness", smoothness)] {
                let declare = || {
                    let parameter = Parameter::hidden(name).within("serial");
                    let is_one = self.family.locations() == 1;
                    Declared::outside_terms(if is_one { parameter } else { parameter.nth(i) }, i)
                };
                visit(&declare, value);
            }
        }
    }

    /// A draw and counts of the right shape, for a visitor to fill, and the names of the fields' mixtures.
    pub(super) fn template(&self) -> (Draw, Vec<f64>, Vec<MixtureNames>) {
        let names = self.fields.iter().map(|field| field.dictionary.mixture_names()).collect();
        (self.draw_empty(&mut random::stream(&[])), vec![0.0; self.fields.len()], names)
    }

    /// The declarations, in the stored order.
    pub fn parameters(&self) -> Vec<Declared> {
        let (mut draw, mut counts, names) = self.template();
        let mut declared = Vec::new();
        self.visit(&mut draw, &mut counts, &names, |declare, _| declared.push(declare()));
        declared
    }

    /// What the atoms of each field declare, with the number from zero of the generator that does.
    pub fn atom_parameters(&self) -> Vec<(usize, Declared)> {
        let mut declared = Vec::new();
        for field in &self.fields {
            for (g, names) in field.atom_names().enumerate() {
                declared.extend(names.into_iter().map(|(name, _)| (g, field.declare(name))));
            }
        }
        declared
    }

    pub(super) fn parameter_names(&self) -> Vec<String> {
        self.parameters().iter().map(Declared::column).collect()
    }
}
