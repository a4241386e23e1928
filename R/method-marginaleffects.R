# The interface through which marginaleffects takes a new class of model. It reads a model's
# variables through the insight package.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @exportS3Method marginaleffects::get_predict
get_predict.lark <- function(model, newdata = insight::get_data(model), type = "response", ndraws = NULL,
                             exclude = NULL, times = NULL, ...) {
  model <- open_fit(model)
  type <- check_choice(c(type, "response")[1], c("response", "link", "prediction", "survival"))
  newdata <- as.data.frame(newdata, optional = TRUE)
  draws <- switch(type,
    response = posterior_epred.lark(model, newdata, ndraws, exclude),
    link = posterior_linpred.lark(model, newdata = newdata, ndraws = ndraws, exclude = exclude),
    survival = thinned(stacked(
      stats::predict(model, newdata, type, summary = FALSE, exclude = c(exclude, "serial"), times = times)
    ), ndraws),
    # A grid of typical values has no whole numbers of trials, so each row is one observation.
    prediction = posterior_predict.lark(model, newdata, ndraws, weights = 1, exclude = exclude)
  )
  groups <- if (is.matrix(draws)) "main_marginaleffect" else dimnames(draws)[[3]]
  draws <- t(matrix(draws, nrow(draws)))
  table <- data.frame(
    rowid = rep(if (is.null(newdata[["rowid"]])) seq_len(nrow(newdata)) else newdata[["rowid"]], length(groups)),
    group = rep(groups, each = nrow(newdata)), estimate = apply(draws, 1, stats::median)
  )
  structure(table, posterior_draws = draws)
}

#' @exportS3Method marginaleffects::get_coef
get_coef.lark <- function(model, ...) stats::coef(model)

# Uncertainty comes from the draws, and not from a covariance.
#' @exportS3Method marginaleffects::get_vcov
get_vcov.lark <- function(model, vcov = NULL, ...) {
  if (!is.null(vcov) && !is.logical(vcov)) {
    abort("argument", "Intervals come from the posterior draws, so `vcov` can only be TRUE or FALSE.")
  }
  NULL
}

#' @exportS3Method insight::find_formula
find_formula.lark <- function(x, ...) {
  x <- open_fit(x)
  terms <- x$blueprint$terms
  variables <- as.list(attr(terms, "variables"))[-1]
  # A grouping factor is no predictor whose levels are to be compared, unless it has curves or another term reads it.
  curves <- unlist(lapply(Filter(function(term) !is.null(term$curve), group_terms(x)), read_columns, fit = x))
  is_random <- names(x$frame)[seq_along(variables)] %in% setdiff(factor_columns(x), c(term_columns(x), curves))
  parts <- list(conditional = stats::formula(terms))
  if (any(is_random)) {
    parts$conditional[[3]] <- fold_calls("+", c(1, variables[!is_random][-1]))
    parts$random <- lapply(variables[is_random], function(factor) stats::as.formula(call("~", call("|", 1, factor))))
  }
  structure(parts, class = c("insight_formula", "list"))
}

#' @exportS3Method insight::get_data
get_data.lark <- function(x, ...) {
  x <- open_fit(x)
  data <- training_data(x)
  if (all(x$blueprint$columns %in% names(data))) completed(data, x$blueprint$columns) else recovered_data(x)
}

# nolint end

# marginaleffects finds a slope by moving a value a little. NA would not move, and so would count as a slope of zero. So
# numbers that are missing get their expected values. A column of two values is set and not moved, and may keep its NA.
completed <- function(data, columns) {
  columns <- Filter(function(name) NCOL(data[[name]]) == 1, columns)
  is_moved <- function(x) anyNA(x) && !is_categorical(x) && length(unique(x[!is.na(x)])) > 2
  moved <- names(Filter(is_moved, data[columns]))
  if (length(moved) == 0) {
    return(data)
  }
  plain <- plain_frame(data[columns], keeps_blanks = TRUE)
  copula <- new_copula(plain, columns)
  given <- condition_scores(copula, copula_scores(copula$margins, plain))
  for (j in which(names_of(copula$margins) %in% moved)) {
    name <- copula$margins[[j]]$name
    data[[name]] <- as_class_of(filled_numbers(j, copula$margins, plain, given), plain[[name]])
  }
  data
}
