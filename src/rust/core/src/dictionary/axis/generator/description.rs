//! What a generator says of itself. R builds its kernel from this alone.

use crate::parameter::{Parameter, Scale};

pub struct Description {
    /// Its shape parameters: at most three, the indices first.
    pub shapes: &'static [Shape],
    /// The fields of its specification, with the defaults of those that have one. R sets one called
    /// `top_frequency` from the spacing of the data.
    pub settings: &'static [(&'static str, Option<f64>)],
    /// Whether users may ask for it by its name alone.
    pub is_offered: bool,
    /// Whether it can be negative.
    pub is_signed: bool,
    /// Whether it rises away from the middle of the data and never ends, so that it cannot be periodic.
    pub is_endless: bool,
    /// Whether the width enters the function. If not, it only sets the size of moves.
    pub has_width: bool,
    /// The default least width, in spacings of the data.
    pub least_width: f64,
    /// The power p in the paper's rate λ = 1 / (p width^p).
    pub rate_power: f64,
}

pub enum Shape {
    /// A pure number, whose law over a range the dictionary learns. Users may choose that range
    /// within the allowed one.
    Index { name: &'static str, default: [f64; 2], allowed: [f64; 2] },
    /// A number whose prior and walk the generator provides. Its unit is this power of the
    /// predictor's. A plot of the kernel shows the examples, at unit width.
    Own { name: &'static str, power: f64, examples: [f64; 3] },
}

impl Description {
    /// A bump that is never negative, with no shape parameter and no setting.
    pub const PLAIN: Self = Self {
        shapes: &[],
        settings: &[],
        is_offered: true,
        is_signed: false,
        is_endless: false,
        has_width: true,
        least_width: 1.0,
        rate_power: 1.0,
    };

    pub(crate) fn own_shapes(&self) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().filter(|shape| matches!(shape, Shape::Own { .. }))
    }
}

impl Shape {
    pub fn parameter(&self) -> Parameter {
        match *self {
            Self::Index { name, .. } => Parameter::new(name),
            Self::Own { name, power, .. } => Parameter::new(name).times(Scale::Input(0), power),
        }
    }
}
