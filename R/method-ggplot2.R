# The main plot of each kind of fit, for ggplot2.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @rdname toolchain
#' @exportS3Method ggplot2::autoplot
autoplot.lark <- function(object, interval = "credible", prob = 0.95, variables = NULL, by = NULL, slope = FALSE,
                          class = NULL, ...) {
  check_dots(...)
  object <- open_fit(object)
  is_plain <- is.null(c(variables, by, class)) && !check_flag(slope)
  is_curve <- is_plain && (has_one_axis(object) || inherits(object, "lark_series"))
  interval <- check_interval(interval, if (is_curve) "response" else "terms")
  options <- effect_options(object, interval, check_between(prob, 0, 1), by, slope)
  if (is_curve) {
    autoplot_axis(object, quantity_for(interval), options[c("summary", "level")])
  } else {
    autoplot_effects(object, variables, class, options)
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
    grid <- if (is_application(fit)) frame else axis_frame(fit, as_class_of(curve_grid(x, range(x)), input$prototype))
    band <- predict_without(fit, new_design(fit, grid, rep(response$weight, nrow(grid))), quantity, options)
    list(
      band = band_table(band, x = grid[[input$name]], level),
      data = data.frame(x = frame[[input$name]], y = response$y, shape = response$symbol, level)
    )
  }
  panels <- lapply(unname(chosen_marks(fit, NULL)), panel)
  gather <- function(name) do.call(rbind, lapply(panels, `[[`, name))
  size <- point_size(nrow(fit$frame))
  data <- gather("data")
  points <- ggplot2::geom_point(
    mapping(y = "y"), data,
    colour = ink$data, size = size, alpha = size, shape = data$shape
  )
  ggplot2::ggplot(mapping = mapping(x = "x")) +
    band_layers(gather("band"), points) +
    ggplot2::labs(x = input$name, y = shown_response(fit)$label) +
    if (length(panels) > 1) ggplot2::facet_wrap("level", ncol = 1, scales = "free_y")
}

# The panels of a ggplot share one kind of axis. So by default they show the most important numeric predictors, or else
# the categorical ones.
autoplot_effects <- function(fit, variables, class, options) {
  numeric <- setdiff(intersect(plain_columns(fit, Negate(is_categorical)), effect_columns(fit)), options$by)
  among <- if (is.null(variables) && length(numeric) > 0) numeric else plain_columns(fit)
  effects <- shown_effects(fit, variables, class, options, among)
  panels <- lapply(effects, function(effect) as_curves(effect_table(effect, fit, options), effect, options))
  table <- stacked_curves(panels, names_of(effects))
  has_by <- !is.null(options$by)
  colour <- if (has_by) list(colour = "by", fill = "by")
  layers <- if (is.factor(table$x)) {
    fixed <- if (has_by) list(position = ggplot2::position_dodge(0.6)) else list(colour = ink$line)
    do.call(ggplot2::geom_pointrange, c(list(mapping(y = "fit", ymin = "lwr", ymax = "upr"), table), fixed))
  } else if (has_by) {
    alpha <- band_opacity(table$by)
    ribbon <- ggplot2::geom_ribbon(mapping(ymin = "lwr", ymax = "upr"), table, alpha = alpha, colour = NA)
    list(ribbon, ggplot2::geom_line(mapping(y = "fit"), table))
  } else {
    band_layers(table)
  }
  colours <- ggplot2::scale_colour_manual(values = curve_colours(table$by), aesthetics = c("colour", "fill"))
  title <- panels[[1]]$title
  ggplot2::ggplot(mapping = do.call(mapping, c(list(x = "x"), colour))) +
    list(layers, if (has_by) colours, if (options$slope) ggplot2::geom_hline(yintercept = 0, linetype = 3)) +
    ggplot2::facet_wrap("term", scales = if (options$slope) "free" else "free_x") +
    ggplot2::labs(x = if (identical(title, effects[[1]]$name)) options$by) +
    do.call(ggplot2::labs, c(list(y = effect_label(effects[[1]], fit, options)), lapply(colour, function(by) title)))
}

# One table of the results of `as_curves()`. Dates and times stay so if every panel has them.
stacked_curves <- function(panels, terms) {
  places <- lapply(panels, function(panel) panel$table$x)
  is_text <- vapply(places, is_categorical, NA)
  if (any(is_text) && !all(is_text)) {
    abort("argument", "One ggplot cannot show both numeric and categorical `variables`. Use two, or `plot()`.")
  }
  is_alike <- length(unique(lapply(places, class))) == 1 && !inherits(places[[1]], "difftime")
  x <- do.call(c, lapply(places, if (all(is_text)) as.character else if (is_alike) identity else as.numeric))
  one <- function(panel) cbind(band_table(band_in(panel$table)), panel$table[names(panel$table) == "by"])
  table <- do.call(rbind, lapply(panels, one))
  cbind(x = if (all(is_text)) factor(x, unique(x)) else x, term = factor(rep(terms, lengths(places)), terms), table)
}

# nolint end
