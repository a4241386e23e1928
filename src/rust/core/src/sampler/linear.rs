//! The intercept and the ordinary coefficients of one linear predictor, as one block.

use super::block::Term;
use super::column::Column;
use super::sites::Sites;
use super::workspace::{Pass, Workspace};
use crate::error::Result;
use crate::model::{Design, Model};
use crate::numeric::vector::Buffer;

pub struct LinearSampler<'a> {
    workspace: Workspace<'a>,
    /// The terms' places among the model's linear terms.
    places: Vec<usize>,
    terms: Vec<Term>,
}

impl<'a> LinearSampler<'a> {
    /// `None` if the predictor has no linear term and a field looks after its intercept.
    pub fn new(model: &Model, design: &Design, sites: &'a Sites, predictor: usize) -> Option<Self> {
        let places: Vec<usize> =
            (0..model.linear.len()).filter(|&i| model.linear[i].predictor == predictor).collect();
        if places.is_empty() && model.fields.iter().any(|field| field.predictor == predictor) {
            return None;
        }
        let term = |&place: &usize| {
            let linear = &model.linear[place];
            let values = Buffer::padded(design.inputs.column(linear.input).iter().copied());
            Term {
                variance: linear.variance,
                column: Column { start: 0, values },
                ..Term::default()
            }
        };
        Some(Self {
            workspace: Workspace::new(sites, false),
            terms: places.iter().map(term).collect(),
            places,
        })
    }

    pub fn add_to(&mut self, slopes: &[f64], eta: &mut [f64]) {
        let terms =
            self.terms.iter().zip(&self.places).map(|(term, &place)| (&term.column, slopes[place]));
        self.workspace.add_to(terms, eta);
    }

    pub fn pass(&mut self, slopes: &mut [f64], pass: &mut Pass) -> Result<()> {
        self.terms
            .iter_mut()
            .zip(&self.places)
            .for_each(|(term, &place)| term.coefficient = slopes[place]);
        self.workspace.begin(pass);
        self.terms = self.workspace.update(
            std::mem::take(&mut self.terms),
            true,
            None,
            pass,
            |_, _, _| Ok(()),
        )?;
        self.terms
            .iter()
            .zip(&self.places)
            .for_each(|(term, &place)| slopes[place] = term.coefficient);
        Ok(())
    }
}
