//! A Matérn process as a Markov chain of K-vectors: the value, and for ν = 3/2 also its slope over κ.
//!
//! The data give each knot's value v a log likelihood pull × v − precision × v² / 2. The Kalman filter
//! then gives the marginal likelihood, and the smoother of Rauch, Tung and Striebel (1965) the posterior.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{SMatrix, SVector};

use crate::numeric::elementary::ln;

type Matrix<const K: usize> = SMatrix<f64, K, K>;
type Vector<const K: usize> = SVector<f64, K>;

/// κ times the distance at which the correlation (1 + κ d) exp(−κ d) of ν = 3/2 is 1/e.
pub const SMOOTH_RATE: f64 = 2.146;
/// Beyond this multiple of 1/κ, two states count as independent.
const FARTHEST: f64 = 40.0;
/// Transitions are remembered for this many different gaps.
const REMEMBERED: usize = 256;
/// A solution is cut off where it has fallen to this share of its size under the data. Any more than rounding
/// error would outweigh the prior where σ is tiny, and the fit to noise-free data would diverge.
const NEGLIGIBLE: f64 = 1e-16;
/// A change in states of unit variance is cut off below this.
const FAINTEST_RIPPLE: f64 = 1e-12;

#[derive(Clone, Copy)]
pub struct Markov {
    is_smooth: bool,
    /// κ, per step of the grid.
    rate: f64,
    size: f64,
}

/// The log marginal likelihood is (explained − log_determinant) / 2.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence {
    pub explained: f64,
    pub log_determinant: f64,
}

/// The posterior of the states, which have unit variance. `pulls` and values are at the process's size.
pub trait Smoother: Send + Sync {
    /// The numbers in each knot's state.
    fn dimension(&self) -> usize;

    /// Turns pulls that are zero outside `support` into the posterior means of the values. It returns the
    /// knots where these are not negligible, and neither reads nor writes any others.
    fn solve(&self, pulls: &mut [f64], support: Range<usize>, room: &mut Vec<f64>) -> Range<usize>;

    /// The states that lie some standard normal deviates from the posterior mean.
    fn states(&self, pulls: &[f64], deviates: &mut dyn FnMut(usize) -> f64) -> Vec<f64>;

    /// The inverse of [`Self::states`].
    fn deviates(&self, pulls: &[f64], states: &[f64]) -> Vec<f64>;

    /// How the states change when the deviates from knot `start` on do so. The result ends with those knots, and
    /// reaches back as far as it is not negligible.
    fn ripple(&self, start: usize, changes: &[f64]) -> Vec<f64>;

    /// The posterior variance of each knot's value, at unit size.
    fn variances(&self) -> Vec<f64>;
}

/// Over a distance z / κ: the matrix T that carries a state on, and the covariance I − T T' that is added.
fn transition<const K: usize>(z: f64) -> [Matrix<K>; 2] {
    let z = z.min(FARTHEST);
    let polynomial = if K == 1 { [[1.0; 2]; 2] } else { [[1.0 + z, z], [-z, 1.0 - z]] };
    let carry = Matrix::<K>::from_fn(|i, j| polynomial[i][j]) * (-z).exp();
    [carry, Matrix::identity() - carry * carry.transpose()]
}

/// One knot's step of the filter.
struct Step<const K: usize> {
    /// 1 / (1 + precision × the value's predicted variance).
    kept: f64,
    /// The state's covariance given the data up to here, and that of the next state.
    filtered: Matrix<K>,
    predicted: Matrix<K>,
    carry: Matrix<K>,
    added: Matrix<K>,
}

impl Markov {
    /// `range` is in steps of the grid.
    pub fn new(is_smooth: bool, range: f64, size: f64) -> Self {
        Self { is_smooth, rate: if is_smooth { SMOOTH_RATE } else { 1.0 } / range, size }
    }

    /// The sum of a value's correlations with all those of an endless series at this spacing.
    pub fn long_run(&self, spacing: f64) -> f64 {
        let z = (self.rate * spacing).min(FARTHEST);
        let (near, rest) = ((-z).exp(), -(-z).exp_m1());
        (1.0 + near) / rest + if self.is_smooth { 2.0 * z * near / (rest * rest) } else { 0.0 }
    }

    #[inline(always)]
    fn filter<const K: usize>(
        &self,
        gaps: &[f64],
        precisions: &[f64],
        mut visit: impl FnMut(Step<K>),
    ) {
        let mut known = vec![
            (f64::NAN, [Matrix::<K>::zeros(); 2]);
            REMEMBERED.min(gaps.len().next_power_of_two())
        ];
        let (mut predicted, mask) = (Matrix::<K>::identity(), known.len() - 1);
        for (&gap, precision) in gaps.iter().zip(precisions) {
            let entry = &mut known[gap as usize & mask];
            if entry.0 != gap {
                *entry = (gap, transition(self.rate * gap));
            }
            let ([carry, added], precision) = (entry.1, precision * self.size * self.size);
            let kept = (1.0 + precision * predicted[(0, 0)]).recip();
            // The value's row and column only shrink, which is free of cancellation.
            let filtered = Matrix::<K>::from_fn(|i, j| match i * j {
                0 => kept * predicted[(i, j)],
                _ => predicted[(i, j)] - precision * kept * predicted[(i, 0)] * predicted[(0, j)],
            });
            predicted = carry * filtered * carry.transpose() + added;
            visit(Step { kept, filtered, predicted, carry, added });
        }
    }

