# Plots of a fit with several predictors.

plot_inclusion <- function(fit, variables, ...) {
  table <- lark_inclusion(fit)
  table <- table[rev(match(chosen_variables(fit, variables, plot_defaults$bars, table), table$term)), ]
  at <- seq_len(nrow(table))
  withr::local_par(list(mar = c(4, 1.5 + min(20, max(nchar(table$term))) / 2, 2.5, 1)))
  labels <- list(xlab = "", ylab = "", yaxt = "n")
  canvas(c(0, max(1, table$importance)), c(0.5, nrow(table) + 0.5), labels, ...)
  graphics::axis(2, at, strtrim(table$term, 20), las = 1, tick = FALSE, cex.axis = 0.85, gap.axis = 0)
  graphics::rect(0, at - 0.35, table$probability, at + 0.35, col = ink$band, border = NA)
  graphics::points(table$importance, at, pch = 16, col = ink$line)
  draw_top_legend(c("inclusion probability", "importance"), pch = 15:16, col = c(ink$band, ink$line), pt.cex = 2:1)
}

# The predictors that the user names, or else the `count` most important of `among`.
chosen_variables <- function(fit, variables, count, table = lark_inclusion(fit), among = mean_columns(fit)) {
  if (length(among) == 0) {
    abort("argument", "This fit has no predictor that this plot can show.")
  }
  if (!is.null(variables)) {
    return(vapply(variables, check_choice, "", choices = among, name = "variables", USE.NAMES = FALSE))
  }
  utils::head(intersect(c(table$term[order(-table$importance)], among), among), count)
}

plain_columns <- function(fit, keep = function(x) TRUE) {
  Filter(function(name) NCOL(fit$frame[[name]]) == 1 && keep(fit$frame[[name]]), input_columns(fit))
}

column_grid <- function(fit, name, count) {
  x <- fit$frame[[name]][shown_response(fit)$rows]
  if (is_categorical(x)) {
    return(text_levels(x))
  }
  values <- sort(unique(as_numbers(x, "", NULL)))
  as_class_of(if (length(values) <= 2) values else seq(min(values), max(values), length.out = count), x)
}

# Partial dependence (Friedman 2001): for each row of `grid`, each draw's prediction averaged over
# up to `count` of the training rows `data`, with the grid's columns set. `what` is the quantity and its options.
partial_dependence <- function(fit, data, grid, count, what) {
  rows <- if (all(input_columns(fit) %in% names(grid))) 1 else even_rows(length(data$y), count)
  point <- rep(seq_len(nrow(grid)), each = length(rows))
  design <- design_rows(data, rep(rows, nrow(grid)))
  design$offset[] <- fit$response$shift
  for (i in which(names_of(fit$inputs) %in% names(grid))) {
    design$inputs[, i] <- encode(with_partner(grid, fit$inputs[[i]], fit), fit$inputs[[i]])[point]
  }
  draws <- some_draws(fit, plot_defaults$draws)
  values <- do.call(evaluate, c(list(fit, design, summary = "draws", draws = draws), what))
  rowsum(values, point) / length(rows)
}

# A longitude needs a latitude, and a wind's speed a direction. A grid that lacks it takes a middle one.
with_partner <- function(grid, input, fit) {
  for (name in setdiff(input$partner, names(grid))) {
    grid[[name]] <- stats::quantile(fit$frame[[name]], 0.5, names = FALSE, type = 1)
  }
  grid
}

# What the effects of predictors are measured on: the mean, or the probability of one class.
shown_mean <- function(fit, class) {
  if (!has_several_means(fit$family)) {
    return(list(what = list(quantity = "mean"), label = shown_response(fit)$label))
  }
  classes <- levels(fit$family$classes)
  class <- if (is.null(class)) classes[1] else check_choice(class, classes)
  list(what = list(quantity = "mean", which = match(class, classes)), label = paste("probability of", class))
}

plot_effects <- function(fit, variables, class, options, ...) {
  among <- intersect(plain_columns(fit), mean_columns(fit))
  variables <- chosen_variables(fit, variables, plot_defaults$effects, among = among)
  shown <- shown_mean(fit, class)
  bands <- lapply(variables, effect_band, fit = fit, data = training_rows(fit), what = shown$what, options = options)
  local_panels(length(variables))
  labels <- list(ylab = shown$label, ylim = range(bands))
  Map(function(name, band) draw_partial(fit, name, band, labels, ...), variables, bands)
}

effect_band <- function(fit, data, name, what, options) {
  grid <- list2DF(stats::setNames(list(column_grid(fit, name, plot_defaults$effect_points)), name))
  band <- band_of(t(partial_dependence(fit, data, grid, plot_defaults$effect_rows, what)), options$level)
  shown_band(band, options)
}

draw_partial <- function(fit, name, band, labels, ...) {
  grid <- column_grid(fit, name, plot_defaults$effect_points)
  if (is_categorical(grid) || length(grid) == 2) {
    draw_intervals(as.character(grid), band, c(labels, xlab = name), ...)
  } else {
    draw_effect(grid, band, observed_values(fit, name), c(labels, xlab = name), ...)
  }
}

observed_values <- function(fit, name) as_class_of(as_numbers(fit$frame[[name]], "", NULL), fit$frame[[name]])

# `shown` is as from `shown_mean()`, with an optional `unit`.
plot_surface <- function(fit, variables, shown, ..., data = training_rows(fit)) {
  variables <- chosen_variables(fit, variables, 2, among = plain_columns(fit, Negate(is_categorical)))
  if (length(unique(variables)) != 2) {
    abort("argument", "A surface needs two numeric predictors.")
  }
  axes <- lapply(stats::setNames(nm = variables), column_grid, fit = fit, count = plot_defaults$surface_points)
  z <- rowMeans(partial_dependence(fit, data, expand.grid(axes), plot_defaults$surface_rows, shown$what))
  z <- matrix(c(shown$unit, 1)[1] * z, length(axes[[1]]))
  labels <- list(xlab = variables[1], ylab = variables[2], main = shown$label, xaxs = "i", yaxs = "i")
  canvas(range(axes[[1]]), range(axes[[2]]), labels, ...)
  draw_surface(lapply(axes, as.numeric), z)
  draw_points(observed_values(fit, variables[1]), observed_values(fit, variables[2]))
}

plot_scales <- function(fit, variables, ...) {
  scales <- do.call(c, lapply(fields_of(fit), radial_scales, fit = fit))
  if (length(scales) == 0) {
    abort("argument", "Only radial kernels have scales, and this fit has none.")
  }
  lambda <- scales[[1]]$lambda
  ranking <- list(term = colnames(lambda), importance = colMeans(lambda))
  lambda <- lambda[, chosen_variables(fit, variables, plot_defaults$traces, ranking, colnames(lambda)), drop = FALSE]
  colnames(lambda) <- paste("lambda of", colnames(lambda))
  do.call(draw_traces, c(list(lambda, fit), utils::modifyList(list(ylim = range(0, lambda)), list(...))))
}
