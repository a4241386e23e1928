# The defaults of summaries and diagnostics. Counts of rows and draws trade precision for time.
result_defaults <- list(
  # The typical sigma is a mean over up to this many rows.
  spread_rows = 500,
  # A finding is reported if it is likelier than not.
  found = 0.5,
  # A trend's line goes through these even points, and must hold this share of its field's variance.
  trend_points = 200, trend_share = 0.5,
  # A spread varies if it does so by this factor. A predictor is named for this share of the largest one's effect.
  spread_factor = 1.25, spread_share = 0.25,
  # It is looked at in these points, and grows or shrinks if its ends differ by this share of its range.
  spread_points = 21, steady_share = 0.75,
  # The posterior package splits each chain, and needs three draws in each half.
  diagnosed_draws = 6,
  # The Monte Carlo error needs this many draws in each. It is found at this many rows, from at least this many batches.
  checked_draws = 20, checked_rows = 32, batches = 4,
  # Past this error a 90% interval covers under 87%, and the warning suggests so many times the chains.
  tolerated_error = 1 / 3, advised_chains = 4,
  # A parameter's chains may have this R-hat, or else their means must scatter by under this share of it.
  tolerated_rhat = 1.3, tolerated_scatter = 0.1,
  # A group term with under this share of the response's size is negligible to that warning.
  negligible_group = 0.05,
  # The ends of the intervals in `print()` and `summary()`, and the rows at which the function is shown.
  interval = c(0.025, 0.975), summary_rows = 10,
  # Total effects are found from these draws, and from this many rows times predictors, within a range of rows.
  effect_draws = 200, effect_values = 30000, effect_rows = c(300, 3000),
  # A partial effect's even points: in a table, along an axis, and where nothing is averaged. There some of the data's
  # own points are added, and more draws are used.
  effect_points = 60, axis_points = 200, curve_points = 600, data_points = 1500, curve_draws = 1000,
  # The rows over which it is averaged, the draws that rank the rows for that, and the quantiles of a numeric `by`.
  averaged_rows = 60, ranking_draws = 20, by_quantiles = c(0.1, 0.5, 0.9),
  # An effect beyond the link's typical size is never negligible if it has this share of the function's variance.
  large_share = 0.2,
  # The step of a numerical derivative along the link, which is less than any noise.
  score_step = 1e-8,
  # A function with less variance than this is flat.
  least_variance = 1e-100,
  # Quantile residuals are a mean over these draws, in blocks of these rows. Past this score the upper tail is used.
  score_draws = 100, score_rows = 20000, far_score = 5,
  # Their seed is one that no user would pick, or made-up predictors could be the very numbers that randomise them.
  score_seed = 1869273491,
  # The normal deviates at which they average over serial noise.
  serial_nodes = seq(-5, 5, by = 0.5),
  # The rows over which a term is centred.
  centring_rows = 2000,
  # Whatever needs every draw at every row works in blocks of this many values, to bound the memory.
  block_values = 5e6
)

# How `lark_features()` reads a curve.
feature_defaults <- list(
  # The most draws, the fewest and the most points, and the rows over which a partial effect is averaged.
  draws = 400, points = c(100, 4000), rows = 20,
  # A change under this share of the curve's size is rounding error.
  rounding = 1e-8,
  # A jump takes at most this share of the points, or these steps if that is more. The stretches beside it differ from
  # their trend by less than this share of it. With fewer of them on each side, a fast wave could pass for jumps.
  jump_share = 0.02, jump_steps = 4, blur = 0.25, flanks = 3,
  # A window as long as the whole axis must gain the last of these shares of the draws. The others lead up to it.
  window_costs = c(32, 8, 2, 0.5, 0.5)
)
