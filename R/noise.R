# A spectrum's noise, as warm-up learns it from the residuals: how strongly neighbouring errors are
# correlated, and how the dispersion departs from a constant along the axis.

new_noise <- function(correlation) {
  if (!is.null(correlation)) check_between(correlation, -1e-9, 1)
  # Until it is learned, a high correlation keeps noise from being taken for peaks.
  list(correlation = c(correlation, 0.7)[1], is_fixed = !is.null(correlation), knots = 0:1, weights = c(1, 1))
}

# What each reading tells about a smooth mean, as a share of what an independent one would.
noise_power <- function(noise) (1 - noise$correlation) / (1 + noise$correlation)

noise_weights <- function(noise, inputs) {
  if (is.null(noise)) 1 else stats::approx(noise$knots, noise$weights, inputs[, 1], rule = 2)$y
}

learn_noise <- function(fit, data, cores) {
  data <- design_rows(data, data$censoring == 0)
  last <- bind_draws(lapply(fit$chains, function(chain) chain$last$draw))
  mean <- evaluate(fit, data, "link", "mean", draws = last, cores = cores)[, 1]
  count <- min(60, length(mean) %/% 400)
  run <- ceiling(seq_along(mean) * max(1, count) / length(mean))
  residuals <- stats::ave((data$y - mean) / sqrt(mean), run, FUN = winsorise)
  variances <- pmax(as.vector(tapply(residuals^2, run, base::mean)), 1e-3 * base::mean(residuals^2))
  standard <- residuals / sqrt(variances[run])
  correlation <- sum(standard[-1] * standard[-length(standard)]) / sum(standard^2)
  if (!is.finite(correlation)) {
    return(fit)
  }
  if (!fit$noise$is_fixed) fit$noise$correlation <- min(0.95, max(0, correlation))
  if (count >= 4) {
    error <- 2 * count / length(mean) * (1 + correlation^2) / (1 - correlation^2)
    fit$noise$knots <- as.vector(tapply(data$inputs[, 1], run, base::mean))
    fit$noise$weights <- exp(-shrink(log(variances), error))
  }
  fit$model$family$power <- noise_power(fit$noise)
  fit
}

winsorise <- function(x) {
  bound <- 5 * stats::quantile(abs(x), 0.7, names = FALSE)
  pmin(bound, pmax(-bound, x))
}

# Departures from the mean, less the share of them that a sampling variance of `error` explains.
shrink <- function(x, error) (x - mean(x)) * max(0, 1 - 1.5 * error / stats::var(x))