    fn evidence_in<const K: usize>(
        &self,
        gaps: &[f64],
        precisions: &[f64],
        pulls: &[f64],
    ) -> Evidence {
        let (mut evidence, mut mean, mut knot) = (Evidence::default(), Vector::<K>::zeros(), 0);
        self.filter::<K>(gaps, precisions, |step| {
            let pull = self.size * pulls[knot];
            let left = pull - self.size * self.size * precisions[knot] * mean[0];
            evidence.explained += mean[0] * (pull + left) + left * left * step.filtered[(0, 0)];
            evidence.log_determinant -= ln(step.kept);
            mean = step.carry * (mean + step.filtered.column(0) * left);
            knot += 1;
        });
        evidence
    }

    pub fn evidence(&self, gaps: &[f64], precisions: &[f64], pulls: &[f64]) -> Evidence {
        match self.is_smooth {
            _ if self.size == 0.0 => Evidence::default(),
            true => self.evidence_in::<2>(gaps, precisions, pulls),
            false => self.evidence_in::<1>(gaps, precisions, pulls),
        }
    }

    fn smoother_in<const K: usize>(&self, gaps: &[f64], precisions: &[f64]) -> Backward<K> {
        let mut links = Vec::with_capacity(gaps.len());
        self.filter::<K>(gaps, precisions, |Step { filtered, predicted, carry, added, .. }| {
            let gain = filtered
                * carry.transpose()
                * predicted.try_inverse().unwrap_or_else(Matrix::zeros);
            // Joseph's form is a sum of squares, and so stays positive.
            let rest = Matrix::identity() - gain * carry;
            let covariance = rest * filtered * rest.transpose() + gain * added * gain.transpose();
            links.push(Link { gain, covariance });
        });
        Backward { links, size: self.size }
    }

    pub fn smoother(&self, gaps: &[f64], precisions: &[f64]) -> Arc<dyn Smoother> {
        match self.is_smooth {
            true => Arc::new(self.smoother_in::<2>(gaps, precisions)),
            false => Arc::new(self.smoother_in::<1>(gaps, precisions)),
        }
    }
}

/// Given the next state x and the information c that has come from the left, a state is normal with
/// this covariance and the mean covariance × c + gain × x. It passes gain' × c on to the right.
struct Link<const K: usize> {
    gain: Matrix<K>,
    covariance: Matrix<K>,
}

struct Backward<const K: usize> {
    links: Vec<Link<K>>,
    size: f64,
}

impl<const K: usize> Link<K> {
    fn root(&self) -> Matrix<K> {
        self.covariance.cholesky().map_or_else(Matrix::zeros, |factor| factor.unpack())
    }
}

impl<const K: usize> Backward<K> {
    /// Each knot's covariance × c.
    fn forward(&self, pulls: &[f64]) -> Vec<Vector<K>> {
        let mut information = Vector::<K>::zeros();
        let step = |(link, pull): (&Link<K>, &f64)| {
            information[0] += self.size * pull;
            let own = link.covariance * information;
            information = link.gain.tr_mul(&information);
            own
        };
        self.links.iter().zip(pulls).map(step).collect()
    }
}

impl<const K: usize> Smoother for Backward<K> {
    fn dimension(&self) -> usize {
        K
    }

    fn solve(&self, pulls: &mut [f64], support: Range<usize>, room: &mut Vec<f64>) -> Range<usize> {
        room.resize(K * self.links.len(), 0.0);
        let (mut information, mut largest, mut end) = (Vector::<K>::zeros(), 0.0f64, support.start);
        for (link, own) in self.links[end..].iter().zip(room[K * end..].chunks_exact_mut(K)) {
            if end < support.end {
                information[0] += pulls[end];
                largest = if pulls[end].abs() > largest { pulls[end].abs() } else { largest };
            } else if information.abs().sum() <= NEGLIGIBLE * largest {
                break;
            }
            own.copy_from_slice((link.covariance * information).as_slice());
            information = link.gain.tr_mul(&information);
            end += 1;
        }
        let (mut state, mut largest, mut start) = (Vector::<K>::zeros(), 0.0f64, end);
        for (link, own) in self.links[..end].iter().zip(room[..K * end].chunks_exact(K)).rev() {
            if start > support.start {
                state = link.gain * state + Vector::<K>::from_column_slice(own);
                largest = if state[0].abs() > largest { state[0].abs() } else { largest };
            } else if state.abs().sum() > NEGLIGIBLE * largest {
                state = link.gain * state;
            } else {
                break;
            }
            start -= 1;
            pulls[start] = self.size * self.size * state[0];
        }
        start..end
    }

