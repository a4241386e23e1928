# Excess zeros in counts. Their log odds are the last linear predictor, whose components have the role "zero".

has_zeros <- function(family) isTRUE(family$zeros)

# `zero` is the user's formula, if there is one. A row is then one count, so any weight is its frequency.
with_zeros <- function(family, zero) {
  if (is.null(zero) || isFALSE(zero)) {
    return(family)
  }
  if (!inherits(family, "lark_counts") || family$link != "log") {
    abort(
      "argument", "`zero` is for the poisson and negative_binomial families under the log link, and not for the ",
      family$name, " family with the ", family$link, " link."
    )
  }
  family[c("zeros", "frequencies")] <- TRUE
  family
}

# The number of that predictor, if there is one.
zero_predictor <- function(fit) if (has_zeros(fit$family)) 2 + has_variance_predictor(fit)

# The components are made before it is known whether the variance has a predictor.
with_zero_predictor <- function(fit) {
  is_zero <- vapply(fit$components, `[[`, "", "role") == "zero"
  fit$components[is_zero] <- lapply(fit$components[is_zero], `[[<-`, "predictor", zero_predictor(fit))
  fit
}

# Each training row's chance of being an excess zero.
zero_chances <- function(fit) if (has_zeros(fit$family)) unname(stats::predict(fit, type = "zero")) else 0

zero_cells <- function(fit, design, draws) {
  evaluate(fit, design, "mean", "draws", which = family_defaults$zero_aspect, draws = draws)
}

#' @export
derived_parameters.lark_counts <- function(family, fit) {
  if (has_zeros(family)) {
    rows <- sampled_rows(fit)
    list("excess zeros" = colSums(rows$weights * zero_cells(fit, rows, all_draws(fit))) / sum(rows$weights))
  }
}
