# The defaults with which a model takes its scales from the data.
model_defaults <- list(
  # A field needs more rows than an intercept and a scale would fit exactly.
  least_rows = 3,
  # A label lists up to this many predictors, and counts any more.
  listed_columns = 3,
  # Standardised responses this close are copies of one reading.
  same_reading = 1e-12,
  # Added to a count before its logarithm is taken, so that a zero has one.
  half_count = 0.5,
  # On a log link the size is never zero, and small counts leave room for effects of this range.
  least_log_size = 1e-8, sparse_spread = 3,
  # Priors reach finer details once the noise is under this share of the response's size.
  fine_noise = 1 / 32,

  # The pilot estimate of the noise needs this many distinct values and errors, and gains little from more rows.
  pilot_sites = 10, pilot_errors = 4, pilot_rows = 5000,
  # It looks along the likeliest predictors, and also takes out a plane unless there are too many columns.
  pilot_predictors = 20, pilot_columns = 200,
  # Two orders of differences, whose sizes agree only if both are noise.
  pilot_orders = c(4, 6),
  # Below these, a scatter and a single error are only rounding.
  least_scatter = 1e-10, least_error = 1e-14
)

# The defaults for missing predictors.
hole_defaults <- list(
  # The copula and the pilot gain little from more rows, bins of a variable, levels of a factor, or regressors.
  rows = 2000, bins = 100, levels = 10, regressors = 40,
  # EM's steps, and what it adds to each variance so that equal columns can be inverted.
  steps = 10, ridge = 1e-4,
  # Scores are rounded to this many digits, and a regressor with a smaller share of its variance left is spent.
  digits = 8, least_share = 1e-8,
  # The pilot's rounds of weighting, the share of responses pulled in at each end, and the shares of noise it tries.
  pilot_rounds = 3, clipped = 0.01, noises = 2^seq(-14, 0, by = 0.25),
  # The pilot's errors also hold its own misfit, even of a plane. Were they all noise, a hole's interval would be short.
  noise_share = 0.85,
  # A hole in a predictor that does not matter may still say something: its effect has this share of the noise.
  least_effect = 0.1,
  # The size of the holes' effects: from missing at random, to missing in a far tail. In the log variance one
  # variable's own correction is smaller than that of the whole pilot.
  size = list(mean = c(0.1, 2), variance = c(0.3, 1.5), zero = c(0.3, 1.5)), own_spread = 0.3,
  # Enough imputations to reach the ends of a 95% band, and the most unseen levels that a warning lists.
  imputations = 100, named_levels = 5
)
