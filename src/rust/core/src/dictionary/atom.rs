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
    /// Over several predictors, the factors of which it is made.
    pub factors: Vec<Factor>,
    /// For a source in space, where it is.
    pub place: Place,
    /// For a source of several pollutants, its loading on each.
    pub loadings: Vec<f64>,
}

/// The centre and the radius of a plume.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub east: f64,
    pub north: f64,
    pub radius: f64,
}

/// Where an atom keeps a number that its dictionary declares.
#[derive(Debug, Clone, Copy)]
pub enum Slot {
    Shape(usize),
    East,
    North,
    Radius,
    Loading(usize),
}

/// A function of one variable within an atom: a curve if the variable is numeric, else a set of levels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Factor {
    /// It is [`Self::NO_VARIABLE`] for a ridge's curve.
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

impl Factor {
    pub const NO_VARIABLE: usize = usize::MAX;
}

impl Default for Factor {
    fn default() -> Self {
        Self {
            variable: Self::NO_VARIABLE,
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
    /// A ridge's curve and its ten variables.
    pub const MOST_FACTORS: usize = 11;

    /// An atom of one predictor.
    pub fn plain(generator: usize, location: f64, width: f64, shape: [f64; SHAPES]) -> Self {
        Self { generator, location, width, shape, ..Self::default() }
    }

    pub fn slot(&mut self, slot: Slot) -> &mut f64 {
        match slot {
            Slot::Shape(i) => &mut self.shape[i],
            Slot::East => &mut self.place.east,
            Slot::North => &mut self.place.north,
            Slot::Radius => &mut self.place.radius,
            Slot::Loading(i) => {
                self.loadings.resize(self.loadings.len().max(i + 1), 0.0);
                &mut self.loadings[i]
            }
        }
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
