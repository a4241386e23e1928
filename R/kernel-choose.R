# From the `kernel` argument to a field's list of generators.

# The kernels that can be asked for by name: the generators that the core offers, wavelets, and those of tables.
named_kernels <- function() {
  each <- function(names, make) lapply(stats::setNames(nm = names), function(name) function() make(name))
  c(
    each(names(Filter(function(description) description$offered, generator_descriptions())), axis_kernel),
    wavelet = kernel_wavelet, each(c("daubechies", "symmlet", "pollen", "gt", "c_filter"), kernel_wavelet),
    product = kernel_product, ridge = kernel_ridge, radial = kernel_radial, process = kernel_process
  )
}

auto_kernels <- function(periodic = FALSE, positive = FALSE, role = "mean", table = FALSE) {
  if (table) {
    if (role == "mean") c("product", "ridge", "gaussian", if (!positive) "process") else "ridge"
  } else if (periodic) {
    list("gaussian", kernel_peak(power = c(1, 2)), "exponential", "box")
  } else if (role != "mean") {
    c("gaussian", "sigmoid", "step")
  } else {
    c("gaussian", "peak", "exponential", if (!positive) "gabor", "step", "sigmoid", "ramp")
  }
}

# Flattens names, kernels, functions and lists of these into a list of generators.
as_generators <- function(kernel, auto) {
  if (inherits(kernel, "lark_generator")) {
    return(list(migrate_generator(kernel)))
  }
  if (is.function(kernel)) {
    abort("argument", "`kernel` is a function. Call it, or if it is a shape wrap it in `kernel_custom()`.")
  }
  if (length(kernel) > 1 || is.list(kernel) && length(kernel) == 1) {
    return(do.call(c, unname(lapply(kernel, as_generators, auto = auto))))
  }
  name <- check_choice(kernel, c("auto", names(named_kernels())))
  as_generators(if (name == "auto") auto else named_kernels()[[name]](), auto)
}

# A field's generators, and its period, which the field or its kernels may give.
read_kernel <- function(component) {
  auto <- auto_kernels(!is.null(component$period), isTRUE(component$prior$positive), component$role, component$is_table)
  generators <- as_generators(component$kernel, auto)
  if (component$is_table || any(vapply(generators, `[[`, NA, "is_table"))) {
    return(split_process(lapply(generators, as_table_generator, period = component$period), component$prior))
  }
  period_of <- function(generator) if (is.null(generator$period)) component$period else generator$period
  periods <- unique(c(lapply(generators, period_of), if (!is.null(component$period)) list(component$period)))
  if (length(periods) > 1) {
    abort("argument", "The kernels of one field must share a period. Give each period a `field()` of its own.")
  }
  endless <- Filter(function(generator) described(generator)$endless, generators)
  if (!is.null(periods[[1]]) && length(endless) > 0) {
    abort("argument", "The kernel ", quoted(labels_of(endless)), " never ends, so it cannot be periodic. Try \"box\".")
  }
  list(generators = generators, period = periods[[1]], is_table = FALSE)
}

as_table_generator <- function(generator, period) {
  if (!is.null(period) || !is.null(generator$period)) {
    abort("argument", "A periodic field takes one numeric predictor.")
  }
  if (generator$name == "gaussian" && is.null(generator$width)) {
    return(kernel_radial(adaptive = TRUE)[[1]])
  }
  if (!generator$is_table) {
    abort(
      "argument", "The kernel ", quoted(generator$label), " is a shape along one numeric predictor. Give it a ",
      "`field()` of its own, or use \"product\", \"ridge\" or \"radial\"."
    )
  }
  generator
}
