# What a fit has learned of its noise.

# The serial noise's size in each draw, which is zero where it is absent.
serial_sizes <- function(fit) if (is.null(fit$serial)) 0 else serial_stored(fit, "size")

# One of its parameters in each draw. Among classes it is that of the class whose noise is largest.
serial_stored <- function(fit, name) {
  numbers <- if (length(mean_predictors(fit)) > 1) mean_predictors(fit) else ""
  columns <- function(name) bind_columns(fit, lapply(paste0("serial.", name, numbers), stored, fit = fit))
  largest <- max.col(columns("size"), "first")
  columns(name)[cbind(seq_along(largest), largest)]
}

# The training rows, if a prediction has serial noise to condition on. Rows that are themselves the training rows
# can each be left out of their own prediction.
conditioning <- function(fit, frame = NULL, design = NULL) {
  if (all(serial_sizes(fit) == 0) || fit$run$prior_only) {
    return(NULL)
  }
  rows <- training_rows(fit)
  leaves_out <- NROW(frame) >= length(rows$y) && identical(training_rows(`[[<-`(fit, "frame", frame)), rows)
  c(if (leaves_out) design else rows, list(left_out = if (leaves_out) 0))
}

# For each draw, the root mean square over the rows of the whole noise's scale, at unit weight.
typical_sigma <- function(fit) {
  scale <- fit$response
  if (fit$family$is_located && !has_variance_predictor(fit)) {
    return(stored(fit, "sigma") * sqrt(scale$weight * (1 + serial_sizes(fit)^2)) * scale$scale)
  }
  sqrt(scale$weight * colMeans(spread_draws(fit)^2))
}

# The whole noise's scale at an even sample of the training rows, were they complete, with a column for each draw.
spread_draws <- function(fit) {
  if (!is.null(fit$kept_spread)) {
    return(fit$kept_spread)
  }
  evaluate(fit, as_complete(sampled_rows(fit), fit), "mean", "draws", which = 2)
}

# A report needs those draws for several of its lines, so its own copy of the fit keeps them.
with_spread_draws <- function(fit) `[[<-`(fit, "kept_spread", if (has_variance_predictor(fit)) spread_draws(fit))

sampled_rows <- function(fit) {
  rows <- training_rows(fit)
  design_rows(rows, even_rows(length(rows$y), result_defaults$spread_rows))
}

# The serial noise's standard deviation, and the distance at which its correlation is 1/e. Both are zero where it is
# absent.
serial_draws <- function(fit, sigma) {
  if (is.null(fit$serial)) {
    return(list())
  }
  size <- serial_sizes(fit)
  list(
    serial = if (fit$family$is_located) sigma * size / sqrt(1 + size^2) else size,
    "serial range" = (size > 0) * serial_stored(fit, "range") * fit$inputs[[fit$serial$inputs[1]]]$scale
  )
}
