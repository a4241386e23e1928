# Turns the user's prior and kernels into the engine's model, on the standard scale.

new_model <- function(data, scales, prior, kernels) {
  axis <- new_axis(data$inputs[, 1], scales$inputs[[1]])
  field <- list(
    axis = c(list(name = "axis", input = 0), axis["knots"]),
    generators = lapply(kernels, generator_settings, axis = axis),
    prior = levy_settings(prior, unit = scales$response$scale, spread = diff(range(data$y - data$offset)))
  )
  # The floor on sigma keeps noise-free data from asking for endless atoms.
  family <- list(name = "gaussian", sigma = c(1e-3, 10), intercept_sd = 3)
  list(family = family, fields = list(field))
}

# Atoms are placed on a scale halfway between x and its ranks, so dense data get more of them.
# `spacing` is the typical gap between distinct values, averaged over runs to see past jitter.
new_axis <- function(x, scale) {
  x <- sort(unique(x))
  ranks <- seq(0, 1, length.out = length(x))
  runs <- min(16, length(x) - 1)
  spacing <- stats::median(diff(stats::approx(ranks, x, n = runs + 1)$y)) * runs / (length(x) - 1)
  knots <- stats::approx((x + ranks) / 2, x, n = 33)$y
  if (spacing < 1e-15 || anyDuplicated(knots)) {
    abort("data", ticked(scale$name), " has values so far from the rest that these blur together.")
  }
  list(knots = knots, spacing = spacing, unit = scale$scale)
}
