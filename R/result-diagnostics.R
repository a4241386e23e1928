# Whether the chains agree, by the posterior package's R-hat and effective sizes.

# Applies a diagnostic of the posterior package to each column of draws.
by_chain <- function(draws, fit, diagnostic) {
  diagnose <- function(values) diagnostic(matrix(values, ncol = length(fit$chains)))
  if (draws_per_chain(fit) < result_defaults$diagnosed_draws || ncol(draws) == 0) {
    return(rep(NA_real_, ncol(draws)))
  }
  suppressWarnings(apply(draws, 2, diagnose))
}

summarise_columns <- function(draws, fit) {
  ends <- apply(draws, 2, stats::quantile, result_defaults$interval)
  data.frame(
    mean = colMeans(draws), sd = apply(draws, 2, stats::sd), lwr = ends[1, ], upr = ends[2, ],
    rhat = by_chain(draws, fit, rhat), ess_bulk = by_chain(draws, fit, ess_bulk),
    ess_tail = by_chain(draws, fit, ess_tail)
  )
}

# The largest R-hat among the family's parameters and the group terms' sizes, or the median one of some fitted values
# of a typical group.
typical_rhat <- function(fit, data, cores) {
  rows <- spaced_rows(data, result_defaults$warning_rows)
  curve <- evaluate(fit, without_groups(fit, design_rows(data, rows)), "mean", "draws", cores = cores)
  # Chains need not agree on how many zeros a tiny probability has.
  if (!is.null(fit$family$classes)) curve <- round(curve, 2)
  typical <- stats::quantile(by_chain(t(curve), fit, rhat), 0.5, na.rm = TRUE)
  max(1, typical, by_chain(cbind(family_draws(fit), group_sizes(fit)), fit, rhat), na.rm = TRUE)
}

warn_if_chains_disagree <- function(fit, data, cores) {
  if (fit$run$prior_only || draws_per_chain(fit) < result_defaults$warning_draws) {
    return(invisible())
  }
  worst <- typical_rhat(fit, data, cores)
  if (worst > result_defaults$warning_rhat) {
    warn(
      "convergence", "The chains disagree (R-hat ", format(worst, digits = 3), "), so the intervals may ",
      "be off. Run them longer with `lark_extend()`, or refit with `control = lark_control(passes = ",
      result_defaults$advised_passes * fit$run$passes, ")`."
    )
  }
}

# The mean and the central interval of each column of draws.
band_of <- function(draws, level) {
  cbind(colMeans(draws), t(apply(draws, 2, stats::quantile, 0.5 + c(-0.5, 0.5) * level)))
}
