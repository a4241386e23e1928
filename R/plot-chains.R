# Plots of the draws themselves.

plot_atoms <- function(component, fit, ...) {
  input <- fit$inputs[[axis_place(component)]]
  atoms <- field_atoms(component, fit)
  atoms <- atoms[(atoms$draw - 1) %% ceiling(nrow(atoms) / plot_defaults$atoms) == 0, ]
  generators <- component$generators
  kernels <- unique(labels_of(generators))
  widths <- range(lapply(generators, `[[`, "width")) * input$scale
  if (input$kind == "phase") atoms$location <- atoms$location / phase_unit(input)$size
  # Steps have no width, and stand along the bottom.
  atoms$width[is.na(atoms$width)] <- widths[1] / 1.5
  ends <- shown_values(c(-0.05, 1.05), input)
  old <- graphics::par(mar = graphics::par("mar") + c(0, 0, 0, 2 + max(nchar(kernels)) / 2.5))
  on.exit(graphics::par(old))
  canvas(ends, widths / c(1.5, 1), list(xlab = axis_label(input), ylab = "width", log = "y"), ...)
  colours <- palette_of(length(kernels))
  size <- pmin(0.2 + 0.7 * sqrt(abs(atoms$coefficient) / unit_of(fit, component)), 2)
  faded <- grDevices::adjustcolor(colours, 0.3)[match(atoms$kernel, kernels)]
  graphics::points(atoms$location, atoms$width, pch = 16, cex = size, col = faded)
  graphics::legend(
    "topleft", kernels,
    inset = c(1, 0), xpd = NA, bty = "n", pch = 16, col = colours, cex = 0.9
  )
}

plot_trace <- function(fit, ...) {
  rows <- summary_rows(fit, 3)
  curve <- t(predict_design(fit, design_rows(training_design(fit), rows), "mean", list(summary = "draws")))
  colnames(curve) <- paste("fit at row", rownames(fit$frame)[rows])
  draws <- identified_draws(fit)
  draw_traces(cbind(draws[, seq_len(min(plot_defaults$traces, ncol(draws))), drop = FALSE], curve), fit, ...)
}

draw_traces <- function(draws, fit, ...) {
  local_panels(ncol(draws))
  for (i in seq_len(ncol(draws))) {
    chains <- matrix(draws[, i], ncol = length(fit$chains))
    canvas(c(1, nrow(chains)), range(chains), list(xlab = "draw", ylab = colnames(draws)[i]), ...)
    graphics::matlines(chains, lty = 1, col = grDevices::adjustcolor(palette_of(ncol(chains)), 0.7))
  }
}
