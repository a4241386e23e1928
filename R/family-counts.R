# The families of counts: Poisson and negative binomial, each with or without excess zeros.

#' @export
check_response.lark_counts <- function(family, y, weights, refuse) {
  is_rate <- is_whole(y * weights) & !has_frequencies(family)
  refuse(y < 0 | !is_whole(y) & !is_rate, "not a count")
}

# Weights on whole counts are frequencies. A response that is not whole can only be a rate, over its weight.
#' @export
with_response.lark_counts <- function(family, frame) {
  response <- response_numbers(family, frame)
  `[[<-`(family, "frequencies", !is.null(frame[["(weights)"]]) && all(is_whole(response$y) | response$weights == 0))
}

#' @export
family_spec.lark_counts <- function(family, scale) {
  choice("counts", c(family$priors, list(
    unit = if (family$link == "identity") scale$scale, zeros = has_zeros(family), frequencies = has_frequencies(family)
  )))
}

# With a chance p of an excess zero, the other counts have the mean mu / (1 - p).
#' @export
unit_variance.lark_counts <- function(family, mu, fit) {
  zero <- zero_chances(fit)
  mu + mu^2 * (zero + count_dispersions(fit)) / (1 - zero)
}

# The saturated model has no excess zeros, and each row's count for its mean.
#' @export
unit_deviance.lark_counts <- function(family, y, mu, weights, fit) {
  zero <- zero_chances(fit)
  mu <- mu / (1 - zero)
  size <- 1 / count_dispersions(fit)
  half <- divergence(y, mu) - if (takes_variance(family)) divergence(y + size, mu + size) else y - mu
  2 * weights * ifelse(y == 0 & zero > 0, -log(zero + (1 - zero) * exp(-half)), half - log1p(-zero))
}

#' @export
response_cdf.lark_counts <- function(family, fit, design, draws) {
  exposure <- reading_weights(family, design)
  size <- if (takes_variance(family)) exposure * shape_cells(fit, design, draws)
  zero <- if (has_zeros(family)) zero_cells(fit, design, draws) else 0
  cdf_by_mean(fit, design, draws, function(y, mu, lower, strictly) {
    count <- round(y * exposure) - strictly
    plain <- if (is.null(size)) {
      stats::ppois(count, mu * exposure, lower)
    } else {
      stats::pnbinom(count, size, mu = mu * exposure, lower.tail = lower)
    }
    zero * ((count >= 0) == lower) + (1 - zero) * plain
  })
}

# Each training row's 1 / size, which is zero for the Poisson.
count_dispersions <- function(fit) {
  if (!has_variance_predictor(fit)) {
    return(if (takes_variance(fit$family)) 1 / family_means(fit)[["size"]] else 0)
  }
  relative_variances(fit) * mean(1 / typical_shape(fit))
}

family_poisson <- function() new_family(c("lark_poisson", "lark_counts"), c("log", "identity"))

family_negative_binomial <- function() new_family(c("lark_negative_binomial", "lark_counts"), "log")

# The largest size must leave counts all but Poisson, however large they are.
#' @export
family_priors.lark_negative_binomial <- function(family, scale, has_variance) {
  size <- shape_range(family_defaults$size, scale)
  size[2] <- min(family_defaults$most_size, max(size[2], family_defaults$size_per_count * scale$top))
  c(list(size = size), if (has_variance) list(limits = family_defaults$log_variance))
}

# Its sigma is the coefficient of variation of the Gamma rate behind a count.
#' @export
takes_variance.lark_negative_binomial <- function(family) TRUE

#' @export
base_variance.lark_negative_binomial <- function(family, fit) 1 / stored(fit, "size")

#' @export
typical_parameters.lark_negative_binomial <- function(family, fit) {
  if (has_variance_predictor(fit)) list(size = typical_shape(fit))
}
