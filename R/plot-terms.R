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
plot_term.lark_axis <- function(component, fit, options, ...) {
  effect <- along(term_target(fit, component), read_columns(fit, component))
  options$by <- NULL
  table <- effect_table(effect, fit, options)
  change <- if (!options$slope) cycle_change(fit, component)
  at_end <- function(design) c(predict_component(fit, component, design, list(summary = "mean"), effect$centres))
  ends <- if (!is.null(change)) sapply(cycle_ends(fit, component, change, table$x / effect$phase$scale), at_end)
  draw_effect(table, effect, fit, options, if (!is.null(ends)) list(ylim = range(band_in(table), ends)), ...)
  if (!is.null(ends)) {
    graphics::matlines(table$x / phase_unit(effect$phase)$size, ends, col = ink$accent, lty = 2:1)
    draw_top_legend(c("first", "last"), col = ink$accent, lty = 2:1)
  }
}

#' @export
plot_term.lark_linear <- function(component, fit, options, ...) {
  if (length(component$inputs) > 1 || fit$inputs[[component$inputs]]$kind == "level") {
    plot_slopes(component, fit, options$level, ...)
  } else {
    plot_term.lark_axis(component, fit, options, ...)
  }
}

# A field of two numeric predictors is a surface. Any other shows its partial effect along its most important
# predictor, or along the first of its predictors that the user names.
#' @export
plot_term.lark_table <- function(component, fit, options, ...) {
  target <- term_target(fit, component)
  if (!isTRUE(options$by %in% target$columns) || length(target$columns) == 1) options$by <- NULL
  among <- setdiff(intersect(target$columns, plain_columns(fit)), options$by)
  named <- intersect(options$variables, among)
  if (length(among) == 0) {
    return(plot_inclusion(fit, NULL, ...))
  }
  if (length(target$columns) == 2 && sum(among %in% plain_columns(fit, Negate(is_categorical))) == 2) {
    return(plot_surface(fit, union(named, among), target, `[[<-`(options, "summary", "mean"), ...))
  }
  effect <- along(target, chosen_variables(fit, if (length(named) > 0) named[1], 1, among = among))
  draw_effect(effect_table(effect, fit, options), effect, fit, options, list(), ...)
}

plot_slopes <- function(component, fit, level, ...) {
  labels <- labels_of(fit$inputs[component$inputs])
  slopes <- linear_draws(fit, component$predictor)[, -1, drop = FALSE]
  band <- band_of(slopes[, paste0(predictor_prefix(fit, component$predictor), labels), drop = FALSE], level)
  draw_intervals(labels, band, list(xlab = "", ylab = component$label, ylim = range(band, 0)), ...)
}
