# Draws of predictions and of the log likelihood.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

# A list of matrices becomes an array, whose third dimension is the list's.
stacked <- function(draws) if (is.list(draws)) simplify2array(draws, except = NULL) else draws

thinned <- function(draws, ndraws) {
  if (is.null(ndraws)) {
    return(draws)
  }
  rows <- even_rows(nrow(draws), check_count(ndraws, most = nrow(draws)))
  if (is.matrix(draws)) draws[rows, , drop = FALSE] else draws[rows, , , drop = FALSE]
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_epred
posterior_epred.lark <- function(object, newdata = NULL, ndraws = NULL, exclude = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  draws <- stats::predict(without_gaps(object), newdata, summary = FALSE, exclude = c(exclude, "serial"))
  thinned(stacked(draws), ndraws)
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_linpred
posterior_linpred.lark <- function(object, transform = FALSE, newdata = NULL, ndraws = NULL, exclude = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  type <- if (check_flag(transform)) "response" else "link"
  draws <- stats::predict(without_gaps(object), newdata, type = type, summary = FALSE, exclude = c(exclude, "serial"))
  thinned(stacked(draws), ndraws)
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_predict
posterior_predict.lark <- function(object, newdata = NULL, ndraws = NULL, weights = NULL, exclude = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  excluded <- read_exclude(object, exclude, newdata)
  newdata <- with_excluded_columns(object, newdata, excluded)
  replicate <- function(newdata) {
    frame <- if (is.null(newdata)) object$frame else read_new(object$blueprint, newdata)
    given <- if (!is.null(newdata) && !excluded$serial) conditioning(object)
    replicates(object, frame, replicate_weights(object, newdata, weights), given, excluded$places)
  }
  thinned(stacked(by_pollutant(object, newdata, replicate)), ndraws)
}

# Draws of a new observation at each row of a frame, in the form of `observed_readings()`. Serial noise goes on
# from the rows that are `given`, and without any is drawn afresh. So are the effects of the factors at `places`.
replicates <- function(fit, frame, weights, given, places = NULL, draws = all_draws(fit)) {
  check_draws_size(fit, frame, draws = length(draws$numbers))
  design <- new_design(fit, frame, weights)
  options <- list(summary = "draws", which = as_seed(NULL), given = given, draws = draws)
  values <- predict_without(fit, design, "replicate", options, places)
  if (has_trials(fit)) values <- as_successes(values, weights)
  as_readings(fit$family, `colnames<-`(t(values), rownames(frame)))
}

# Counts, from shares that have a row for each number of trials.
as_successes <- function(shares, trials) replace(round(shares * trials), trials == 0, 0)

# The response as numbers: classes count from one if there are over two, and successes are counts.
observed_readings <- function(fit, frame) {
  y <- read_response(frame, fit$family)$y
  if (has_trials(fit)) unname(frame[[1]][, 1]) else as_readings(fit$family, y)
}

# The weights at which the rows of a frame are replicated. A count of successes is out of its own trials.
observation_weights <- function(fit, frame) if (has_trials(fit)) unname(rowSums(frame[[1]])) else frame_weights(frame)

# The same for the rows that a user asks for, unless `weights` are given.
replicate_weights <- function(fit, newdata, weights) {
  rows <- if (is.null(newdata)) fit$frame else as.data.frame(newdata, optional = TRUE)
  if (!is.null(weights)) {
    return(check_new_weights(weights, rownames(rows)))
  }
  if (is.null(newdata) || !has_trials(fit)) {
    return(if (is.null(newdata)) observation_weights(fit, rows) else predictive_weights(fit, rows))
  }
  trials <- carried_trials(fit, rows)
  names <- all.vars(fit$blueprint$terms[[2]])
  if (is.null(trials) && any(setdiff(names, fit$blueprint$columns) %in% names(rows))) {
    abort("data", "`newdata` needs all of ", ticked(names), " to tell the trials. Or give those as `weights`.")
  }
  check_new_weights(if (is.null(trials)) 1 else trials, rownames(rows))
}

interval_names <- function(level, suffix = "%") paste0(signif(50 + c(-50, 50) * level, 10), suffix)

# The central interval of each column of draws.
central_intervals <- function(draws, level, suffix = "%") {
  `colnames<-`(band_of(draws, level)[, -1, drop = FALSE], interval_names(level, suffix))
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_interval
posterior_interval.lark <- function(object, prob = 0.9, variable = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  central_intervals(as.matrix(object, variable), check_between(prob, 0, 1))
}

#' @rdname toolchain
#' @exportS3Method rstantools::predictive_interval
predictive_interval.lark <- function(object, prob = 0.9, newdata = NULL, weights = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  check_between(prob, 0, 1)
  weights <- replicate_weights(object, newdata, weights)
  ends <- function(band) {
    if (has_trials(object)) band <- as_successes(band, weights)
    `colnames<-`(band[, -1, drop = FALSE], interval_names(prob))
  }
  band <- stats::predict(
    without_gaps(object), newdata,
    interval = "prediction", level = prob, weights = weights, exclude = if (is.null(newdata)) "serial"
  )
  stacked(if (is.list(band)) lapply(band, ends) else ends(band))
}

#' @rdname toolchain
#' @exportS3Method rstantools::predictive_error
predictive_error.lark <- function(object, newdata = NULL, ndraws = NULL, weights = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  if (has_several_means(object$family)) {
    abort("argument", "More than two classes have no numeric errors. See `residuals()`.")
  }
  if (has_trials(object) && !is.null(weights)) {
    abort("argument", "Observed successes have their own numbers of trials, so they take no `weights`.")
  }
  frame <- read_observed(object, newdata, weights)
  known <- stats::complete.cases(frame[1])
  y <- replace(rep(NA, nrow(frame)), known, observed_readings(object, frame[known, , drop = FALSE]))
  values <- replicates(object, frame, observation_weights(object, frame), if (!is.null(newdata)) conditioning(object))
  thinned(-sweep(values, 2, y), ndraws)
}

#' @rdname toolchain
#' @exportS3Method rstantools::log_lik
log_lik.lark <- function(object, newdata = NULL, ndraws = NULL, weights = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  thinned(frame_log_lik(object, read_observed(object, newdata, weights)), ndraws)
}

frame_log_lik <- function(fit, frame) {
  check_draws_size(fit, frame)
  known <- stats::complete.cases(frame[!names(frame) %in% open_columns_of(fit)])
  values <- log_lik_reader(fit, frame[known, , drop = FALSE])(seq_len(sum(known)))
  `colnames<-`(values[, match(seq_along(known), which(known)), drop = FALSE], rownames(frame))
}

# A function that gives the log likelihood of a run of a frame's complete rows, with a column for each.
log_lik_reader <- function(fit, frame) {
  response <- read_response(frame, fit$family)
  design <- observed_design(fit, frame)
  design$y[design$weights == 0] <- 1
  given <- conditioning(fit, frame, design)
  # A density changes with the unit of its variable, and a probability does not.
  stretch <- fit$response$scale * response$unit * response_stretch(fit$family, response$y)
  shifts <- if (fit$family$has_scale) (design$censoring == 0) * log(abs(stretch)) else numeric(nrow(frame))
  function(rows) {
    options <- list(summary = "draws", given = given)
    if (!is.null(given$left_out)) options$given$left_out <- rows[1] - 1
    values <- predict_design(fit, design_rows(design, rows), "log_likelihood", options) - shifts[rows]
    values[design$weights[rows] == 0, ] <- 0
    t(values)
  }
}

#' @rdname toolchain
#' @exportS3Method rstantools::bayes_R2
bayes_R2.lark <- function(object, ...) {
  check_dots(...)
  object <- open_fit(object)
  if (has_times(object$family)) {
    check_draws_size(object, object$frame)
    return(times_r_squared(object))
  }
  r_squared(object, row_blocks(object, nrow(object$frame)))
}

r_squared <- function(object, blocks) {
  response <- read_response(object$frame, object$family)
  design <- training_design(object)
  weights <- response$weights / sum(response$weights)
  units <- rep_len(response$unit, length(weights))
  variances <- lapply(mean_numbers(object$family), function(which) {
    y <- mean_target(object$family, response$y, which) / units
    centre <- sum(weights * y)
    # The first two moments of the fit about that centre, and of the errors.
    moments <- Reduce(`+`, lapply(blocks, function(rows) {
      options <- list(summary = "draws", which = which)
      fit <- predict_design(object, design_rows(design, rows), "mean", options) / units[rows]
      of <- function(values) cbind(colSums(weights[rows] * values), colSums(weights[rows] * values^2))
      cbind(of(fit - centre), of(y[rows] - fit))
    }))
    pmax(moments[, c(2, 4), drop = FALSE] - moments[, c(1, 3), drop = FALSE]^2, 0)
  })
  total <- Reduce(`+`, variances)
  total[, 1] / rowSums(total)
}

# nolint end
