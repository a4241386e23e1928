//! An atom's function as text in R's syntax.
//!
//! The text holds only numbers, operators, R's own functions and placeholders, for which the caller
//! substitutes. So no name or level of the user's is ever parsed.

#[derive(Debug, Default)]
pub struct Formula {
    /// `x1`, `x2`, ... stand for the term's inputs, and `set1`, `set2`, ... for the indicators of `sets`.
    pub text: String,
    /// For each indicator, its input and its levels, all counted from zero.
    pub sets: Vec<(usize, Vec<usize>)>,
}

impl Formula {
    pub(super) fn input(input: usize) -> String {
        format!("x{}", input + 1)
    }

    /// A new placeholder for whether an input is among some levels, which have one bit each.
    pub(super) fn indicator(&mut self, input: usize, bits: u128) -> String {
        let levels = (0..u128::BITS as usize).filter(|level| (bits >> level) & 1 == 1);
        self.sets.push((input, levels.collect()));
        format!("set{}", self.sets.len())
    }
}
