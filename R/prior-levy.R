#' Lévy random field priors
#'
#' A prior says how many atoms there are and how large their coefficients \eqn{\beta} are. Equation
#' numbers are those of Clyde and Wolpert (2007).
#'
#' | prior | Lévy measure | `"truncated"` | `"smooth"` |
#' |---|---|---|---|
#' | stable (27) | `abs(b)^(-1 - alpha)` | `abs(b) > epsilon` | `(b^2 + alpha * epsilon^2)^(-(1 + alpha) / 2)` |
#' | Cauchy | stable with `alpha = 1` | | |
#' | Gamma (29) | `exp(-b / scale) / b`, for `b > 0` | `b > epsilon` | `b^(epsilon - 1) * exp(-b / scale)` |
#' | symmetric Gamma (30) | the same for `abs(b)` | | |
#' | normal (section 2.1) | finite, with normal coefficients | | |
#'
#' The infinite measures are made finite in either of two ways. The smooth stable one is from Clyde
#' (2008): it is a mixture of normals, so it samples fastest.
#'
#' Under [levy_gamma()] a field is never negative. `kernel = "auto"` then uses non-negative kernels,
#' and if all fields are positive and the link is the identity, the intercept is positive too.
#'
#' @param alpha The index of stability, between 0 and 2.
#' @param epsilon The size below which jumps are dropped or smoothed away, in the units of the
#'   response (of the link, if that is not the identity). For the smooth Gamma measures it is the
#'   shape in the table, which has no unit. `NULL` learns it, with a log-uniform prior.
#' @param scale The scale \eqn{\tau} of a Gamma measure, or the standard deviation of a normal
#'   coefficient, in the same units. `NULL` learns it; under a log link, up to 0.5 or 1, so that the mean exists.
#' @param approximation `"smooth"` or `"truncated"`.
#' @param atoms The expected number of atoms, with a geometric prior, or a [prior_atoms()] call.
#' @param bound The most that a stable coefficient's conditional standard deviation may be; if
#'   truncated, the coefficient is at most twice this. `NULL` is the range of the response, and
#'   under a log link at most 1. With `Inf`, predictions in gaps and beyond the data may have no mean.
#' @param width_power A normal coefficient's standard deviation is `scale` times the atom's width,
#'   as a share of the predictor's range, to this power. -0.5 is the normalisation of (11).
#' @param ... Not used; a misspelt name is an error.
#' @return An object of class `lark_prior`, for [lark()].
#' @seealso [plot.lark_prior()], [lark_moments()]
#' @examples
#' lark(dist ~ speed, cars, prior = levy_symmetric_gamma(epsilon = 5, atoms = prior_atoms(0.1, 15)))
#' @name priors
NULL

new_prior <- function(measure, label, atoms, approximation = NULL, ...) {
  values <- list(...)
  for (name in intersect(c("epsilon", "scale"), names(values))) {
    if (!is.null(values[[name]])) check_between(values[[name]], name = name)
  }
  if (!is.null(approximation)) {
    approximation <- check_choice(approximation, c("smooth", "truncated"))
    label <- paste0(label, " (", approximation, ")")
  }
  if (!inherits(atoms, "lark_atoms_prior")) atoms <- prior_atoms(mean = check_between(atoms))
  name <- paste(c(approximation, measure), collapse = "_")
  class <- c(paste0("lark_levy_", measure), "lark_prior")
  structure(c(list(name = name, label = label, atoms = atoms), values), class = class)
}

#' @rdname priors
#' @export
levy_cauchy <- function(epsilon = NULL, atoms = 6, approximation = "smooth", bound = NULL, ...) {
  check_dots(...)
  levy_stable(1, epsilon, atoms, approximation, bound)
}

#' @rdname priors
#' @export
levy_stable <- function(alpha = 1.5, epsilon = NULL, atoms = 6, approximation = "smooth", bound = NULL, ...) {
  check_dots(...)
  label <- if (check_between(alpha, 0, 2) == 1) "Cauchy" else paste0(alpha, "-stable")
  if (!is.null(bound) && !identical(bound, Inf)) check_between(bound, max(0, epsilon))
  new_prior("stable", label, atoms, approximation, alpha = alpha, epsilon = epsilon, bound = bound)
}

#' @rdname priors
#' @export
levy_gamma <- function(epsilon = NULL, scale = NULL, atoms = 6, approximation = "truncated", ...) {
  check_dots(...)
  new_prior("gamma", "Gamma", atoms, approximation, epsilon = epsilon, scale = scale, positive = TRUE)
}

#' @rdname priors
#' @export
levy_symmetric_gamma <- function(epsilon = NULL, scale = NULL, atoms = 6, approximation = "truncated", ...) {
  check_dots(...)
  new_prior("gamma", "symmetric Gamma", atoms, approximation, epsilon = epsilon, scale = scale)
}

#' @rdname priors
#' @export
levy_normal <- function(scale = NULL, width_power = 0, atoms = 6, ...) {
  check_dots(...)
  new_prior("normal", "normal", atoms, scale = scale, width_power = check_between(width_power, -2, 2))
}

as_prior <- function(prior) {
  if (inherits(prior, "lark_prior")) {
    return(migrate_prior(prior))
  }
  # The registry of priors.
  named <- list(
    cauchy = levy_cauchy,
    stable = levy_stable,
    symmetric_gamma = levy_symmetric_gamma,
    gamma = levy_gamma,
    normal = levy_normal
  )
  named[[check_choice(prior, names(named))]]()
}

#' @export
print.lark_prior <- function(x, ...) {
  cat("L\u00e9vy prior: ", x$label, ", expecting ", format(x$atoms$mean, digits = 3), " atoms\n", sep = "")
  invisible(x)
}
