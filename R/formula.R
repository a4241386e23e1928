# What a formula may say.

read_terms <- function(formula, data) {
  terms <- as_data_error(stats::terms(formula, specials = c("s", "te", "ti"), data = data, simplify = TRUE))
  if (any(attr(terms, "order") > 1) || !is.null(unlist(attr(terms, "specials")))) {
    abort(
      "argument", "lark finds the shape and any interactions itself, so a formula has no `:`, `*` ",
      "or `s()`. Write `y ~ x`."
    )
  }
  if (attr(terms, "intercept") == 0) {
    abort("argument", "The model always has an intercept. Remove `0 +` or `- 1` from the formula.")
  }
  if (length(attr(terms, "term.labels")) == 0) {
    abort("argument", "The formula needs a predictor, as in `y ~ x`.")
  }
  terms
}

# The names of the frame's columns that are predictors.
predictor_names <- function(terms, frame) {
  names(frame)[which(rowSums(attr(terms, "factors")) > 0)]
}
