//! The numbers in the priors' proposals and approximations. None of them changes a prior.

/// The mean and the variance of -ln χ²₁, roughly: they are 1.27 and π²/2.
pub const LOG_CHI_MEAN: f64 = 1.0;
pub const LOG_CHI_VARIANCE: f64 = 5.0;

/// A logistic law's scale over its standard deviation, √3 / π.
pub const LOGISTIC_SCALE: f64 = 0.55;

/// Under the truncated Gamma measure, ln|β| is nearly uniform from ln ε to ln τ, with a short tail
/// above. These are roughly its mean and its standard deviation, as shares of that span.
pub const TRUNCATED_MEAN: f64 = 0.45;
pub const TRUNCATED_SD: f64 = 0.35;

/// The variance of the log of a Gamma variable of shape a is the trigamma function, about
/// (1 + c a) / a². This c, about π²/6 - 1, makes that right at a = 1.
pub const TRIGAMMA_SLOPE: f64 = 0.65;

/// Beyond this the exponential integral E₁(x) nears underflow, and two levels of its continued fraction
/// are all but exact.
pub const FAR_INTEGRAL: f64 = 500.0;