    fn states(&self, pulls: &[f64], deviates: &mut dyn FnMut(usize) -> f64) -> Vec<f64> {
        let (mut states, mut state) = (vec![0.0; K * pulls.len()], Vector::<K>::zeros());
        for (knot, (link, own)) in self.links.iter().zip(self.forward(pulls)).enumerate().rev() {
            let deviates = Vector::<K>::from_fn(|i, _| deviates(K * knot + i));
            state = link.gain * state + own;
            if deviates != Vector::<K>::zeros() {
                state += link.root() * deviates;
            }
            states[K * knot..][..K].copy_from_slice(state.as_slice());
        }
        states
    }

    fn deviates(&self, pulls: &[f64], states: &[f64]) -> Vec<f64> {
        let (mut deviates, mut next) = (states.to_vec(), Vector::<K>::zeros());
        let knots = self.links.iter().zip(self.forward(pulls)).zip(deviates.chunks_exact_mut(K));
        for ((link, own), out) in knots.rev() {
            let state = Vector::<K>::from_column_slice(out);
            let whitened = link.root().solve_lower_triangular(&(state - link.gain * next - own));
            out.copy_from_slice(whitened.unwrap_or_else(Vector::zeros).as_slice());
            next = state;
        }
        deviates
    }

    fn ripple(&self, start: usize, changes: &[f64]) -> Vec<f64> {
        let (mut shifts, mut shift) = (Vec::new(), Vector::<K>::zeros());
        for (link, change) in self.links[start..].iter().zip(changes.chunks_exact(K)).rev() {
            shift = link.gain * shift + link.root() * Vector::<K>::from_column_slice(change);
            shifts.push(shift);
        }
        for link in self.links[..start].iter().rev() {
            shift = link.gain * shift;
            if shift.abs().sum() < FAINTEST_RIPPLE {
                break;
            }
            shifts.push(shift);
        }
        shifts.iter().rev().flatten().copied().collect()
    }

    fn variances(&self) -> Vec<f64> {
        let (mut variances, mut covariance) = (vec![0.0; self.links.len()], Matrix::<K>::zeros());
        for (link, variance) in self.links.iter().zip(&mut variances).rev() {
            covariance = link.covariance + link.gain * covariance * link.gain.transpose();
            *variance = covariance[(0, 0)];
        }
        variances
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;
    use crate::numeric::random;

    /// The textbook's answers come from the full covariance matrix of the values.
    #[test]
    fn the_filter_and_the_smoother_agree_with_the_dense_algebra() {
        const KNOTS: usize = 120;
        let rng = &mut random::stream(&[1]);
        for is_smooth in [false, true] {
            let markov = Markov::new(is_smooth, 3.0, 1.7);
            let mut gaps: Vec<f64> =
                (0..KNOTS).map(|_| 1.0 + random::index(6, rng) as f64).collect();
            (gaps[100], gaps[KNOTS - 1]) = (f64::INFINITY, f64::INFINITY);
            let precisions: Vec<f64> = (0..KNOTS).map(|knot| (knot % 5) as f64).collect();
            let support = 50..60;
            let pull = |knot| if support.contains(&knot) { random::normal(rng) } else { 0.0 };
            let pulls: Vec<f64> = (0..KNOTS).map(pull).collect();

            let covariance = DMatrix::from_fn(KNOTS, KNOTS, |i, j| {
                let z = (markov.rate * gaps[i.min(j)..i.max(j)].iter().sum::<f64>()).min(700.0);
                markov.size.powi(2) * (1.0 + z * f64::from(is_smooth)) * (-z).exp()
            });
            let factor = DMatrix::identity(KNOTS, KNOTS)
                + &covariance * DMatrix::from_diagonal(&DVector::from_column_slice(&precisions));
            let posterior = factor.clone().try_inverse().unwrap() * covariance;
            let mean = &posterior * DVector::from_column_slice(&pulls);

            let evidence = markov.evidence(&gaps, &precisions, &pulls);
            assert!((evidence.log_determinant - factor.determinant().ln()).abs() < 1e-7);
            assert!(
                (evidence.explained - mean.dot(&DVector::from_column_slice(&pulls))).abs() < 1e-8
            );

            let smoother = markov.smoother(&gaps, &precisions);
            let mut solved = pulls.clone();
            let reach = smoother.solve(&mut solved, support, &mut Vec::new());
            assert!(reach.len() < KNOTS / 2 + 20);
            let (states, variances) = (smoother.states(&pulls, &mut |_| 0.0), smoother.variances());
            for knot in 0..KNOTS {
                assert!((solved[knot] - mean[knot]).abs() < 1e-8);
                assert!(
                    (markov.size * states[smoother.dimension() * knot] - mean[knot]).abs() < 1e-8
                );
                assert!(
                    (markov.size.powi(2) * variances[knot] - posterior[(knot, knot)]).abs() < 1e-8
                );
            }
            let states = smoother.states(&pulls, &mut |i| (i as f64).sin());
            let deviates = smoother.deviates(&pulls, &states);
            assert!(
                deviates
                    .iter()
                    .enumerate()
                    .all(|(i, deviate)| (deviate - (i as f64).sin()).abs() < 1e-7)
            );
        }
    }
}
