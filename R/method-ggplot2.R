# The main plot of each kind of fit, for ggplot2.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @rdname toolchain
#' @exportS3Method ggplot2::autoplot
autoplot.lark <- function(object, interval = "credible", prob = 0.95, ...) {
  check_dots(...)
  object <- open_fit(object)
  interval <- check_interval(interval, "response")
  options <- list(summary = intervals[[interval]], level = check_between(prob, 0, 1))
  if (has_one_axis(object) || inherits(object, "lark_series")) {
    autoplot_axis(object, quantity_for(interval), options)
  } else {
    autoplot_effects(object, options)
  }
}

# Maps aesthetics to the columns that are named as text.
mapping <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

band_table <- function(band, ...) {
  data.frame(..., fit = band[, 1], lwr = band[, min(2, ncol(band))], upr = band[, ncol(band)])
}

band_layers <- function(table, between = NULL) {
  list(
    ggplot2::geom_ribbon(mapping(ymin = "lwr", ymax = "upr"), table, fill = ink$band), between,
    ggplot2::geom_line(mapping(y = "fit"), table, colour = ink$line)
  )
}

autoplot_axis <- function(fit, quantity, options) {
  input <- if (inherits(fit, "lark_series")) time_input(fit) else fit$inputs[[1]]
  panel <- function(level) {
    frame <- series_rows(fit, used_frame(fit), 1, level, input)
    response <- shown_response(utils::modifyList(fit[names(fit) != "frame"], list(frame = frame)))
    x <- input_numbers(frame, input)
    grid <- if (is_application(fit)) frame else axis_frame(fit, as_class_of(plot_grid(x, range(x)), input$prototype))
    band <- predict_design(fit, new_design(fit, grid, rep(response$weight, nrow(grid))), quantity, options)
    list(
      band = band_table(band, x = grid[[input$name]], level),
      data = data.frame(x = frame[[input$name]], y = response$y, level)
    )
  }
  panels <- lapply(unname(chosen_marks(fit, NULL)), panel)
  gather <- function(name) do.call(rbind, lapply(panels, `[[`, name))
  size <- point_size(nrow(fit$frame))
  points <- ggplot2::geom_point(mapping(y = "y"), gather("data"), colour = ink$data, size = size, alpha = size)
  ggplot2::ggplot(mapping = mapping(x = "x")) +
    band_layers(gather("band"), points) +
    ggplot2::labs(x = input$name, y = shown_response(fit)$label) +
    if (length(panels) > 1) ggplot2::facet_wrap("level", ncol = 1, scales = "free_y")
}

# The partial effects of the most important numeric predictors, or else of the categorical ones.
autoplot_effects <- function(fit, options) {
  numeric <- intersect(plain_columns(fit, Negate(is_categorical)), mean_columns(fit))
  among <- if (length(numeric) > 0) numeric else intersect(plain_columns(fit), mean_columns(fit))
  names <- chosen_variables(fit, NULL, plot_defaults$effects, among = among)
  shown <- shown_mean(fit, NULL)
  data <- training_rows(fit)
  effect <- function(name) {
    grid <- column_grid(fit, name, plot_defaults$effect_points)
    x <- if (length(numeric) > 0) as.numeric(grid) else as.character(grid)
    band_table(effect_band(fit, data, name, shown$what, options), x, term = factor(name, names))
  }
  table <- do.call(rbind, lapply(names, effect))
  ranges <- ggplot2::geom_pointrange(mapping(y = "fit", ymin = "lwr", ymax = "upr"), table, colour = ink$line)
  ggplot2::ggplot(mapping = mapping(x = "x")) +
    (if (length(numeric) > 0) band_layers(table) else ranges) +
    ggplot2::facet_wrap("term", scales = "free_x") +
    ggplot2::labs(x = NULL, y = shown$label)
}

# nolint end
