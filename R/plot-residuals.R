# Checks of a fit by its quantile residuals, which are standard normal in every family if the model is right.
#
# The scores have a column for each draw. Their means lean toward zero where the fit is flexible, as all residuals do.
# So smooths, quantiles and correlations are found from single draws, as for the replicates, and only then averaged.

plot_residuals <- function(fit, variables, level, ...) {
  runs <- residual_runs(fit)
  is_table <- anyDuplicated(runs$rows) > 0
  scores <- observed_scores(fit, runs$rows)
  replicates <- replicated_scores(fit, runs$rows)
  frame <- fit$frame[runs$rows, , drop = FALSE]
  columns <- checked_columns(fit, variables)
  local_panels(3 - is_table + length(columns))
  fitted <- fitted_axis(fit, frame)
  draw_residuals(fitted$values, scores, fitted$label, level, ...)
  draw_quantiles(scores, replicates, level, ...)
  # The observations in a table of frequencies have no order.
  if (!is_table) draw_autocorrelation(scores, replicates, runs, level, ...)
  for (name in columns) draw_residuals(frame[[name]], scores, name, level, ...)
}

# A few predictors are all shown, in the formula's order. Of many, the most important are.
checked_columns <- function(fit, variables) {
  columns <- plain_columns(fit)
  if (is.null(variables) && length(columns) <= plot_defaults$effects) {
    return(columns)
  }
  chosen_variables(fit, variables, plot_defaults$effects, among = columns)
}

# The training row of each observation. A row stands for as many as its frequency, or for its share of a sample of them.
observation_rows <- function(fit) {
  weights <- read_response(fit$frame, fit$family)$weights
  if (!has_frequencies(fit$family) || length(unique(weights[weights > 0])) == 1) {
    return(which(weights > 0))
  }
  count <- min(plot_defaults$residuals, max(sum(weights > 0), round(sum(weights))))
  weighted_rows(weights, count)
}

# The `rows` to show, in the order in which their noise may be correlated, and a `label` for that order. Only rows of
# the same `run` are neighbours: those of one subject, site or pollutant. Of many rows, even stretches are kept.
residual_runs <- function(fit) {
  rows <- observation_rows(fit)
  axis <- if (is.null(fit$serial)) time_input(fit)$name else fit$inputs[[fit$serial$inputs[1]]]$name
  apart <- c(names_of(fit$inputs[fit$serial$inputs[-1]]), series_marks(fit)$name)
  if (!is.null(axis)) apart <- c(apart, labels_of(plane_of(fit)))
  keys <- lapply(unname(fit$frame[rows, c(apart, axis), drop = FALSE]), xtfrm)
  sorted <- do.call(order, c(keys, list(rows)))
  stretch <- ceiling(seq_along(rows) / plot_defaults$residual_stretch)
  kept <- which(stretch %in% even_rows(max(stretch), plot_defaults$residuals / plot_defaults$residual_stretch))
  changes <- lapply(keys[seq_along(apart)], function(key) !diff(key[sorted[kept]]) %in% 0)
  list(
    rows = rows[sorted[kept]], run = cumsum(c(TRUE, Reduce(`|`, changes, diff(kept) > 1))),
    label = if (is.null(axis)) "lag in rows" else paste("lag in order of", axis)
  )
}

# The fitted values in the draws that were scored. Several classes have the mean of their numbers, since the residuals
# take them in that order.
fitted_axis <- function(fit, frame) {
  design <- observed_design(fit, frame)
  options <- list(summary = "draws", draws = some_draws(fit, result_defaults$score_draws))
  mean_of <- function(which) predict_design(fit, design, "mean", c(options, which = which))
  classes <- seq_along(mean_labels(fit$family))
  if (length(classes) == 0) {
    label <- c("fitted", describe_mean(fit$family, fit$frame)$label, if (!is.null(fit$family$groups)) "over its mean")
    return(list(values = mean_of(1) / design_units(fit, design), label = paste(label, collapse = " ")))
  }
  list(values = Reduce(`+`, Map(`*`, lapply(classes, mean_of), classes)), label = "fitted number of the class")
}

