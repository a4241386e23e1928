#' Residuals
#'
#' The residuals of [stats::glm()], at the posterior means. As there, none is divided by the errors' overall
#' scale. Where the spread varies, Pearson and deviance residuals allow for that as they do for weights.
#' A censored reading counts as its limit.
#'
#' @param object A fit from [lark()].
#' @param type `"response"` for the response less its fitted value; `"pearson"` for that over the root of the
#'   family's variance function; `"deviance"` for the signed root of the row's deviance; `"working"` for the
#'   response residual on the link scale; `"partial"` for that plus each term.
#' @param ... Not used; a misspelt name is an error.
#' @return A vector, or for `"partial"` a column for each term. With more than two classes, response and Pearson
#'   residuals have a column for each class, and deviance residuals have no sign. `deviance()` gives the sum of
#'   the squared deviance residuals.
#' @examples
#' fit <- lark(carb ~ hp, mtcars, family = "poisson", seed = 1)
#' plot(fitted(fit), residuals(fit, "pearson"))
#' @export
residuals.lark <- function(object, type = "response", ...) {
  check_dots(...)
  object <- open_fit(object)
  type <- check_choice(type, c("response", "pearson", "deviance", "working", "partial"))
  fit <- without_gaps(object)
  response <- read_response(fit$frame, fit$family)
  mu <- stats::fitted(fit)
  y <- if (fit$family$name == "multiclass") outer(response$y + 1, mean_predictors(fit), "==") else response$y
  # The fitted values come first, so that the result has their names.
  errors <- -mu + y
  values <- switch(type,
    response = errors,
    pearson = replace(errors * sqrt(precisions(fit) / unit_variance(fit, mu)), errors == 0, 0),
    deviance = deviance_residuals(fit, y, mu),
    working = errors / mean_slope(fit, mu),
    partial = errors / mean_slope(fit, mu) + stats::predict(fit, type = "terms")
  )
  stats::naresid(attr(object$frame, "na.action"), values)
}

#' @rdname residuals.lark
#' @importFrom stats deviance
#' @export
deviance.lark <- function(object, ...) {
  check_dots(...)
  sum(stats::residuals(without_gaps(object), "deviance")^2)
}

# Each training row's weight, times what the fit has learned of how its precision differs from the others'.
precisions <- function(fit) {
  weights <- training_design(fit)$weights * fit$response$weight
  if (length(components_with(fit, role = "variance")) == 0) {
    return(weights)
  }
  variances <- unname(stats::predict(fit, type = "sigma"))^2
  weights * mean(variances) / variances
}

family_mean <- function(fit, name) mean(family_draws(fit)[, name])

# The family's variance function.
unit_variance <- function(fit, mu) {
  switch(fit$family$name,
    gaussian = ,
    student = 1,
    binomial = ,
    multiclass = mu * (1 - mu),
    poisson = ,
    intensity = mu,
    negative_binomial = mu + mu^2 / family_mean(fit, "size"),
    lognormal = ,
    Gamma = mu^2
  )
}

# The derivative of the mean by the linear predictor.
mean_slope <- function(fit, mu) {
  if (fit$family$name == "multiclass") {
    abort("argument", "With more than two classes there are no working or partial residuals, and no working weights.")
  }
  link <- stats::make.link(fit$family$link)
  link$mu.eta(link$linkfun(if (has_scale(fit$family)) mu else pmax(.Machine$double.xmin, mu)))
}

deviance_residuals <- function(fit, y, mu) {
  weights <- precisions(fit)
  # The limit of a log(a / b) is zero where a is.
  divergence <- function(a, b) ifelse(a > 0, a * log(a / b), 0)
  if (fit$family$name == "lognormal") {
    mu <- stats::predict(fit, type = "link")
    y <- log(replace(y, weights == 0, 1))
  }
  squares <- switch(fit$family$name,
    gaussian = ,
    lognormal = weights * (y - mu)^2,
    student = {
      df <- family_mean(fit, "df")
      variance <- mean(stats::predict(fit, type = "sigma")^2)
      (df + 1) * variance * log1p(weights * (y - mu)^2 / (df * variance))
    },
    binomial = 2 * weights * (divergence(y, mu) + divergence(1 - y, 1 - mu)),
    multiclass = 2 * weights * rowSums(divergence(y, mu)),
    poisson = 2 * weights * (divergence(y, mu) - y + mu),
    negative_binomial = {
      size <- family_mean(fit, "size")
      2 * weights * (divergence(y, mu) - divergence(y + size, mu + size))
    },
    Gamma = stats::Gamma()$dev.resids(replace(y, weights == 0, 1), mu, weights),
    # The shape is mu / dispersion, so for a small dispersion the deviance is Poisson's with y and mu swapped.
    intensity = 2 * weights * (divergence(mu, replace(y, weights == 0, 1)) - mu + y)
  )
  roots <- stats::setNames(sqrt(pmax(0, replace(squares, weights == 0, 0))), rownames(fit$frame))
  if (is.matrix(mu)) roots else roots * sign(y - mu)
}
