#' Kernels
#'
#' A kernel, or *generator*, gives an atom its shape. Pass one to [lark()] by name or as a call, or
#' several in a list to be mixed: each atom then has its own generator, and the generators' weights
#' are learned. With \eqn{u = (x - location) / width}:
#'
#' | name | shape | zero beyond |
#' |---|---|---|
#' | `"gaussian"` | `exp(-u^2 / 2)` | `radius` widths |
#' | `"power_exponential"` | `exp(-abs(u)^power / power)` | a height of `exp(-8)` |
#' | `"peak"` | `(1 + expm1(power * tail) * abs(u)^power)^(-1 / (power * tail))` | a height of `exp(-7)` |
#' | `"exponential"` | `exp(-u)` for `u > 0` | 8 widths |
#' | `"gabor"` | `exp(-u^2 / 2) * cospi(2 * (phase + frequency * d + chirp * d^2 / 2))` | 4 widths |
#' | `"step"` | `v > 0` | |
#' | `"sigmoid"` | `plogis(2 * v)` | `v = -4`, and one beyond `v = 4` |
#' | `"ramp"` | `(1 + v) / 2`, held between 0 and 1 | |
#' | `"hinge"` | `pmax(v, 0)` | |
#'
#' Here `d = x - location` and `v = direction * u`. The direction is -1 in the lower half of the
#' data's range and 1 in the upper, so the zero side faces the middle. `"peak"` runs from the power
#' exponential (`tail` near 0) to the Lorentzian (`power = 2`, `tail = 0.5`).
#'
#' `kernel = "auto"` mixes the Gaussian, peak, exponential, Gabor, step, sigmoid and ramp. Each
#' generator learns a histogram of its atoms' log widths, and of each shape parameter that is given
#' as a range, so atoms borrow each other's size and shape.
#'
#' @param width The range of widths, in the predictor's units (days for dates, seconds for times).
#'   `NULL` is from the spacing of the data (three spacings for the Gabor) to twice their range.
#' @param radius Where the Gaussian is cut, in widths.
#' @param power,tail One number, or a range within which each atom has its own.
#' @param ... Not used; a misspelt name is an error.
#' @return An object of class `lark_kernel`.
#' @examples
#' lark(dist ~ speed, cars, kernel = list("hinge", kernel_gaussian(width = c(2, 10))))
#' @name kernels
NULL

# A kernel is a list of generators. `shapes` names an atom's shape parameters, and gives the power
# of the predictor's unit that each is measured in. `least` is the default least width, in
# spacings of the data.
new_kernel <- function(name, width, ..., shapes = numeric(), outward = FALSE, least = 1) {
  if (!is.null(width)) width <- check_range(width)
  generator <- list(name = name, width = width, shapes = as.list(shapes), outward = outward, least = least, ...)
  structure(list(structure(generator, class = "lark_generator")), class = "lark_kernel")
}

# The two ends of an index's range, which are equal if it is fixed.
index_range <- function(value, lower, upper, name = deparse(substitute(value))) {
  if (!is.numeric(value) || !length(value) %in% 1:2 || !isTRUE(all(value >= lower & value <= upper))) {
    abort("argument", ticked(name), " must be a number or a range between ", lower, " and ", upper, ".")
  }
  range(value)
}

#' @rdname kernels
#' @export
kernel_gaussian <- function(width = NULL, radius = 4, ...) {
  check_dots(...)
  new_kernel("gaussian", width, radius = check_between(radius, 0, 40))
}

#' @rdname kernels
#' @export
kernel_power_exponential <- function(width = NULL, power = c(0.5, 2), ...) {
  check_dots(...)
  new_kernel("power_exponential", width, indices = index_range(power, 0.4, 20), shapes = c(power = 0))
}

#' @rdname kernels
#' @export
kernel_peak <- function(width = NULL, power = c(0.5, 2), tail = c(0.01, 0.5), ...) {
  check_dots(...)
  indices <- c(index_range(power, 0.4, 4), index_range(tail, 0.001, 0.6))
  new_kernel("peak", width, indices = indices, shapes = c(power = 0, tail = 0))
}

plain_kernel <- function(name, ...) {
  traits <- list(...)
  function(width = NULL, ...) {
    check_dots(...)
    do.call(new_kernel, c(list(name, width), traits))
  }
}

#' @rdname kernels
#' @export
kernel_exponential <- plain_kernel("exponential")

#' @rdname kernels
#' @export
kernel_gabor <- plain_kernel("gabor", shapes = c(frequency = -1, chirp = -2, phase = 0), least = 3)

#' @rdname kernels
#' @export
kernel_step <- function(...) {
  check_dots(...)
  new_kernel("step", NULL, outward = TRUE)
}

#' @rdname kernels
#' @export
kernel_sigmoid <- plain_kernel("sigmoid", outward = TRUE)

#' @rdname kernels
#' @export
kernel_ramp <- plain_kernel("ramp", outward = TRUE)

#' @rdname kernels
#' @export
kernel_hinge <- plain_kernel("hinge", outward = TRUE)

# The registry of kernels that can be asked for by name.
named_kernels <- function() {
  list(
    auto = function() c("gaussian", "peak", "exponential", "gabor", "step", "sigmoid", "ramp"),
    gaussian = kernel_gaussian, power_exponential = kernel_power_exponential, peak = kernel_peak,
    exponential = kernel_exponential, gabor = kernel_gabor, step = kernel_step,
    sigmoid = kernel_sigmoid, ramp = kernel_ramp, hinge = kernel_hinge
  )
}

# Flattens names, kernels and lists of either into a list of generators.
as_generators <- function(kernel) {
  if (inherits(kernel, "lark_generator")) {
    list(kernel)
  } else if (is.list(kernel) && length(kernel) > 0 || is.character(kernel) && length(kernel) > 1) {
    do.call(c, unname(lapply(kernel, as_generators)))
  } else {
    as_generators(named_kernels()[[check_choice(kernel, names(named_kernels()))]]())
  }
}

generator_settings <- function(generator, axis) {
  generator <- unclass(generator)
  default <- c(min(1, generator$least * axis$spacing), 2)
  generator$width <- if (is.null(generator$width)) default else generator$width / axis$unit
  check_limit(generator$width[2], limits$width, "The widest kernel, over the predictor's range,")
  c(generator, top_frequency = 0.4 / axis$spacing)
}
