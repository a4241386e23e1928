# The interface through which marginaleffects takes a new class of model. It reads a model's
# variables through the insight package.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @exportS3Method marginaleffects::get_predict
get_predict.lark <- function(model, newdata = insight::get_data(model), type = "response", ...) {
  type <- check_choice(c(type, "response")[1], c("response", "link", "prediction"))
  newdata <- as.data.frame(newdata, optional = TRUE)
  draws <- switch(type,
    response = posterior_epred.lark(model, newdata),
    link = posterior_linpred.lark(model, newdata = newdata),
    prediction = posterior_predict.lark(model, newdata)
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
get_vcov.lark <- function(model, ...) NULL

#' @exportS3Method insight::find_formula
find_formula.lark <- function(x, ...) {
  structure(list(conditional = stats::formula(check_fit(x)$blueprint$terms)), class = c("insight_formula", "list"))
}

# The frame holds transformed terms, such as `log(x)`. For those, the data are looked up from the call.
#' @exportS3Method insight::get_data
get_data.lark <- function(x, ...) {
  frame <- stats::model.frame(x)
  if (all(x$blueprint$columns %in% names(frame))) {
    return(frame)
  }
  holders <- Filter(function(env) all(vapply(all.vars(x$call$data), exists, NA, env)), c(globalenv(), sys.frames()))
  tables <- lapply(holders, function(env) try(as.data.frame(eval(x$call$data, env)), silent = TRUE))
  data <- Find(function(data) is.data.frame(data) && all(x$blueprint$columns %in% names(data)), tables)
  if (is.null(data)) {
    abort("data", "The training data could not be found. Give them as `newdata`.")
  }
  data[intersect(rownames(frame), rownames(data)), , drop = FALSE]
}

# nolint end
