# The families that are a location and a scale: Gaussian, Student's t, and Gaussian on the logarithm.

family_gaussian <- function(class = NULL, links = "identity", ...) {
  new_family(c(class, "lark_gaussian"), links, has_scale = TRUE, is_located = TRUE, ...)
}

# Sigma must be able to follow any noise that the data show, and any absurd reading that it has to explain.
#' @export
family_priors.lark_gaussian <- function(family, scale, has_variance) {
  sigma <- family_defaults$sigma
  sigma <- c(min(sigma[1], scale$fineness * family_defaults$fine_sigma), sigma[2] * scale$reach / scale$spread)
  c(list(sigma = sigma), if (has_variance) list(variance = list(limits = family_defaults$log_variance)))
}

#' @export
family_spec.lark_gaussian <- function(family, scale) {
  choice("normal", c(family$priors, list(units = c(scale$centre, scale$scale), log = family$link == "log")))
}

#' @export
base_variance.lark_gaussian <- function(family, fit) (stored(fit, "sigma") * fit$response$scale)^2

#' @export
typical_parameters.lark_gaussian <- function(family, fit) list(sigma = typical_sigma(fit))

#' @export
unit_variance.lark_gaussian <- function(family, mu, fit) 1

#' @export
unit_deviance.lark_gaussian <- function(family, y, mu, weights, fit) weights * (y - mu)^2

# The standard deviation of each row's whole noise. Its weight divides only the independent part.
error_cells <- function(fit, design, draws) {
  size <- serial_cells(fit, design, draws)
  spread_cells(fit, design, draws) * sqrt((1 / design$weights + size^2) / (1 + size^2))
}

#' @export
response_cdf.lark_gaussian <- function(family, fit, design, draws) {
  link <- link_cells(fit, design, draws)
  sd <- error_cells(fit, design, draws)
  function(y, lower, strictly) stats::pnorm((modelled_response(family, y) - link) / sd, lower.tail = lower)
}

#' @export
root_dispersion.lark_gaussian <- function(family, parameters) parameters["sigma"]

family_student <- function() family_gaussian("lark_student", expects_outliers = TRUE)

#' @export
family_priors.lark_student <- function(family, scale, has_variance) c(NextMethod(), family_defaults["df"])

#' @export
unit_deviance.lark_student <- function(family, y, mu, weights, fit) {
  df <- mean(stored(fit, "df"))
  variance <- mean(stats::predict(fit, type = "sigma")^2)
  (df + 1) * variance * log1p(weights * (y - mu)^2 / (df * variance))
}

#' @export
response_cdf.lark_student <- function(family, fit, design, draws) {
  link <- link_cells(fit, design, draws)
  size <- serial_cells(fit, design, draws)
  own <- spread_cells(fit, design, draws) / sqrt(1 + size^2)
  df <- parameter_cells("df", design, draws)
  function(y, lower, strictly) {
    over_serial(link, own * size, function(link) {
      stats::pt((y - link) * sqrt(design$weights) / own, df, lower.tail = lower)
    })
  }
}

family_lognormal <- function() family_gaussian(c("lark_lognormal", "lark_positive"), "log", mean_needs_weights = TRUE)

#' @export
modelled_response.lark_lognormal <- function(family, y) suppressWarnings(log(y))

#' @export
response_stretch.lark_lognormal <- function(family, y) y

# The mean has the factor exp(sigma^2 / 2), so a posterior of sigma^2 with a long tail would take it out of its own
# interval. So sigma^2 passes the variance of the logarithms, which is one, by only so much. It is also at most their
# range, or twice their variance if that is more. A variance field keeps its prior in a gap, so its ceiling is nearer to
# the noise that the data show. All of these count serial noise too.
#' @export
family_priors.lark_lognormal <- function(family, scale, has_variance) {
  priors <- NextMethod()
  excess <- family_defaults$lognormal_excess * scale$unit_log^2
  widening <- (scale$reach / scale$spread)^2
  priors$sigma[2] <- min(priors$sigma[2], sqrt(min((1 + excess) * widening, max(2, scale$reach * scale$unit_log))))
  priors$whole <- TRUE
  if (has_variance) priors$variance$ceiling <- min(priors$sigma[2]^2, (2 * scale$noise^2 + excess) * widening)
  priors
}

#' @export
unit_variance.lark_lognormal <- function(family, mu, fit) mu^2

#' @export
unit_deviance.lark_lognormal <- function(family, y, mu, weights, fit) {
  errors <- log(replace(y, weights == 0, 1)) - stats::predict(fit, type = "link")
  structure(weights * errors^2, signs = sign(errors))
}
