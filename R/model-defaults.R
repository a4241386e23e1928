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