# Dotted lines hold the share `level` of the residuals of a right model. `x` is a predictor, or has a column for each
# draw.
draw_residuals <- function(x, scores, name, level, ...) {
  reach <- stats::qnorm(0.5 + level / 2)
  known <- stats::complete.cases(x)
  places <- if (is.matrix(x)) rowMeans(x)[known] else x[known]
  means <- rowMeans(scores)[known]
  labels <- list(xlab = name, ylab = "quantile residual", ylim = range(means, -1.2 * reach, 1.2 * reach))
  if (is_categorical(places) || length(unique(places)) <= plot_defaults$box_values) {
    draw_residual_boxes(places, means, labels, ...)
  } else {
    canvas(range(places), labels$ylim, labels, ...)
    draw_points(places, means)
    few <- even_rows(ncol(scores), plot_defaults$smoothed_draws)
    draw_smooths(array(as.numeric(x), dim(scores))[known, few], scores[known, few], sum(known), reach)
  }
  graphics::abline(h = c(0, -reach, reach), col = ink$data, lty = 3)
}

# A line follows the mean of the scores of `count` rows in some draws, and two more lie `reach` standard deviations from
# it. They are smooth in the ranks, so that each of their points rests on as many rows.
draw_smooths <- function(x, scores, count, reach) {
  scores <- scores[order(x)]
  x <- sort(x)
  smooth <- function(values) stats::lowess(rank(x), values, f = min(1, (30 / count)^0.3), iter = 0)$y
  centre <- smooth(scores)
  # The mean size of a normal is sqrt(2 / pi) of its standard deviation.
  spread <- sqrt(pi / 2) * pmax(0, smooth(abs(scores - centre)))
  # At either end the lines would rest on a few rows.
  shown <- ceiling(length(x) * seq(0.02, 0.98, length.out = result_defaults$axis_points))
  lines <- centre[shown] + outer(spread[shown], c(0, -reach, reach))
  graphics::matlines(x[shown], lines, col = ink$accent, lty = 1, lwd = c(2, 1, 1))
}

draw_residual_boxes <- function(x, scores, labels, ...) {
  levels <- if (is_categorical(x)) text_levels(x) else sort(unique(x))
  levels <- levels[even_rows(length(levels), plot_defaults$levels)]
  canvas(c(0.5, length(levels) + 0.5), labels$ylim, c(labels, xaxt = "n"), ...)
  graphics::axis(1, seq_along(levels), trimws(format_place(levels)), gap.axis = 0.25)
  graphics::boxplot(
    split(scores, match(x, levels)),
    add = TRUE, axes = FALSE, col = ink$faint, border = ink$data, medcol = ink$accent, boxwex = 0.6, pch = 16, cex = 0.6
  )
}

# The band of a statistic that has a row for each point and a column for each replicate. A normal law makes it smoother
# than the replicates' own quantiles.
null_band <- function(values, level) {
  centre <- rowMeans(values)
  centre + outer(sqrt(rowSums((values - centre)^2) / (ncol(values) - 1)), stats::qnorm(0.5 + c(0, -0.5, 0.5) * level))
}

draw_quantiles <- function(scores, replicates, level, ...) {
  scores <- rowMeans(apply(scores, 2, sort))
  normal <- stats::qnorm(stats::ppoints(length(scores)))
  band <- null_band(apply(replicates, 2, sort), level)
  canvas(range(normal), range(scores, band), list(xlab = "normal quantile", ylab = "quantile residual"), ...)
  draw_ribbon(normal, band, ink$band)
  graphics::abline(0, 1, col = ink$data, lty = 3)
  draw_points(normal, scores)
}

# Residuals keep any serial noise. The replicates have it too, so their band is what the model expects.
draw_autocorrelation <- function(scores, replicates, runs, level, ...) {
  lags <- seq_len(max(1, min(plot_defaults$lags, max(table(runs$run)) %/% 2)))
  observed <- rowMeans(autocorrelations(scores, runs$run, lags))
  band <- null_band(autocorrelations(replicates, runs$run, lags), level)
  labels <- list(xlab = runs$label, ylab = "autocorrelation")
  canvas(range(lags) + c(-0.5, 0.5), range(0, observed, band, finite = TRUE), labels, ...)
  graphics::rect(lags - 0.5, band[, 2], lags + 0.5, band[, 3], col = ink$band, border = ink$band)
  graphics::abline(h = 0, col = ink$data, lty = 3)
  graphics::segments(lags, 0, lags, observed, col = ink$data)
  graphics::points(lags, observed, pch = 16, cex = 0.8, col = ink$data)
}

# For each of the `lags`, a row of each column's correlation between rows of the same run.
autocorrelations <- function(scores, run, lags) {
  scores <- scale(scores)
  at_lag <- function(lag) {
    first <- which(run[-seq_len(lag)] == run[seq_len(length(run) - lag)])
    colMeans(scores[first, , drop = FALSE] * scores[first + lag, , drop = FALSE])
  }
  do.call(rbind, lapply(lags, at_lag))
}
