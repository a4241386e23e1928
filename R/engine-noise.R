# A spectrum's noise, as warm-up learns it from the residuals: how strongly neighbouring errors are
# correlated, and how the dispersion departs from a constant along the axis.

# Both are profiles, with a value at each of the `knots`.
new_noise <- function(correlation, first_guess) {
  powers <- rep(power_of(c(correlation, first_guess)[1]), 2)
  list(is_fixed = !is.null(correlation), knots = 0:1, weights = c(1, 1), powers = powers)
}

# What a reading tells about a smooth mean, as a share of what an independent one would. The map is
# its own inverse.
power_of <- function(correlation) (1 - correlation) / (1 + correlation)

noise_profile <- function(noise, name, inputs) {
  if (is.null(noise)) rep(1, nrow(inputs)) else stats::approx(noise$knots, noise[[name]], inputs[, 1], rule = 2)$y
}

describe_noise <- function(noise) {
  ends <- unique(round(range(power_of(noise$powers)), 2))
  paste("correlation", paste(ends, collapse = " to "), "between neighbours")
}

learn_noise <- function(fit, data, cores) {
  data <- design_rows(data, data$censoring == 0)
  last <- bind_draws(lapply(fit$chains, function(chain) chain$last$draw))
  fitted <- evaluate(fit, data, "link", "mean", draws = last, cores = cores)[, 1]
  residuals <- split((data$y - fitted) / sqrt(fitted), runs_of(length(fitted), 800, 50))
  variances <- vapply(residuals, function(x) mean(winsorise(x)^2), 1)
  correlations <- lapply(residuals, neighbour_correlations)
  if (length(fitted) < 20 || !all(variances > 0)) {
    return(fit)
  }
  typical <- bound_correlation(stats::median(unlist(correlations)))
  points <- length(fitted) / length(residuals)
  plain <- vapply(residuals, function(x) stats::cor(winsorise(x)[-1], winsorise(x)[-length(x)]), 1)
  # The fit takes up some correlated noise, which lowers only the plain estimate; and that alone sees slow noise.
  # In a short spectrum it would mostly see a peak that is still to be found.
  local <- shrink(vapply(correlations, stats::median, 1), 2.5 / points)
  if (length(plain) >= 4) local <- pmax(local, shrink(plain, 1 / points))
  local <- pmax(local, stats::median(local))
  fit$noise$knots <- as.vector(tapply(data$inputs[, 1], runs_of(length(fitted), 800, 50), mean))
  error <- 2 / points * (1 + typical^2) / (1 - typical^2)
  fit$noise$weights <- exp(mean(log(variances)) - shrink(log(variances), error))
  powers <- if (fit$noise$is_fixed) fit$noise$powers[1] else power_of(bound_correlation(local))
  fit$noise$powers <- rep_len(powers, length(local))
  # A profile needs two knots.
  if (length(local) == 1) fit$noise[-1] <- Map(c, fit$noise[-1], list(2, fit$noise$weights, fit$noise$powers))
  fit
}

# The run of each of `n` points, for at most `most` runs of at least `size`.
runs_of <- function(n, size, most = Inf) ceiling(seq_len(n) * max(1, min(most, n %/% size)) / n)

# An estimate for each run of 100 points. For an AR(1) process, squared differences at lag two are 1 + r
# times those at lag one. Unlike a plain correlation, that ratio hardly sees what is smooth.
neighbour_correlations <- function(x) {
  run <- runs_of(length(x), 100)
  squares <- function(lag) rowsum(winsorise(diff(x, lag))^2, run[-seq_len(lag)])
  ratios <- if (length(x) > 2) as.vector(squares(2) / squares(1)) else 1
  replace(ratios, !is.finite(ratios), 1) - 1
}

# Residuals more correlated than this hold faint peaks, which a still lower power would never let in.
bound_correlation <- function(correlation) pmin(0.89, pmax(0, correlation))

winsorise <- function(x) {
  bound <- 5 * stats::quantile(abs(x), 0.7, names = FALSE)
  pmin(bound, pmax(-bound, x))
}

# Smooths noisy estimates, and draws them toward their mean by the share of their spread that a
# sampling variance of `error` explains.
shrink <- function(x, error) {
  kept <- if (length(x) < 4) 0 else max(0, 1 - 1.5 * error / stats::var(x))
  unname(mean(x) + kept * (c(stats::runmed(x, if (kept > 0) 3 else 1)) - mean(x)))
}
