//! The posterior of a block's coefficients, as a Cholesky factor changed by rank-one updates.
//!
//! With precision A = Φ'PΦ + diag(1/v), the factor holds R with R'R = A, and z = R⁻ᵀΦ'Py, so the
//! posterior mean is R⁻¹z. Atoms are often nearly collinear. Updates of A⁻¹, or of a root of it,
//! would then compound their rounding errors; updates of R do not.
//!
//! Rows and columns stay in their slots, and R is triangular in the order in which slots were filled.

use crate::numeric::vector::{Buffer, LANE, add_scaled, dot, rotate};

#[derive(Debug, Default)]
pub struct Factor {
    size: usize,
    order: Vec<usize>,
    /// R without its diagonal, row by row. The entries of vacant slots are zero.
    rows: Buffer,
    /// The reciprocals of the diagonal.
    pivots: Buffer,
    /// z, the whitened posterior mean.
    mean: Buffer,
    /// The current coefficients are R⁻¹(z + deviates).
    pub deviates: Buffer,
}

/// A candidate column g, through its products.
#[derive(Debug, Default)]
pub struct Products {
    /// g'Pg.
    pub norm: f64,
    /// g'Py.
    pub score: f64,
    /// g'Pφ for each slot. [`Factor::assess`] turns it into the candidate's column of R.
    pub overlaps: Buffer,
}

/// What a column adds to the other slots.
#[derive(Debug, Clone, Copy)]
pub struct Gain {
    /// The gain in log marginal likelihood.
    pub evidence: f64,
    /// Its coefficient's posterior mean over its posterior standard deviation.
    pub z_score: f64,
    /// Its coefficient's posterior precision.
    pub precision: f64,
}

impl Gain {
    fn new(z_score: f64, precision: f64, variance: f64) -> Self {
        let evidence = 0.5 * (z_score * z_score - (variance * precision).ln());
        Self { evidence, z_score, precision }
    }
}

impl Factor {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn clear(&mut self) {
        self.size = 0;
        self.order.clear();
        self.rows.clear();
        self.pivots.clear();
        self.mean.clear();
        self.deviates.clear();
    }

    /// Becomes `other` without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.size = other.size;
        self.order.clone_from(&other.order);
        self.rows.assign(&other.rows);
        self.pivots.assign(&other.pivots);
        self.mean.assign(&other.mean);
        self.deviates.assign(&other.deviates);
    }

    /// Adds [`LANE`] vacant slots.
    pub fn grow(&mut self) {
        let (old, new) = (self.size, self.size + LANE);
        self.rows.resize(new * new, 0.0);
        for slot in (0..old).rev() {
            self.rows.copy_within(slot * old..(slot + 1) * old, slot * new);
            self.rows[slot * new + old..(slot + 1) * new].fill(0.0);
        }
        self.pivots.resize(new, 0.0);
        self.mean.resize(new, 0.0);
        self.deviates.resize(new, 0.0);
        self.size = new;
    }

    #[inline(always)]
    fn row(&self, slot: usize) -> &[f64] {
        &self.rows[slot * self.size..][..self.size]
    }

    /// Overwrites b with R⁻ᵀb.
    #[inline(always)]
    fn whiten(&self, b: &mut [f64]) {
        for &slot in &self.order {
            if b[slot] != 0.0 {
                let solved = b[slot] * self.pivots[slot];
                add_scaled(b, -solved, self.row(slot));
                b[slot] = solved;
            }
        }
    }

    /// The gain of the column in `slot`, whose prior variance is `variance`. It leaves in `own`
    /// the whitened direction that only this slot provides.
    #[inline(always)]
    pub fn gain(&self, slot: usize, variance: f64, own: &mut Buffer) -> Gain {
        own.zero(self.size);
        own[slot] = 1.0;
        self.whiten(own);
        let precision = dot(own, own).recip();
        Gain::new(dot(own, &self.mean) * precision.sqrt(), precision, variance)
    }

    /// The gain of a candidate, or `None` if rounding has swamped it. A candidate that would
    /// take a slot's place comes with that slot's `own` direction.
    #[inline(always)]
    pub fn assess(
        &self,
        products: &mut Products,
        variance: f64,
        own: Option<&[f64]>,
    ) -> Option<Gain> {
        let explained = &mut products.overlaps;
        self.whiten(explained);
        if let Some(own) = own {
            let along = dot(explained, own) / dot(own, own);
            add_scaled(explained, -along, own);
        }
        let precision = products.norm - dot(explained, explained) + variance.recip();
        let z_score = (products.score - dot(explained, &self.mean)) / precision.sqrt();
        let sound = precision > 1e-13 * products.norm && z_score.is_finite();
        sound.then(|| Gain::new(z_score, precision, variance))
    }

    /// Empties `slot`, by rotating its row into the later ones. `carried` is a whitened vector
    /// that must follow. The slot's own deviate stays in place, for whatever fills it next; the
    /// other coefficients keep theirs, and so shift to make up for the change.
    #[inline(always)]
    pub fn remove(&mut self, slot: usize, carried: &mut [f64]) {
        let Some(place) = self.order.iter().position(|&other| other == slot) else { return };
        self.order.remove(place);
        let size = self.size;
        self.order[..place].iter().for_each(|&earlier| self.rows[earlier * size + slot] = 0.0);
        for &later in &self.order[place..] {
            let spill = std::mem::take(&mut self.rows[slot * size + later]);
            if spill == 0.0 {
                continue;
            }
            let tangent = spill * self.pivots[later];
            let cos = (1.0 + tangent * tangent).sqrt().recip();
            let sin = tangent * cos;
            self.pivots[later] *= cos;
            let (low, high) = self.rows.split_at_mut(slot.max(later) * size);
            let (low, high) = (&mut low[slot.min(later) * size..][..size], &mut high[..size]);
            if later < slot {
                rotate(low, high, cos, sin)
            } else {
                rotate(high, low, cos, sin)
            }
            for vector in [&mut self.mean[..], &mut self.deviates[..], carried] {
                let (kept, dropped) = (vector[later], vector[slot]);
                (vector[later], vector[slot]) =
                    (cos * kept + sin * dropped, cos * dropped - sin * kept);
            }
        }
        self.mean[slot] = 0.0;
    }

    /// Puts an assessed candidate in the vacant `slot`.
    #[inline(always)]
    pub fn insert(&mut self, slot: usize, gain: &Gain, products: &Products) {
        for &earlier in &self.order {
            self.rows[earlier * self.size + slot] = products.overlaps[earlier];
        }
        self.order.push(slot);
        self.pivots[slot] = gain.precision.sqrt().recip();
        self.mean[slot] = gain.z_score;
    }

    pub fn set_coefficients(&mut self, coefficients: &[f64]) {
        for &slot in &self.order {
            let whitened =
                coefficients[slot] / self.pivots[slot] + dot(self.row(slot), coefficients);
            self.deviates[slot] = whitened - self.mean[slot];
        }
    }

    #[inline(always)]
    pub fn get_coefficients(&self, coefficients: &mut Buffer) {
        coefficients.zero(self.size);
        for &slot in self.order.iter().rev() {
            let whitened = self.mean[slot] + self.deviates[slot];
            coefficients[slot] = (whitened - dot(self.row(slot), coefficients)) * self.pivots[slot];
        }
    }
}
