//! A point ω of the dictionary, and a jump (β, ω) of the random measure.

/// The most shape parameters that a generator may have.
pub const SHAPES: usize = 3;

/// One element of the dictionary, on the standard scale where the data span [0, 1].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Atom {
    /// The index of its generator in the dictionary.
    pub generator: usize,
    pub location: f64,
    pub width: f64,
    pub shape: [f64; SHAPES],
}

impl Atom {
    /// +1 in the upper half of the data and -1 in the lower: the side on which a step is one.
    pub fn outward(&self) -> f64 {
        if self.location < 0.5 { -1.0 } else { 1.0 }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Jump {
    pub coefficient: f64,
    pub atom: Atom,
}
