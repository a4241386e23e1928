//! One Markov chain: a pass updates the family's parameters, then each term in turn.

use super::field::FieldSampler;
use super::linear::LinearSampler;
use super::parts::Effort;
use super::sites::Sites;
use super::tally::Tally;
use super::workspace::{Pass, Phase};
use crate::error::{Result, ensure};
use crate::likelihood::{Conditional, Quadratic, Rows};
use crate::model::{Design, Draw, Model};
use crate::numeric::random::Rng;
use crate::work::Progress;

/// A model and its data, prepared once for all chains.
pub struct Posterior<'a> {
    pub model: &'a Model,
    design: &'a Design,
    y: &'a [f64],
    /// Each row's group, and the rows that are censored.
    groups: Vec<usize>,
    censored: Vec<usize>,
    /// The sites of each field, and of the linear terms.
    sites: Vec<Sites>,
    rows: Sites,
}

impl<'a> Posterior<'a> {
    pub fn new(model: &'a Model, design: &'a Design, y: &'a [f64]) -> Result<Self> {
        design.check(model)?;
        let sound = y.len() == design.rows() && y.iter().all(|y| y.is_finite());
        ensure(sound, "the response needs one finite value per row")?;
        let sites = model.fields.iter().map(|field| Sites::new(design, field)).collect();
        let groups = (0..y.len()).map(|row| model.group(design, row)).collect();
        let censored = (0..y.len()).filter(|&row| design.censoring[row] != 0.0).collect();
        Ok(Self { model, design, y, groups, censored, sites, rows: Sites::unsorted(y.len()) })
    }

    /// The data as the family sees them, given a chain's response and linear predictors.
    fn rows<'b>(&'b self, y: &'b [f64], eta: &'b [Vec<f64>]) -> Rows<'b> {
        let Design { powers, weights, .. } = self.design;
        Rows { y, groups: &self.groups, powers, weights, eta }
    }
}

/// All that is needed to resume a chain.
#[derive(Debug, Clone)]
pub struct ChainState {
    pub draw: Draw,
    /// For each linear predictor, the values about which its likelihood is made quadratic. It is
    /// empty until needed.
    pub anchors: Vec<Vec<f64>>,
}

pub struct Chain<'a> {
    posterior: &'a Posterior<'a>,
    pub state: ChainState,
    pub tally: Tally,
    fields: Vec<FieldSampler<'a>>,
    linear: Vec<Option<LinearSampler<'a>>>,
    /// The response, with a current value for each censored reading.
    y: Vec<f64>,
    eta: Vec<Vec<f64>>,
    conditional: Conditional,
    quadratic: Quadratic,
}

impl<'a> Chain<'a> {
    pub fn new(posterior: &'a Posterior, mut state: ChainState, effort: Effort) -> Self {
        let Posterior { model, design, sites, rows, y, .. } = posterior;
        let predictors = model.family.predictors();
        let fields = (model.fields.iter().zip(sites).zip(&state.draw.fields))
            .map(|((field, sites), draw)| FieldSampler::new(field, sites, draw, effort))
            .collect();
        state.anchors.resize(predictors, Vec::new());
        let mut chain = Self {
            posterior,
            state,
            tally: Tally::default(),
            fields,
            linear: (0..predictors).map(|p| LinearSampler::new(model, design, rows, p)).collect(),
            y: y.to_vec(),
            eta: vec![vec![0.0; y.len()]; predictors],
            conditional: Conditional::default(),
            quadratic: Quadratic::zeros(y.len()),
        };
        (0..predictors).for_each(|predictor| chain.sum_predictor(predictor));
        chain
    }

    /// Sums a linear predictor afresh, so that rounding errors cannot build up.
    fn sum_predictor(&mut self, predictor: usize) {
        let (draw, eta) = (&self.state.draw, &mut self.eta[predictor]);
        eta.fill(draw.intercepts[predictor]);
        if predictor == 0 {
            eta.iter_mut()
                .zip(&self.posterior.design.offset)
                .for_each(|(eta, offset)| *eta += offset);
        }
        if let Some(linear) = &mut self.linear[predictor] {
            linear.add_to(&draw.slopes, eta);
        }
        for (k, sampler) in self.fields.iter_mut().enumerate() {
            if self.posterior.model.fields[k].predictor == predictor {
                sampler.add_to(&draw.fields[k], eta);
            }
        }
    }

    /// Sets up the likelihood of one predictor given all else.
    fn condition(&mut self, predictor: usize, phase: Phase, rng: &mut Rng) {
        let Posterior { model, design, .. } = self.posterior;
        let rows = self.posterior.rows(&self.y, &self.eta);
        self.conditional.reset(&self.y, &design.weights);
        model.family.condition(
            &self.state.draw.family,
            predictor,
            rows,
            &mut self.conditional,
            rng,
        );
        let (eta, anchor) = (&self.eta[predictor], &mut self.state.anchors[predictor]);
        if self.conditional.loss.is_some() && anchor.len() != eta.len() {
            anchor.clone_from(eta);
        }
        if phase != Phase::Sampling {
            let rate = if phase <= Phase::Settling { 0.3 } else { 0.03 };
            // A link's inverse could overflow after a long step. The identity cannot.
            let longest = if model.is_cut(predictor) { f64::INFINITY } else { 2.0 };
            anchor.iter_mut().zip(eta).for_each(|(anchor, eta)| {
                *anchor += rate * (eta - *anchor).clamp(-longest, longest)
            });
        }
        self.conditional.approximate(eta, anchor, &mut self.quadratic);
        if phase <= Phase::Settling {
            self.conditional.loss = None;
        }
    }

    /// Draws the true values of the censored readings.
    fn impute(&mut self, rng: &mut Rng) {
        let Posterior { model, design, y, groups, censored, .. } = self.posterior;
        for &row in censored {
            let theta = &self.state.draw.family[groups[row]..];
            self.y[row] =
                model.family.impute(theta, self.eta[0][row], design.reading(row, y[row]), rng);
        }
    }

    pub fn pass(&mut self, phase: Phase, progress: &Progress, rng: &mut Rng) -> Result<()> {
        self.impute(rng);
        let (model, rows) = (self.posterior.model, self.posterior.rows(&self.y, &self.eta));
        model.family.update(&mut self.state.draw.family, rows, rng);
        let linear =
            (0..self.linear.len()).filter(|&p| self.linear[p].is_some()).map(|p| (p, None));
        let fields = model.fields.iter().enumerate().map(|(k, field)| (field.predictor, Some(k)));
        let fields = fields.take(if phase == Phase::Founding { 1 } else { usize::MAX });
        for (predictor, field) in linear.chain(fields).collect::<Vec<_>>() {
            self.condition(predictor, phase, rng);
            let Draw { intercepts, slopes, fields, .. } = &mut self.state.draw;
            let mut pass = Pass {
                conditional: &self.conditional,
                quadratic: &self.quadratic,
                eta: &self.eta[predictor],
                intercept: &mut intercepts[predictor],
                intercept_variance: model.intercept_variance,
                is_positive: model.is_cut(predictor),
                phase,
                tally: &mut self.tally,
                progress,
                rng,
            };
            if let Some(k) = field {
                self.fields[k].pass(&mut fields[k], &mut pass)?;
            } else if let Some(linear) = &mut self.linear[predictor] {
                linear.pass(slopes, &mut pass)?;
            }
            self.sum_predictor(predictor);
        }
        Ok(())
    }
}
