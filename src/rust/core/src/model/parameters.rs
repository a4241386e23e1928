//! Every number of a draw but its atoms, with the name and the unit that its term declares.

use super::{Draw, Model, Placed};
use crate::numeric::random;
use crate::parameter::{Parameter, Scales, Shown, dotted};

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
    /// Visits the numbers in the stored order. `counts` stands for the fields' numbers of atoms. The
    /// visitor gets a way to make each number's declaration, which most visitors do not need.
    pub(super) fn visit(
        &self,
        draw: &mut Draw,
        counts: &mut [f64],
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
        for ((field, draw), count) in self.fields.iter().zip(&mut draw.fields).zip(counts) {
            visit(&|| field.declare(Parameter::new("atoms")), count);
            visit(&|| field.declare(Parameter::new("mass").shown(Shown::Draws)), &mut draw.mass);
            for ((parameter, _), value) in field.levy.hyperpriors().iter().zip(&mut draw.theta) {
                visit(&|| field.declare(parameter.clone()), value);
            }
            draw.mixture.visit(|name, value| {
                visit(&|| field.declare(Parameter::hidden("").within(&name())), value)
            });
        }
        for (part, draw) in self.parts.iter().zip(&mut draw.parts) {
            if part.is_learned() {
                visit(&|| part.declare(Parameter::of_link("size")), &mut draw.hyperparameters.size);
            }
            if let Some((shape, _)) = part.basis.shape() {
                visit(&|| part.declare(shape.clone()), &mut draw.hyperparameters.shape);
            }
            for (mode, weight) in draw.weights.iter_mut().enumerate() {
                visit(&|| part.declare(part.basis.weight(mode)), weight);
            }
        }
    }

    /// A draw and counts of the right shape, for a visitor to fill.
    pub(super) fn template(&self) -> (Draw, Vec<f64>) {
        (self.draw_empty(&mut random::stream(&[])), vec![0.0; self.fields.len()])
    }

    /// The declarations, in the stored order.
    pub fn parameters(&self) -> Vec<Declared> {
        let (mut draw, mut counts) = self.template();
        let mut declared = Vec::new();
        self.visit(&mut draw, &mut counts, |declare, _| declared.push(declare()));
        declared
    }

    pub(super) fn parameter_names(&self) -> Vec<String> {
        self.parameters().iter().map(Declared::column).collect()
    }
}
