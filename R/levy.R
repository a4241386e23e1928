#' Lévy random field priors
#'
#' A prior says how many atoms there are and how large their coefficients are.
#'
#' `levy_cauchy()` is the Cauchy random field in the smooth approximation of Clyde (2008). A
#' coefficient is normal with precision \eqn{\phi \sim Gamma(1/2, \epsilon^2/2)}, so it is Cauchy
#' with scale \eqn{\epsilon}. The precision is cut so that a coefficient's standard deviation never
#' passes the range of the response; without that, predictions in gaps would have no mean.
#'
#' The number of atoms is Poisson, with a Gamma prior on its mean, and so negative binomial.
#'
#' @param epsilon The scale of the coefficients, in the response's units. `NULL` learns it, with a
#'   log-uniform prior.
#' @param atoms The expected number of atoms.
#' @param ... Not used; a misspelt name is an error.
#' @return An object of class `lark_prior`, for [lark()].
#' @examples
#' lark(dist ~ speed, cars, prior = levy_cauchy(epsilon = 10, atoms = 5))
#' @export
levy_cauchy <- function(epsilon = NULL, atoms = 6, ...) {
  check_dots(...)
  if (!is.null(epsilon)) check_between(epsilon)
  check_limit(check_between(atoms), limits$expected_atoms, "The expected number of atoms")
  structure(list(label = "Cauchy", alpha = 1, epsilon = epsilon, atoms = atoms), class = "lark_prior")
}

as_prior <- function(prior) {
  if (inherits(prior, "lark_prior")) {
    return(prior)
  }
  named <- list(cauchy = levy_cauchy)
  named[[check_choice(prior, names(named))]]()
}

# `unit` is the response's scale, and `spread` its range in those units.
levy_settings <- function(prior, unit, spread) {
  list(
    name = "stable", label = prior$label, alpha = prior$alpha, bound = spread,
    epsilon = if (is.null(prior$epsilon)) c(0.02, 3) else prior$epsilon / unit,
    size = 1, mean = prior$atoms, most_atoms = limits$atoms
  )
}
