# The families with Gamma errors: of a variance in proportion to the squared mean, and to the mean.

#' @export
check_response.lark_positive <- function(family, y, weights, refuse) refuse(y <= 0, "zero or below")

family_gamma <- function() {
  new_family(
    c("lark_gamma", "lark_positive"), c("log", "identity"),
    has_scale = TRUE, takes_limits = TRUE, takes_groups = TRUE
  )
}

#' @export
family_priors.lark_gamma <- function(family, scale, has_variance) {
  shape <- shape_range(family_defaults$shape, scale)
  c(list(shape = shape), if (has_variance) list(limits = family_defaults$log_variance))
}

# For a large mean the likelihood falls only as mean^-(rows * shape). So few rows need a higher least shape, or the
# posterior keeps the prior's tail, and its mean leaves its own interval.
shape_range <- function(range, scale) c(max(range[1], min(1, family_defaults$least_total_shape / scale$rows)), range[2])

# Its sigma is the coefficient of variation.
#' @export
takes_variance.lark_gamma <- function(family) family$link == "log"

#' @export
base_variance.lark_gamma <- function(family, fit) 1 / stored(fit, "shape")

#' @export
typical_parameters.lark_gamma <- function(family, fit) if (has_variance_predictor(fit)) list(shape = typical_shape(fit))

# Serial noise of size s multiplies 1 + sigma^2 by exp(s^2), and is no part of the shape.
typical_shape <- function(fit) {
  weight <- fit$response$weight
  1 / (weight * expm1(log1p(typical_sigma(fit)^2 / weight) - serial_sizes(fit)^2))
}

#' @export
family_spec.lark_gamma <- function(family, scale) {
  groups <- max(1, length(family$groups$levels))
  choice("gamma", c(family$priors, list(log = family$link == "log", groups = groups, unit = scale$scale)))
}

#' @export
unit_variance.lark_gamma <- function(family, mu, fit) mu^2

#' @export
unit_deviance.lark_gamma <- function(family, y, mu, weights, fit) {
  stats::Gamma()$dev.resids(replace(y, weights == 0, 1), mu, weights)
}

# One plus the squared spread is exp(s^2) times one plus the errors' own, for serial noise of size s.
shape_cells <- function(fit, design, draws) {
  1 / expm1(log1p(spread_cells(fit, design, draws)^2) - serial_cells(fit, design, draws)^2)
}

#' @export
response_cdf.lark_gamma <- function(family, fit, design, draws) {
  shape <- design$weights * shape_cells(fit, design, draws)
  cdf_by_mean(fit, design, draws, function(y, mu, lower, strictly) {
    stats::pgamma(y / mu, shape, shape, lower.tail = lower)
  })
}

#' @export
root_dispersion.lark_gamma <- function(family, parameters) parameters["shape"]^-0.5

family_intensity <- function() {
  new_family(
    c("lark_intensity", "lark_positive"), "identity",
    has_scale = TRUE, takes_limits = TRUE
  )
}

#' @export
family_priors.lark_intensity <- function(family, scale, has_variance) family_defaults["dispersion"]

#' @export
family_spec.lark_intensity <- function(family, scale) choice("intensity", c(family$priors, unit = scale$scale))

#' @export
unit_variance.lark_intensity <- function(family, mu, fit) mu

# The shape is mu / dispersion, so for a small dispersion the deviance is Poisson's with y and mu swapped.
#' @export
unit_deviance.lark_intensity <- function(family, y, mu, weights, fit) {
  2 * weights * (divergence(mu, replace(y, weights == 0, 1)) - mu + y)
}

#' @export
response_cdf.lark_intensity <- function(family, fit, design, draws) {
  rate <- design$weights / (parameter_cells("dispersion", design, draws) * fit$response$scale)
  cdf_by_mean(fit, design, draws, function(y, mu, lower, strictly) {
    stats::pgamma(y, mu * rate, rate, lower.tail = lower)
  })
}

#' @export
root_dispersion.lark_intensity <- function(family, parameters) sqrt(parameters["dispersion"])
