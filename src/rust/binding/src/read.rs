//! From R's lists to the core's types. A stored fit may have been edited, so nothing is assumed.

use extendr_api::prelude::*;
use lark_core::{
    ChainState, Design, Draw, DrawTable, Effort, Error, Field, Model, Phase, Quantity, Request,
    Result, Schedule, Settings, Summary,
};
use ndarray::{Array2, ShapeBuilder};

/// A named list.
pub struct Reader(List);

fn malformed(name: &str) -> Error {
    Error::Invalid(format!("`{name}` is missing or malformed"))
}

fn numbers(value: &Robj) -> Option<Vec<f64>> {
    let integers = || Some(value.as_integer_slice()?.iter().map(|&i| f64::from(i)).collect());
    let flag = || Some(vec![f64::from(value.as_bool()?)]);
    value.as_real_vector().or_else(integers).or_else(flag)
}

impl Reader {
    pub fn new(value: &Robj) -> Result<Self> {
        value.as_list().map(Self).ok_or_else(|| malformed("list"))
    }

    fn get<T>(&self, name: &str, convert: impl FnOnce(&Robj) -> Option<T>) -> Result<T> {
        let entry = self.0.iter().find(|(key, _)| *key == name);
        entry.and_then(|(_, value)| convert(&value)).ok_or_else(|| malformed(name))
    }

    pub fn list(&self, name: &str) -> Result<Self> {
        self.get(name, Robj::as_list).map(Self)
    }

    fn each<T>(&self, name: &str, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        self.list(name)?.0.values().map(|value| read(Self::new(&value)?)).collect()
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        self.get(name, numbers)
    }

    fn number(&self, name: &str) -> Result<f64> {
        self.get(name, |value| numbers(value).filter(|values| values.len() == 1)?.pop())
    }

    pub fn count(&self, name: &str) -> Result<usize> {
        Ok(self.number(name)? as usize)
    }

    fn text(&self, name: &str) -> Result<String> {
        self.get(name, |value| value.as_str().map(String::from))
    }

    fn matrix(&self, name: &str) -> Result<Array2<f64>> {
        self.get(name, |value| {
            let [rows, columns] = numbers(&value.get_attrib("dim")?)?.try_into().ok()?;
            Array2::from_shape_vec((rows as usize, columns as usize).f(), numbers(value)?).ok()
        })
    }

    /// The list's `name` and its numeric entries. Other entries are R's own.
    pub fn settings(&self) -> Result<Settings> {
        let values = self.0.iter().filter_map(|(key, value)| Some((key.into(), numbers(&value)?)));
        Ok(Settings { name: self.text("name")?, values: values.collect() })
    }

    pub fn model(&self) -> Result<Model> {
        let fields = self.each("fields", |field| {
            let generators = field.each("generators", |generator| generator.settings())?;
            let (space, prior) = (field.list("space")?, field.list("prior")?);
            let plain = Field::new(&space.settings()?, &generators, &prior.settings()?)?;
            match field.list("process") {
                Ok(process) => plain.with_process(&process.settings()?),
                Err(_) => Ok(plain),
            }
        })?;
        let linear = self.each("linear", |term| term.settings())?;
        Model::new(&self.list("family")?.settings()?, &linear, fields)
    }

    pub fn design(&self) -> Result<Design> {
        let (offset, weights) = (self.numbers("offset")?, self.numbers("weights")?);
        Ok(Design {
            inputs: self.matrix("inputs")?,
            offset,
            weights,
            censoring: self.numbers("censoring")?,
            powers: self.numbers("powers")?,
        })
    }

    pub fn draws(&self, model: &Model) -> Result<Vec<Draw>> {
        model.read_draws(&DrawTable {
            parameters: self.matrix("parameters")?,
            atoms: self.matrix("atoms")?,
            factors: self.matrix("factors")?,
        })
    }

    /// Each chain's last state. An empty list stands for a new chain.
    pub fn starts(&self, model: &Model) -> Result<Vec<Option<ChainState>>> {
        self.each("starts", |start| {
            if start.0.is_empty() {
                return Ok(None);
            }
            let draw = start.list("draw")?.draws(model)?.pop().ok_or_else(|| malformed("draw"))?;
            let anchors = start.get("anchors", |list| {
                list.as_list()?.values().map(|anchor| numbers(&anchor)).collect()
            })?;
            Ok(Some(ChainState { draw, anchors }))
        })
    }

    fn seed(&self) -> Result<u64> {
        Ok(self.number("seed")? as i64 as u64)
    }

    pub fn schedule(&self) -> Result<Schedule> {
        Ok(Schedule {
            seed: self.seed()?,
            first_chain: self.count("first_chain")? as u64,
            first_kept: self.count("first_kept")?,
            sweeps: self.count("from")?..self.count("to")?,
            thin: self.count("thin")?,
            passes: self.count("passes")?,
            effort: Effort::new(self.number("block_size")?, self.number("moves")?),
            phase: match self.text("phase")?.as_str() {
                "founding" => Phase::Founding,
                "settling" => Phase::Settling,
                "adapting" => Phase::Adapting,
                _ => Phase::Sampling,
            },
            prior_only: self.count("prior_only")? == 1,
        })
    }

    pub fn prediction(&self) -> Result<Request> {
        let quantity = match self.text("quantity")?.as_str() {
            "link" => Quantity::Link(self.count("which")?),
            "mean" => Quantity::Mean(self.count("which")?),
            "linear" => Quantity::Linear(self.count("which")?, self.count("count")?),
            "log_likelihood" => Quantity::LogLikelihood,
            "observation" => Quantity::Observation,
            "field" => Quantity::Field(self.count("which")?),
            "replicate" => Quantity::Replicate(self.count("which")? as u64),
            _ => return Err(malformed("quantity")),
        };
        let summary = match self.text("summary")?.as_str() {
            "draws" => Summary::Draws,
            "mean" => Summary::Mean,
            "pointwise" => Summary::Pointwise(self.number("level")?),
            "simultaneous" => Summary::Simultaneous(self.number("level")?),
            _ => return Err(malformed("summary")),
        };
        Ok(Request {
            quantity,
            summary,
            y: self.list("data")?.numbers("y").unwrap_or_default(),
            centres: self.numbers("centres")?,
            seed: self.seed()?,
            cores: self.count("cores")?,
        })
    }
}
