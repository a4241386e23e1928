# Draws of predictions and of the log likelihood.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

# A list of matrices becomes an array, whose third dimension is the list's.
stacked <- function(draws) if (is.list(draws)) simplify2array(draws, except = NULL) else draws

thinned <- function(draws, ndraws) {
  if (is.null(ndraws)) {
    return(draws)
  }
  rows <- even_rows(nrow(draws), check_count(ndraws))
  if (is.matrix(draws)) draws[rows, , drop = FALSE] else draws[rows, , , drop = FALSE]
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_epred
posterior_epred.lark <- function(object, newdata = NULL, ndraws = NULL, ...) {
  check_dots(...)
  thinned(stacked(stats::predict(object, newdata, summary = FALSE)), ndraws)
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_linpred
posterior_linpred.lark <- function(object, transform = FALSE, newdata = NULL, ndraws = NULL, ...) {
  check_dots(...)
  type <- if (check_flag(transform)) "response" else "link"
  thinned(stacked(stats::predict(object, newdata, type = type, summary = FALSE)), ndraws)
}

#' @rdname toolchain
#' @exportS3Method rstantools::posterior_predict
posterior_predict.lark <- function(object, newdata = NULL, ndraws = NULL, ...) {
  check_dots(...)
  replicate <- function(newdata) {
    frame <- if (is.null(newdata)) object$frame else read_new(object$blueprint, newdata)
    design <- if (is.null(newdata)) training_design(object) else new_design(object, frame)
    check_draws_size(object, frame)
    values <- predict_design(object, design, "replicate", list(summary = "draws", which = as_seed(NULL)))
    `colnames<-`(t(values), rownames(frame)) + (object$family$name == "multiclass")
  }
  thinned(stacked(by_pollutant(check_fit(object), newdata, replicate)), ndraws)
}

#' @rdname toolchain
#' @exportS3Method rstantools::predictive_interval
predictive_interval.lark <- function(object, prob = 0.9, newdata = NULL, ...) {
  check_dots(...)
  ends <- function(band) `colnames<-`(band[, -1, drop = FALSE], paste0(50 + c(-50, 50) * prob, "%"))
  band <- stats::predict(object, newdata, interval = "prediction", level = check_between(prob, 0, 1))
  stacked(if (is.list(band)) lapply(band, ends) else ends(band))
}

#' @rdname toolchain
#' @exportS3Method rstantools::log_lik
log_lik.lark <- function(object, newdata = NULL, ...) {
  check_dots(...)
  frame_log_lik(check_fit(object), if (is.null(newdata)) object$frame else read_observed(object, newdata))
}

# New rows with their response. Several pollutants are stacked, as in training.
read_observed <- function(fit, newdata) {
  if (!lacks_pollutant(fit, newdata)) {
    return(read_new(fit$blueprint, newdata, with_response = TRUE))
  }
  names <- setdiff(fit$blueprint$columns, series_marks(fit)$name)
  read_new(fit$blueprint, stack_pollutants(stats::formula(fit), as.data.frame(newdata), names), with_response = TRUE)
}

frame_log_lik <- function(fit, frame) {
  check_draws_size(fit, frame)
  known <- stats::complete.cases(frame)
  response <- read_response(frame[known, , drop = FALSE], fit$family)
  design <- observed_design(fit, frame[known, , drop = FALSE])
  design$y[design$weights == 0] <- 1
  values <- predict_design(fit, design, "log_likelihood", list(summary = "draws"))
  # A density changes with the unit of its variable, and a probability does not.
  stretch <- fit$response$scale * response$unit * if (fit$family$name == "lognormal") response$y else 1
  if (has_scale(fit$family)) values <- values - (design$censoring == 0) * log(abs(stretch))
  values[design$weights == 0, ] <- 0
  `colnames<-`(t(values[match(seq_along(known), which(known)), , drop = FALSE]), rownames(frame))
}

#' @rdname toolchain
#' @exportS3Method rstantools::bayes_R2
bayes_R2.lark <- function(object, ...) {
  check_dots(...)
  check_draws_size(check_fit(object), object$frame)
  response <- read_response(object$frame, object$family)
  spread <- function(values) column_variances(values / response$unit, response$weights)
  parts <- lapply(mean_predictors(object), function(which) {
    fit <- predict_design(object, training_design(object), "mean", list(summary = "draws", which = which))
    y <- if (object$family$name == "multiclass") response$y + 1 == which else response$y
    cbind(spread(fit), spread(y - fit))
  })
  total <- Reduce(`+`, parts)
  total[, 1] / rowSums(total)
}

# Each column's weighted variance.
column_variances <- function(values, weights) {
  weights <- weights / sum(weights)
  colSums(weights * sweep(values, 2, colSums(weights * values))^2)
}

# nolint end
