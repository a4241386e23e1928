#' Plot a fit
#'
#' @param x A fit from [lark()].
#' @param type `"fit"` draws the data, the posterior mean and its band. `"atoms"` draws each atom's
#'   place and width, sized by its coefficient. `"trace"` draws the chains.
#' @param interval The band of `type = "fit"`, as in [predict.lark()].
#' @param level The probability of the band.
#' @param ... Arguments for [graphics::plot()], such as `main`. An `xlim` beyond the data shows the
#'   forecast.
#' @return `x`, invisibly.
#' @examples
#' fit <- lark(dist ~ speed, cars, seed = 1)
#' plot(fit)
#' plot(fit, interval = "prediction", xlim = c(0, 35))
#' plot(fit, "atoms")
#' plot(fit, "trace")
#' @export
plot.lark <- function(x, type = "fit", interval = "credible", level = 0.95, ...) {
  check_fit(x)
  switch(check_choice(type, c("fit", "atoms", "trace")),
    fit = plot_fit(x, check_choice(interval, names(intervals)), check_between(level, 0, 1), ...),
    atoms = plot_atoms(x, ...),
    trace = plot_trace(x, ...)
  )
  invisible(x)
}

ink <- list(line = "#0B4F8A", band = "#A9CBE8", data = "#555555")

palette_of <- function(count) {
  okabe_ito <- grDevices::palette.colors(9)[c(6, 7, 4, 8, 2, 3, 1, 9)]
  if (count <= 8) unname(okabe_ito[seq_len(count)]) else grDevices::hcl.colors(count, "Dark 3")
}

# Opens an empty plot. The user's arguments win over the defaults.
canvas <- function(x, y, defaults, ...) {
  arguments <- utils::modifyList(c(defaults, list(type = "n", bty = "l")), list(...))
  do.call(graphics::plot, c(list(x, y), arguments), quote = TRUE)
}

plot_fit <- function(fit, interval, level, xlim = NULL, ...) {
  input <- fit$scales$inputs[[1]]
  in_units <- function(x) as_class_of(restore(x, input), input$prototype)
  data <- training_data(fit)
  x <- data$inputs[, 1]
  y <- restore(data$y - data$offset, fit$scales$response)
  ends <- if (is.null(xlim)) c(0, 1) else standardise(as_numbers(xlim, "`xlim`", 1:2), input)
  shown <- x >= min(ends) & x <= max(ends)
  grid <- sort(c(seq(ends[1], ends[2], length.out = 600), intersect(x[spread_rows(data, 1500)], x[shown])))
  design <- list(inputs = cbind(grid), offset = 0 * grid, weights = 0 * grid + 1)
  quantity <- if (interval == "prediction") "observation" else "mean"
  band <- predict_design(fit, design, quantity, intervals[[interval]], level = level)

  response <- paste0(names(fit$frame)[1], if (any(data$offset != 0)) " less offset")
  defaults <- list(xlab = input$name, ylab = response, xlim = in_units(ends))
  canvas(in_units(ends), range(band, y[shown]), defaults, ...)
  draw_band(in_units(grid), band, function() draw_points(in_units(x[shown]), y[shown]))
}

# The band, then whatever `between()` draws, then the mean.
draw_band <- function(x, band, between = invisible) {
  if (ncol(band) == 3) {
    graphics::polygon(c(x, rev(x)), c(band[, 2], rev(band[, 3])), col = ink$band, border = NA)
  }
  between()
  graphics::lines(x, band[, 1], col = ink$line, lwd = 2)
}

draw_points <- function(x, y) {
  crowding <- min(1, (300 / length(x))^0.3)
  colour <- grDevices::adjustcolor(ink$data, 0.8 * crowding)
  graphics::points(x, y, pch = if (length(x) > 20000) "." else 16, cex = 0.7 * crowding, col = colour)
}

plot_atoms <- function(fit, ...) {
  input <- fit$scales$inputs[[1]]
  atoms <- lark_atoms(fit)
  atoms <- atoms[(atoms$draw - 1) %% ceiling(nrow(atoms) / 4000) == 0, ]
  generators <- fit$model$fields[[1]]$generators
  kernels <- unique(vapply(generators, `[[`, "", "name"))
  widths <- range(lapply(generators, `[[`, "width")) * input$scale
  # Steps have no width, and stand along the bottom.
  atoms$width[is.na(atoms$width)] <- widths[1] / 1.5
  ends <- as_class_of(restore(c(-0.05, 1.05), input), input$prototype)
  old <- graphics::par(mar = graphics::par("mar") + c(0, 0, 0, 2 + max(nchar(kernels)) / 2.5))
  on.exit(graphics::par(old))
  canvas(ends, widths / c(1.5, 1), list(xlab = input$name, ylab = "width", log = "y"), ...)
  colours <- palette_of(length(kernels))
  size <- pmin(0.2 + 0.7 * sqrt(abs(atoms$coefficient) / fit$scales$response$scale), 2)
  faded <- grDevices::adjustcolor(colours, 0.3)[match(atoms$kernel, kernels)]
  graphics::points(atoms$location, atoms$width, pch = 16, cex = size, col = faded)
  graphics::legend(
    "topleft", kernels,
    inset = c(1, 0), xpd = NA, bty = "n", pch = 16, col = colours, cex = 0.9
  )
}

plot_trace <- function(fit, ...) {
  data <- training_data(fit)
  design <- design_rows(data, spread_rows(data, 3))
  input <- fit$scales$inputs[[1]]
  curve <- t(predict_design(fit, design, "mean", "draws"))
  at <- as_class_of(restore(design$inputs[, 1], input), input$prototype)
  colnames(curve) <- paste0("f(", format(at, digits = 3, trim = TRUE), ")")
  draws <- cbind(parameter_draws(fit)[, c("sigma", "atoms", "epsilon"), drop = FALSE], curve)
  old <- graphics::par(mfcol = c(ceiling(ncol(draws) / 2), 2), mar = c(4, 4, 1, 1))
  on.exit(graphics::par(old))
  for (i in seq_len(ncol(draws))) {
    chains <- matrix(draws[, i], ncol = length(fit$chains))
    canvas(c(1, nrow(chains)), range(chains), list(xlab = "draw", ylab = colnames(draws)[i]), ...)
    graphics::matlines(chains, lty = 1, col = grDevices::adjustcolor(palette_of(ncol(chains)), 0.7))
  }
}
