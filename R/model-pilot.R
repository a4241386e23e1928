# A pilot estimate of the noise, which tells the priors how fine a detail the data can show.

# The predictors as a matrix of numbers. Levels are numbered.
predictor_matrix <- function(frame) {
  as_column <- function(x) if (column_kind(x) == "text") as.numeric(factor(x)) else as.numeric(x)
  matrix(as.numeric(unlist(lapply(frame, as_column), use.names = FALSE)), nrow(frame))
}

# The least scatter that is left along any one predictor, with or without a plane taken out, as a power of two.
# It is infinite if no noise can be seen. `y` has about unit size.
pilot_noise <- function(y, x) {
  x <- x[, apply(x, 2, function(column) all(is.finite(column)) && !is_constant(column)), drop = FALSE]
  if (ncol(x) == 0 || length(y) < model_defaults$pilot_sites) {
    return(Inf)
  }
  rows <- order_rows(cbind(x, y))
  rows <- rows[even_rows(length(rows), model_defaults$pilot_rows)]
  rows <- rows[!duplicated(cbind(x, y)[rows, ])]
  x <- x[rows, , drop = FALSE]
  y <- y[rows]
  # Only a predictor that all but fixes the response can leave little scatter, so the likeliest few are enough.
  centred <- sweep(x, 2, colMeans(x))
  ranked <- order(-abs(crossprod(centred, y)) / sqrt(colSums(centred^2)))
  likeliest <- utils::head(ranked, model_defaults$pilot_predictors)
  rests <- list(y)
  if (ncol(x) <= min(model_defaults$pilot_columns, length(y) / 2)) {
    rests[[2]] <- stats::lm.fit(cbind(1, centred), y)$residuals
  }
  scatters <- unlist(lapply(rests, function(rest) apply(x[, likeliest, drop = FALSE], 2, scatter_along, y = rest)))
  2^round(log2(min(Inf, scatters[scatters > model_defaults$least_scatter])))
}

# Differences of a higher order leave noise as it is, while they shrink a smooth function.
scatter_along <- function(x, y) {
  sites <- sort(unique(x))
  if (length(sites) < model_defaults$pilot_sites) {
    return(typical_size(y - stats::ave(y, match(x, sites))))
  }
  y <- y[match(sites, x)]
  sizes <- vapply(model_defaults$pilot_orders, function(order) typical_size(divided_differences(sites, y, order)), 1)
  if (sizes[2] > sizes[1] / 2) sizes[2] else Inf
}

# Each is scaled to the standard deviation of one reading, and is zero for a polynomial of lower degree.
divided_differences <- function(x, y, order) {
  runs <- stats::embed((x - x[1]) / diff(range(x)), order + 1)
  weight <- function(j) 1 / Reduce(`*`, lapply(setdiff(0:order + 1, j), function(k) runs[, j] - runs[, k]))
  weights <- vapply(0:order + 1, weight, runs[, 1])
  rowSums(weights * stats::embed(y, order + 1)) / sqrt(rowSums(weights^2))
}

# A robust standard deviation. Exact fits, as in a run of zeros, say nothing about the noise elsewhere.
typical_size <- function(errors) {
  errors <- errors[which(abs(errors) > model_defaults$least_error)]
  if (length(errors) < model_defaults$pilot_errors) Inf else stats::mad(errors, 0)
}
