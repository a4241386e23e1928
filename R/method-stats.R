# The accessors of the stats package.

# The formula as it was given, with any dot written out.
#' @export
formula.lark <- function(x, ...) {
  terms <- check_fit(x)$blueprint$terms
  stats::as.formula(
    if (is.null(x$blueprint$formula)) str2lang(x$blueprint$label) else x$blueprint$formula, environment(terms)
  )
}

# A fit has let go of its formula's environment, so the caller's takes its place.
#' @export
update.lark <- function(object, ...) {
  call <- match.call()
  environment(object$blueprint$terms) <- parent.frame()
  call[[1]] <- quote(stats::update.default)
  call$object <- object
  eval(call, parent.frame())
}

#' @export
model.frame.lark <- function(formula, ...) structure(check_fit(formula)$frame, terms = formula$blueprint$terms)

#' @importFrom stats nobs
#' @export
nobs.lark <- function(object, ...) nrow(used_frame(object))

#' @importFrom stats sigma
#' @export
sigma.lark <- function(object, ...) {
  draws <- family_draws(check_fit(object))
  if (!"sigma" %in% colnames(draws)) {
    abort(
      "argument", "This fit has no single sigma. See `as.data.frame()` for its family's parameters, or with a ",
      "`variance` formula `predict(type = \"sigma\")`."
    )
  }
  mean(draws[, "sigma"])
}
