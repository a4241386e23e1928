# The families of counts: Poisson and negative binomial.

#' @export
check_response.lark_counts <- function(family, y, weights, refuse) {
  refuse(y < 0 | !is_whole(y) & !is_whole(y * weights), "not a count")
}

family_poisson <- function() new_family(c("lark_poisson", "lark_counts"), c("log", "identity"))

#' @export
family_spec.lark_poisson <- function(family, scale) {
  choice("poisson", list(unit = if (family$link == "identity") scale$scale))
}

#' @export
unit_variance.lark_poisson <- function(family, mu, parameters) mu

#' @export
unit_deviance.lark_poisson <- function(family, y, mu, weights, fit) 2 * weights * (divergence(y, mu) - y + mu)

#' @export
response_cdf.lark_poisson <- function(family, fit, design, draws) {
  cdf_by_mean(fit, design, draws, function(y, mu, lower, strictly) {
    stats::ppois(round(y * design$weights) - strictly, mu * design$weights, lower)
  })
}

family_negative_binomial <- function() new_family(c("lark_negative_binomial", "lark_counts"), "log")

# The largest size must leave counts all but Poisson, however large they are.
#' @export
family_priors.lark_negative_binomial <- function(family, scale, has_variance) {
  size <- shape_range(family_defaults$size, scale)
  list(size = c(size[1], min(family_defaults$most_size, max(size[2], family_defaults$size_per_count * scale$top))))
}

#' @export
family_spec.lark_negative_binomial <- function(family, scale) choice("negative_binomial", family$priors)

#' @export
response_cdf.lark_negative_binomial <- function(family, fit, design, draws) {
  size <- parameter_cells("size", design, draws) * design$weights
  cdf_by_mean(fit, design, draws, function(y, mu, lower, strictly) {
    stats::pnbinom(round(y * design$weights) - strictly, size, mu = mu * design$weights, lower.tail = lower)
  })
}

#' @export
unit_variance.lark_negative_binomial <- function(family, mu, parameters) mu + mu^2 / parameters[["size"]]

#' @export
unit_deviance.lark_negative_binomial <- function(family, y, mu, weights, fit) {
  size <- family_means(fit)[["size"]]
  2 * weights * (divergence(y, mu) - divergence(y + size, mu + size))
}
