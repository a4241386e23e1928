# The defaults of summaries and diagnostics. Counts of rows and draws trade precision for time.
result_defaults <- list(
  # The typical sigma is a mean over up to this many rows.
  spread_rows = 500,
  # The posterior package splits each chain, and needs three draws in each half.
  diagnosed_draws = 6,
  # The warning of disagreeing chains needs this many draws in each, and looks at this many fitted values.
  warning_draws = 20, warning_rows = 16,
  # Past this R-hat the intervals may be off, and the warning suggests so many times the passes.
  warning_rhat = 1.3, advised_passes = 8,
  # The ends of the intervals in `print()` and `summary()`, and the rows at which the function is shown.
  interval = c(0.025, 0.975), summary_rows = 10,
  # The rows and draws from which importance is estimated.
  importance_rows = 300, importance_draws = 100,
  # A function with less variance than this is flat.
  least_variance = 1e-100,
  # The rows over which a term is centred.
  centring_rows = 2000,
  # Standard errors are found in blocks of this many values, to bound the memory.
  block_values = 1e7
)
