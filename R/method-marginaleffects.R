# The interface through which marginaleffects takes a new class of model. It reads a model's
# variables through the insight package.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @exportS3Method marginaleffects::get_predict
get_predict.lark <- function(model, newdata = insight::get_data(model), type = "response", ndraws = NULL, ...) {
  type <- check_choice(c(type, "response")[1], c("response", "link", "prediction"))
  newdata <- as.data.frame(newdata, optional = TRUE)
  draws <- switch(type,
    response = posterior_epred.lark(model, newdata, ndraws),
    link = posterior_linpred.lark(model, newdata = newdata, ndraws = ndraws),
    # A grid of typical values has no whole numbers of trials, so each row is one observation.
    prediction = posterior_predict.lark(model, newdata, ndraws, weights = 1)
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
  structure(list(conditional = stats::formula(check_fit(x)$blueprint$terms)), class = c("insight_formula", "list"))
}

#' @exportS3Method insight::get_data
get_data.lark <- function(x, ...) {
  data <- training_data(x)
  if (all(x$blueprint$columns %in% names(data))) data else recovered_data(x)
}

# A fit of format 3 or older holds `log(x)` and not `x`. A table of the name in its call is taken only if it gives
# the fit's own frame again.
recovered_data <- function(fit) {
  recover <- function(env) {
    data <- as.data.frame(eval(fit$call$data, env))[rownames(fit$frame), , drop = FALSE]
    frame <- read_new(fit$blueprint, data, with_response = TRUE)
    if (isTRUE(all.equal(frame, fit$frame[names(frame)], check.attributes = FALSE))) data
  }
  for (env in c(globalenv(), sys.frames())) {
    data <- tryCatch(recover(env), error = function(error) NULL)
    if (!is.null(data)) {
      return(data)
    }
  }
  abort("data", "This fit does not hold the columns behind its terms. Refit it, or give the data as `newdata`.")
}

# nolint end
