#' Plot a fit
#'
#' @param x A fit from [lark()].
#' @param type `"fit"` draws the data, the posterior mean and its band, against the one predictor;
#'   for a prior it adds some draws. `"terms"` draws a panel for each component, on the link scale.
#'   `"atoms"` draws each atom's place and width, sized by its coefficient. `"trace"` draws the
#'   chains. `NULL` picks between the first two.
#' @param interval The band, as in [predict.lark()].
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
plot.lark <- function(x, type = NULL, interval = "credible", level = 0.95, ...) {
  has_one_axis <- length(input_columns(check_fit(x))) == 1 && x$inputs[[1]]$kind != "level"
  if (is.null(type)) type <- if (has_one_axis && length(components_with(x, role = "mean")) == 1) "fit" else "terms"
  type <- check_choice(type, c("fit", "terms", "atoms", "trace"))
  if (type == "fit" && !has_one_axis) {
    abort("argument", "`type = \"fit\"` needs a single predictor. Use `type = \"terms\"`.")
  }
  interval <- check_interval(interval, if (type == "terms") "terms" else "response")
  options <- list(summary = intervals[[interval]], level = check_between(level, 0, 1))
  panels <- switch(type, terms = x$components, atoms = fields_of(x))
  local_panels(length(panels))
  switch(type,
    fit = plot_fit(x, quantity_for(interval), options, ...),
    terms = lapply(panels, plot_term, fit = x, options = options, ...),
    atoms = lapply(panels, plot_atoms, fit = x, ...),
    trace = plot_trace(x, ...)
  )
  invisible(x)
}

# Even points between `ends`, and a spread of the data's own, so that narrow features show.
plot_grid <- function(x, ends) {
  x <- sort(unique(x[x >= min(ends) & x <= max(ends)]))
  sort(c(seq(ends[1], ends[2], length.out = 600), x[unique(round(seq(1, length(x), length.out = min(1500, length(x)))))]))
}

plot_fit <- function(fit, quantity, options, xlim = NULL, ...) {
  input <- fit$inputs[[1]]
  in_class <- function(x) as_class_of(x, input$prototype)
  data <- shown_response(fit)
  x <- input_numbers(fit$frame, input)[data$rows]
  ends <- if (is.null(xlim)) range(x) else as_numbers(xlim, "`xlim`", 1:2)
  shown <- x >= min(ends) & x <= max(ends)
  grid <- in_class(plot_grid(x, ends))
  design <- new_design(fit, list2DF(stats::setNames(list(grid), input$name)), rep(data$weight, length(grid)))
  band <- predict_design(fit, design, quantity, options)
  examples <- if (fit$run$prior_only) {
    draws <- select_draws(all_draws(fit), seq_len(min(8, nrow(draw_index(fit)))))
    predict_design(fit, design, "mean", list(summary = "draws", draws = draws))
  }
  defaults <- list(xlab = input$name, ylab = data$label, xlim = in_class(ends))
  canvas(in_class(ends), range(band, examples, data$y[shown], finite = TRUE), defaults, ...)
  draw_band(grid, band, function() {
    if (is.null(examples)) draw_points(x[shown], data$y[shown]) else graphics::matlines(grid, examples, lty = 1, col = ink$data)
  })
}

# The responses as they would be with no offset, and the weight of a typical one.
shown_response <- function(fit) {
  response <- read_response(fit$frame, fit$family)
  rows <- response$weights > 0
  offset <- frame_offset(fit$frame)[rows]
  y <- response$y[rows]
  label <- if (fit$family$name == "binomial") "probability" else names(fit$frame)[1]
  list(
    y = switch(fit$family$link, identity = y - offset, log = y / exp(offset), y), rows = rows,
    weight = stats::median(response$weights[rows]), label = paste0(label, if (any(offset != 0)) " at zero offset")
  )
}
