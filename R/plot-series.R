#' Plot a series, its parts or its map
#'
#' @param x A fit from [lark_series()].
#' @param type What to draw:
#'   * `"series"`: Figure 4 of Clyde and Wolpert (2007). The readings, the posterior mean, and a band
#'     for new readings, in a panel for each pollutant.
#'   * `"terms"`: the fields that sum to the mean.
#'   * `"map"`: the mean near the sites, with these and, as circles of their radius, the sources of a few draws.
#'   * any other type of [plot.lark()].
#' @param newdata Further rows to predict, such as later times. Any readings in them are drawn in orange.
#' @param site With `space`, the site whose series is shown: its number in the order of the data, or two
#'   coordinates.
#' @param pollutant The pollutants to show. For terms and maps, the first of them.
#' @param time The time of a map. `NULL` averages over the training times, and shows the steady sources.
#' @param interval,level The band, as in [predict.lark()]. Terms have credible bands. With
#'   `interval = "credible"`, a map has a second panel for the band's width.
#' @param ... Arguments for [graphics::plot()], such as `xlim`.
#' @return `x`, invisibly.
#' @inherit lark_series examples
#' @export
plot.lark_series <- function(x, type = "series", newdata = NULL, site = 1, pollutant = NULL, time = NULL,
                             interval = "prediction", level = 0.9, ...) {
  x <- open_fit(x)
  type <- check_choice(type, c("series", plot_types))
  if (!type %in% c("series", "terms", "map")) {
    return(NextMethod())
  }
  check_between(level, 0, 1)
  interval <- check_interval(interval, "response")
  levels <- chosen_marks(x, pollutant)
  if (type == "map") {
    options <- list(summary = if (interval == "prediction") "mean" else intervals[[interval]], level = level)
    plot_map(x, options, time = time, pollutant = pollutant, ...)
  } else if (type == "terms") {
    local_rows(length(x$components))
    options <- list(summary = "pointwise", level = level)
    lapply(x$components, plot_term.lark_sources, x, options, site = site, pollutant = pollutant, ...)
  } else {
    local_rows(length(levels))
    options <- list(summary = intervals[[interval]], level = level)
    lapply(levels, plot_one_series, x, newdata, site, quantity_for(interval), options, ...)
  }
  invisible(x)
}

# The rows of a frame for one site and one pollutant, in order of time.
series_rows <- function(fit, frame, site, level, input = time_input(fit)) {
  kept <- rep(TRUE, nrow(frame))
  if (!is.na(level)) kept <- as.character(frame[[series_marks(fit)$name]]) == level
  columns <- labels_of(plane_of(fit))
  if (length(columns) > 0) {
    sites <- unique(fit$frame[columns])
    if (length(site) != 2) site <- unlist(sites[check_count(site, most = nrow(sites)), ])
    kept <- kept & frame[[columns[1]]] == site[1] & frame[[columns[2]]] == site[2]
  }
  frame <- frame[which(kept), , drop = FALSE]
  frame[order(frame[[input$name]]), , drop = FALSE]
}

# New rows as a frame, with their readings as the first column if they have any.
series_forecast_frame <- function(fit, newdata, level) {
  marks <- series_marks(fit)
  newdata <- as.data.frame(newdata, optional = TRUE)
  is_wide <- lacks_pollutant(fit, newdata)
  response <- if (is_wide) as.name(level) else fit$blueprint$terms[[2]]
  is_known <- all(all.vars(response) %in% names(newdata))
  newdata <- in_training_measures(fit$blueprint, newdata)
  y <- if (is_known) eval(response, newdata, environment(fit$blueprint$terms)) else rep(NA, nrow(newdata))
  y <- plain_column(y, response_name(fit$frame))
  cbind(y, read_new(fit$blueprint, if (is_wide) with_pollutant(newdata, marks, level) else newdata))
}

plot_one_series <- function(level, fit, newdata, site, quantity, options, xlim = NULL, ...) {
  input <- time_input(fit)
  frames <- c(list(fit$frame), if (!is.null(newdata)) list(series_forecast_frame(fit, newdata, level)))
  spans <- lapply(frames, function(frame) {
    frame <- series_rows(fit, frame, site, level)
    band <- predict_design(fit, new_design(fit, frame), quantity, options)
    list(time = input_numbers(frame, input), y = as.numeric(frame[[1]]), band = band)
  })
  time <- unlist(lapply(spans, `[[`, "time"))
  if (length(time) == 0) {
    abort("argument", "There is no row for this `site`.")
  }
  ends <- if (is.null(xlim)) range(time, na.rm = TRUE) else as_numbers(xlim, "`xlim`", 1:2)
  shown <- function(span) cbind(span$y, span$band)[which(span$time >= min(ends) & span$time <= max(ends)), ]
  ends <- as_class_of(ends, input$prototype)
  labels <- list(xlab = input$name, ylab = if (is.na(level)) names(fit$frame)[1] else level, xlim = ends)
  canvas(ends, range(0, lapply(spans, shown), finite = TRUE), labels, ...)
  for (span in spans) draw_runs(span$time, span$band)
  for (i in seq_along(spans)) draw_points(spans[[i]]$time, spans[[i]]$y, c(ink$data, ink$accent)[i], length(time))
  if (max(time, na.rm = TRUE) > max(spans[[1]]$time, -Inf)) graphics::abline(v = max(spans[[1]]$time, -Inf), lty = 2)
}

# A band for each run of times with no long gap.
draw_runs <- function(time, band) {
  rows <- which(!is.na(band[, 1]))
  steps <- diff(time[rows])
  is_gap <- steps > plot_defaults$gap_steps * stats::median(steps)
  for (run in split(rows, cumsum(c(TRUE, is_gap))[seq_along(rows)])) {
    draw_band(time[run], band[run, , drop = FALSE], lwd = 1)
  }
}

# A field's course at one site, or its map if it has no time.
#' @export
plot_term.lark_sources <- function(component, fit, options, site = 1, pollutant = NULL, ...) {
  if (is.null(time_input(fit))) {
    variables <- intersect(options$variables, labels_of(plane_of(fit)))
    return(plot_map(fit, list(summary = "mean"), variables, NULL, pollutant, ...))
  }
  input <- time_input(fit)
  frame <- series_rows(fit, fit$frame, site, chosen_marks(fit, pollutant)[1])
  band <- predict_component(fit, component, new_design(fit, frame), options[c("summary", "level")])
  time <- input_numbers(frame, input)
  canvas(as_class_of(range(time), input$prototype), range(0, band), list(xlab = "", ylab = component$label), ...)
  draw_runs(time, band)
}
