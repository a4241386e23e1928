//! Refreshes the values of serial noise under a likelihood that is not Gaussian.
//!
//! One test of all the rows would pass only tiny changes. So the deviates are renewed one window of knots at a time.
//! That changes the values there, and in a ripple that dies away to the left.

use super::exact::Exact;
use super::sites::Sites;
use crate::numeric::random::{self, Rng};
use crate::serial::{Knots, Smoother};

/// The length of the windows is log-uniform between these, and at most half of the knots.
const LENGTHS: [f64; 2] = [16.0, 256.0];
/// A window's share of new noise is one of these. The worse the approximation, the less will pass.
const SHARES: [f64; 3] = [1.0, 0.7, 0.3];

pub struct Refresh<'a> {
    pub knots: &'a Knots,
    /// One site for each row, in the order of the knots.
    pub rows: &'a Sites,
    pub exact: &'a mut Exact,
    pub smoother: &'a dyn Smoother,
    /// The noise's size, and each row's multiple of that.
    pub size: f64,
    pub scales: &'a [f64],
}

impl Refresh<'_> {
    pub fn run(self, pulls: &[f64], states: &mut [f64], rng: &mut Rng) {
        let Self { knots, rows, exact, smoother, size, scales } = self;
        let (deviates, dimension) = (smoother.deviates(pulls, states), smoother.dimension());
        let length = random::log_between(LENGTHS.map(f64::ln), rng) as usize;
        let length = length.min(knots.count().div_ceil(2));
        let first_row = |knot: usize| rows.rows().partition_point(|&row| knots.of_row[row] < knot);
        let mut change = vec![0.0; scales.len()];
        for start in (0..knots.count()).step_by(length) {
            let end = knots.count().min(start + length);
            let share = SHARES[random::index(SHARES.len(), rng)];
            let lost = 1.0 - (1.0 - share * share).sqrt();
            let renew = |deviate: &f64| share * random::normal(rng) - lost * deviate;
            let window = deviates[dimension * start..dimension * end].iter();
            let shifts = smoother.ripple(start, &Vec::from_iter(window.map(renew)));
            let first = end - shifts.len() / dimension;
            let places = first_row(first)..first_row(end);
            for place in places.clone() {
                let row = rows.rows()[place];
                change[place] =
                    size * scales[row] * shifts[dimension * (knots.of_row[row] - first)];
            }
            if random::accept(exact.propose(rows, places, &change), rng) {
                exact.accept();
                states[dimension * first..].iter_mut().zip(shifts).for_each(|(it, by)| *it += by);
            }
        }
    }
}
