# One panel for each component of a formula.

axis_label <- function(input) {
  if (input$kind == "phase") paste0(input$name, " within its period", phase_unit(input)$label) else input$name
}

# Phases of times are shown in the largest unit of which the period holds several.
phase_unit <- function(input) {
  if (!column_kind(input$prototype) %in% c("date-time", "duration")) {
    return(list(size = 1, label = ""))
  }
  unit <- max(1, which(seconds_in[1:4] * 3 <= input$scale))
  list(size = seconds_in[[unit]], label = paste0(" (", names(seconds_in)[unit], "s)"))
}

shown_values <- function(values, input) {
  if (input$kind == "phase") restore(values, input) / phase_unit(input)$size else decode(values, input)
}

plot_term <- function(component, fit, options, ...) UseMethod("plot_term")

#' @export
plot_term.lark_axis <- function(component, fit, options, ...) plot_curve(component, fit, options, c(0, 1), ...)

#' @export
plot_term.lark_linear <- function(component, fit, options, ...) {
  input <- fit$inputs[[component$inputs[1]]]
  if (length(component$inputs) > 1 || input$kind == "level") {
    plot_slopes(component, fit, options$level, ...)
  } else {
    plot_curve(component, fit, options, range(encode(fit$frame, input)), ...)
  }
}

# A component of one input, between two `ends` on the standard scale.
plot_curve <- function(component, fit, options, ends, ...) {
  input <- fit$inputs[[component$inputs]]
  x <- encode(fit$frame, input)
  grid <- plot_grid(x, ends)
  band <- predict_component(fit, component, varied_design(fit, component$inputs, grid), options)
  labels <- list(xlab = axis_label(input), ylab = component$label)
  change <- cycle_change(fit, component)
  at_end <- function(design) predict_component(fit, component, design, list(summary = "mean"))
  ends <- if (!is.null(change)) vapply(cycle_ends(fit, component, change, grid), at_end, grid)
  draw_effect(shown_values(grid, input), band, shown_values(x, input), c(labels, list(ylim = range(band, ends))), ...)
  if (!is.null(ends)) {
    graphics::matlines(shown_values(grid, input), ends, col = ink$accent, lty = 2:1)
    draw_top_legend(c("first", "last"), col = ink$accent, lty = 2:1)
  }
}

# A field of two numeric predictors is a surface. Any other shows its partial effect along its
# most important predictor.
#' @export
plot_term.lark_table <- function(component, fit, options, ...) {
  names <- unique(vapply(table_variables(fit, component), `[[`, "", "name"))
  if (!any(names %in% plain_columns(fit))) {
    return(plot_inclusion(fit, NULL, ...))
  }
  unit <- unit_of(fit, component)
  data <- training_rows(fit)
  centres <- term_centres(component, fit, data)
  centres <- centres[even_rows(length(centres), plot_defaults$draws)]
  what <- list(quantity = "terms", which = component, centres = centres)
  if (length(names) == 2 && all(names %in% plain_columns(fit, Negate(is_categorical)))) {
    shown <- list(what = what, unit = unit, label = component$label)
    return(plot_surface(fit, names, shown, ..., data = data))
  }
  name <- chosen_variables(fit, NULL, 1, among = intersect(names, plain_columns(fit)))
  band <- effect_band(fit, data, name, what, options)
  draw_partial(fit, name, unit * band, list(ylab = component$label), ...)
}

draw_effect <- function(grid, band, observed, labels, ...) {
  canvas(range(grid), range(band), labels, ...)
  draw_band(grid, band)
  observed <- unique(observed)
  graphics::rug(observed[even_rows(length(observed), plot_defaults$rug)], col = ink$data, quiet = TRUE)
}

plot_slopes <- function(component, fit, level, ...) {
  labels <- labels_of(fit$inputs[component$inputs])
  slopes <- linear_draws(fit, component$predictor)[, -1, drop = FALSE]
  band <- band_of(slopes[, paste0(predictor_prefix(fit, component$predictor), labels), drop = FALSE], level)
  draw_intervals(labels, band, list(xlab = "", ylab = component$label, ylim = range(band, 0)), ...)
}

draw_intervals <- function(names, band, labels, ...) {
  at <- seq_along(names)
  canvas(c(0.5, length(at) + 0.5), range(band), c(labels, xaxt = "n"), ...)
  graphics::axis(1, at, names)
  graphics::abline(h = 0, col = ink$data, lty = 3)
  if (ncol(band) == 3) graphics::segments(at, band[, 2], at, band[, 3], col = ink$band, lwd = 6, lend = 1)
  graphics::points(at, band[, 1], pch = 16, col = ink$line)
}
