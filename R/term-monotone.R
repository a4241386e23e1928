# A field that only rises, or only falls: a positive Levy measure on generators that the core turns one way.

# Checks a request that has a `shape`, and gives it the prior and the kernels that keep to it. The call's own are for
# free fields, so a monotone field takes them only if they suit it.
monotone_request <- function(request, defaults, frame, family) {
  request$shape <- check_choice(request$shape, c("increasing", "decreasing"), "shape")
  x <- frame[[request$columns[1]]]
  is_curve <- length(request$columns) == 1 && NCOL(x) == 1 && !is_categorical(x)
  if (!is_curve || length(c(request$extras, request$cycle, request$period)) > 0) {
    abort("argument", "A field with a `shape` takes one numeric predictor, and no period, place or group.")
  }
  own <- levy_gamma(approximation = "smooth")
  if (is.null(request$prior)) request$prior <- if (isTRUE(defaults$prior$positive)) defaults$prior else own
  if (!isTRUE(as_prior(request$prior)$positive)) {
    abort("argument", "A field with a `shape` needs a positive prior. Leave `prior` out, or use `levy_gamma()`.")
  }
  column <- varying_columns(frame[request$columns])
  span <- diff(range(as_numbers(x, ticked(column), rownames(frame))))
  auto <- list("sigmoid", kernel_ramp(term_defaults$monotone_ramps * span), "step")
  if (!needs_positive_mean(family)) auto <- c(axis_kernel("line", span), auto)
  generators <- function(kernel) as_generators(kernel, auto)
  all_rise <- function(kernel) {
    all(vapply(generators(kernel), function(generator) isTRUE(described(generator)$endless), NA))
  }
  if (is.null(request$kernel)) request$kernel <- if (all_rise(defaults$kernel)) defaults$kernel else "auto"
  if (!all_rise(request$kernel)) {
    abort("argument", "A field with a `shape` needs kernels that only rise: the step, sigmoid, ramp or hinge.")
  }
  `[[<-`(request, "kernel", generators(request$kernel))
}

has_shape <- function(request) !is.null(request[["shape"]])

# The core's settings, if the request has a shape. Where the mean must be positive, so must every atom.
monotone_settings <- function(request, family) {
  if (!has_shape(request)) {
    return(NULL)
  }
  positive <- needs_positive_mean(family)
  if (positive && "hinge" %in% names_of(request$generators)) {
    abort("argument", "A monotone \"hinge\" has no lower bound, so it cannot be part of a positive mean. Use \"ramp\".")
  }
  list(rises = request$shape == "increasing", positive = positive)
}

# The core turns an atom that faces the wrong way. In `lark_atoms()` that is a change of its sign, or in a positive
# mean of its direction.
turned_atoms <- function(table, monotone) {
  direction <- if (monotone$rises) 1 else -1
  if (monotone$positive) table$direction[] <- direction
  `[[<-`(table, "coefficient", value = table$coefficient * table$direction * direction)
}

describe_shape <- function(field) {
  if (!is.null(field$space$monotone)) if (field$space$monotone$rises) "increasing, " else "decreasing, "
}
