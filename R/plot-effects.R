# Partial effects, drawn from `effect_table()`.

# What the effects of predictors are shown on: the mean, or the probability of one class. Ordered classes share one
# link, which shows them all.
shown_target <- function(fit, class) {
  if (is.null(class) && inherits(fit$family, "lark_ordinal")) {
    return(class_targets(fit, "link")[[1]])
  }
  class_targets(fit, "response", if (is.null(class)) mean_labels(fit$family)[1] else class[1])[[1]]
}

# The effects on the mean of the predictors that the user names, or else of the most important ones.
shown_effects <- function(fit, variables, class, options, among = plain_columns(fit)) {
  grouped <- if (!is.null(variables)) unlist(lapply(group_terms(fit), read_columns, fit = fit))
  among <- setdiff(intersect(among, c(effect_columns(fit), grouped)), options$by)
  names <- chosen_variables(fit, variables, plot_defaults$effects, among = among)
  lapply(names, along, target = shown_target(fit, class))
}

effect_label <- function(effect, fit, options) {
  x <- fit$frame[[effect$name]]
  if (!isTRUE(options$slope)) {
    return(effect$label)
  }
  if (!is_categorical(x)) {
    return(paste("slope of", effect$label))
  }
  paste(effect$label, "less that of", effect$name, text_levels(x)[1])
}

# Effects share their scale, so that they can be compared. Slopes each have a unit of their own.
plot_effects <- function(fit, variables, class, options, ...) {
  effects <- shown_effects(fit, variables, class, options)
  tables <- lapply(effects, effect_table, fit = fit, options = options)
  local_panels(length(effects))
  labels <- if (!options$slope) list(ylim = range(lapply(tables, band_in)))
  Map(function(effect, table) draw_effect(table, effect, fit, options, labels, ...), effects, tables)
}

band_in <- function(table) as.matrix(table[intersect(c("fit", "lwr", "upr"), names(table))])

is_discrete <- function(x) is_categorical(x) || length(unique(x)) <= 2

# An effect's table as the curves to draw: each row has a place `x` along the column `name`, and any `by` is a factor
# whose `title` is its column's name. The levels of a factor by a number are curves along that number.
as_curves <- function(table, effect, options) {
  names <- c(effect$name, options$by)
  if (!is.null(options$by) && is_categorical(table$x) && !is_discrete(table$by)) {
    table[c("x", "by")] <- table[c("by", "x")]
    names <- rev(names)
  }
  if (!is.null(options$by)) {
    values <- unique(table$by)
    labels <- if (is_categorical(values)) as.character(values) else make.unique(trimws(format_place(values)))
    table$by <- factor(match(table$by, values), labels = labels)
  }
  list(table = table, name = names[1], title = names[2])
}

curve_colours <- function(by) if (is.null(by)) ink$line else palette_of(nlevels(by))

# All the bands on top of each other are still pale.
band_opacity <- function(by) 0.5 / max(2, nlevels(by))

draw_effect <- function(table, effect, fit, options, labels, ...) {
  name <- effect$name
  curves <- as_curves(table, effect, options)
  table <- curves$table
  limits <- range(band_in(table), if (isTRUE(options$slope)) 0)
  axis <- if (is.null(effect$phase)) curves$name else axis_label(effect$phase)
  defaults <- list(xlab = axis, ylab = effect_label(effect, fit, options), ylim = limits)
  labels <- utils::modifyList(defaults, as.list(labels))
  labels$ylim <- with_room(labels$ylim, options$features)
  if (is_discrete(table$x)) {
    draw_intervals(as.character(table$x), band_in(table), labels, ..., by = table$by)
  } else {
    effect$name <- curves$name
    in_unit <- function(x) if (is.null(effect$phase)) x else x / phase_unit(effect$phase)$size
    canvas(range(in_unit(table$x)), limits, labels, ...)
    draw_curves(in_unit(table$x), band_in(table), table$by)
    if (isTRUE(options$slope)) graphics::abline(h = 0, col = ink$data, lty = 3)
    observed <- unique(in_unit(effect_data(effect, fit)))
    graphics::rug(observed[even_rows(length(observed), plot_defaults$rug)], col = ink$data, quiet = TRUE)
    if (curves$name == name) draw_features(effect, fit, options)
  }
  draw_curve_key(curves$title, table$by)
}

draw_curve_key <- function(title, by) {
  if (nlevels(by) %in% seq_len(plot_defaults$keyed_curves)) {
    draw_top_legend(c(paste0(title, ":"), levels(by)), col = c(NA, curve_colours(by)), pch = 15, x.intersp = 0.6)
  }
}

# Many bands would hide each other, so many curves go without.
draw_curves <- function(x, band, by) {
  if (is.null(by)) {
    return(draw_band(x, band))
  }
  curves <- split(seq_along(x), by)
  colours <- curve_colours(by)
  for (i in seq_along(curves)[length(curves) <= plot_defaults$keyed_curves]) {
    draw_ribbon(x[curves[[i]]], band[curves[[i]], , drop = FALSE], grDevices::adjustcolor(colours[i], band_opacity(by)))
  }
  for (i in seq_along(curves)) graphics::lines(x[curves[[i]]], band[curves[[i]], 1], col = colours[i], lwd = 2)
}

# A point and its interval for each of `names`. Those of the same name stand side by side, in the colours of `by`.
draw_intervals <- function(names, band, labels, ..., by = NULL) {
  levels <- unique(names)
  at <- match(names, levels) + if (is.null(by)) 0 else 0.6 * ((as.numeric(by) - 0.5) / nlevels(by) - 0.5)
  colours <- curve_colours(by)[if (is.null(by)) 1 else by]
  canvas(c(0.5, length(levels) + 0.5), range(band), c(labels, xaxt = "n"), ...)
  graphics::axis(1, seq_along(levels), levels, gap.axis = 0.25)
  graphics::abline(h = 0, col = ink$data, lty = 3)
  if (ncol(band) == 3) {
    graphics::segments(at, band[, 2], at, band[, 3], col = grDevices::adjustcolor(colours, 0.35), lwd = 6, lend = 1)
  }
  graphics::points(at, band[, 1], pch = 16, col = colours)
}
