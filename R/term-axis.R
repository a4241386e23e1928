# A field along one predictor: where its atoms lie and how wide they may be.

new_axis <- function(component, frame) {
  input <- axis_input(frame, component$columns, component$period)
  axis <- survey_axis(encode(frame, input), input)
  # One squared error says little about a variance, so its atoms each span many rows.
  if (component$role == "variance") axis$least <- 8 * max(axis$spacing, 1 / nrow(frame))
  generators <- lapply(component$generators, generator_settings, axis = axis)
  new_field("lark_axis", list(input), axis[c("knots", "periodic", "spacing")], generators)
}

# Atoms are placed on a scale halfway between x and its ranks, so dense data get more of them.
# `spacing` is the typical gap between distinct values, averaged over runs to see past jitter.
survey_axis <- function(x, input) {
  x <- sort(unique(x))
  ranks <- seq(0, 1, length.out = length(x))
  runs <- min(16, length(x) - 1)
  spacing <- stats::median(diff(stats::approx(ranks, x, n = runs + 1)$y)) * runs / (length(x) - 1)
  periodic <- input$kind == "phase"
  knots <- if (periodic) c(0, 1) else stats::approx((x + ranks) / 2, x, n = 33)$y
  if (spacing < 1e-15 || anyDuplicated(knots)) {
    abort("data", ticked(input$name), " has values so far from the rest that these blur together.")
  }
  list(knots = knots, spacing = spacing, unit = input$scale, periodic = periodic)
}

generator_settings <- function(generator, axis) {
  widths <- width_settings(generator, axis)
  check_limit(widths$width[2], if (axis$periodic) 1 else limits$width, "The widest kernel, over the predictor's range,")
  c(utils::modifyList(unclass(generator), list(width = NULL)), widths, top_frequency = 0.4 / axis$spacing)
}

width_settings <- function(generator, axis) {
  width <- generator$width
  if (is.null(width)) {
    widest <- if (axis$periodic) 0.5 else 2
    least <- max(axis$least, described(generator)$least_width * axis$spacing)
    return(list(width = c(min(widest / 2, least), widest)))
  }
  if (is.numeric(width)) {
    # A fixed width is a range too short to matter.
    return(list(width = range(width) / axis$unit * c(1, 1 + 1e-9)))
  }
  # lambda = width^-power / power, in the data's units. The far tails of its prior are cut.
  power <- generator$rate_power
  rate <- width$rate / power / axis$unit^power
  ends <- stats::qgamma(c(1 - 1e-6, 1e-6, 0.1), width$shape, rate)^(-1 / power)
  widest <- max(ends[3], min(ends[2], if (axis$periodic) 1 else limits$width))
  list(width = c(ends[1], widest), lambda_shape = width$shape, lambda_rate = rate, lambda_power = power)
}

#' @export
axis_place.lark_axis <- function(component) component$inputs

#' @export
dictionary_spec.lark_axis <- function(field) choice("axis", axis_spec(field))

axis_spec <- function(field) {
  list(
    knots = field$space$knots, generators = lapply(field$generators, entry_spec),
    periodic = field$space$periodic
  )
}
