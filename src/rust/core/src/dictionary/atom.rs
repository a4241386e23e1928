//! A point ω of the dictionary, and a jump (β, ω) of the random measure.

/// The most shape parameters that a generator may have.
pub const SHAPES: usize = 3;

/// One element of the dictionary, on the standard scale where the data span [0, 1].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Atom {
    /// The index of its generator in the dictionary.
    pub generator: usize,
    pub location: f64,
    pub width: f64,
    pub shape: [f64; SHAPES],
    /// Over several predictors, the parts of which it is made.
    pub factors: Vec<Factor>,
}

/// One variable's part in an atom: a curve if the variable is numeric, else a set of levels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Factor {
    pub variable: usize,
    pub shape: u8,
    pub is_flipped: bool,
    /// Whether the curve lies on the scale halfway to the variable's ranks.
    pub is_ranked: bool,
    pub location: f64,
    pub width: f64,
    /// The variable's weight in a ridge.
    pub weight: f64,
    /// One bit for each level.
    pub levels: u128,
}

impl Default for Factor {
    fn default() -> Self {
        Self {
            variable: 0,
            shape: 0,
            is_flipped: false,
            is_ranked: false,
            location: 0.0,
            width: 1.0,
            weight: 0.0,
            levels: 0,
        }
    }
}

impl Atom {
    pub const MOST_FACTORS: usize = 11;

    /// An atom of one predictor.
    pub fn plain(generator: usize, location: f64, width: f64, shape: [f64; SHAPES]) -> Self {
        Self { generator, location, width, shape, factors: Vec::new() }
    }

    /// +1 in the upper half of the data and -1 in the lower: the side on which a step is one.
    pub fn outward(&self) -> f64 {
        if self.location < 0.5 { -1.0 } else { 1.0 }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Jump {
    pub coefficient: f64,
    pub atom: Atom,
}
