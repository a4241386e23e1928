#' The probability of exceeding a limit
#'
#' New readings are simulated from each draw, with their errors and, beyond the data, with new episodes.
#'
#' @param fit A fit from [lark_series()].
#' @param newdata The times, with any places and weather. `NULL` means the training rows.
#' @param limit The limit. With several pollutants, one for each, or a named vector for some.
#' @param daily Whether the limit is on each calendar day's mean of the rows given, on the clock of the
#'   training data, and not on single readings.
#' @return A data frame of the time or the day, any place and pollutant, and the `probability` of a value above the
#'   limit. For days, `readings` counts the rows that were averaged.
#' @inherit lark_series examples
#' @export
lark_exceedance <- function(fit, newdata = NULL, limit, daily = FALSE) {
  fit <- open_fit(fit)
  if (!inherits(fit, "lark_series")) {
    abort("argument", "`fit` must come from `lark_series()`.")
  }
  marks <- series_marks(fit)
  limit <- check_limits(limit, marks$levels)
  frame <- exceedance_frame(fit, newdata, names(limit))
  check_draws_size(fit, frame)
  readings <- predict_design(fit, new_design(fit, frame), "replicate", list(summary = "draws"))
  table <- frame[c(time_input(fit)$name, labels_of(plane_of(fit)), marks$name)]
  if (check_flag(daily)) {
    table[[1]] <- calendar_days(table[[1]], time_input(fit))
    key <- do.call(paste, unname(lapply(table, function(x) match(x, x))))
    is_known <- !is.na(readings[, 1])
    counts <- as.vector(rowsum(as.numeric(is_known), key, reorder = FALSE))
    readings <- rowsum(readings, key, reorder = FALSE, na.rm = TRUE) / counts
    table <- cbind(table[!duplicated(key), , drop = FALSE], readings = counts)
  }
  if (!is.null(marks)) limit <- limit[as.character(table[[marks$name]])]
  `rownames<-`(cbind(table, probability = unname(rowMeans(readings > limit))), NULL)
}

check_limits <- function(limit, levels) {
  is_named <- !is.null(levels) && !is.null(names(limit))
  if (!is.numeric(limit) || anyNA(limit) || !is_named && length(limit) != max(1, length(levels))) {
    abort("argument", "`limit` must be one number for each pollutant.")
  }
  stats::setNames(limit, if (is_named) vapply(names(limit), check_choice, "", levels, "names(limit)") else levels)
}

exceedance_frame <- function(fit, newdata, levels) {
  marks <- series_marks(fit)
  if (lacks_pollutant(fit, newdata)) {
    newdata <- do.call(rbind, lapply(levels, with_pollutant, newdata = newdata, groups = marks))
  }
  frame <- if (is.null(newdata)) fit$frame else read_new(fit$blueprint, newdata)
  if (is.null(marks)) frame else frame[marks$levels[level_codes(frame, marks)] %in% levels, , drop = FALSE]
}

calendar_days <- function(time, input) {
  switch(column_kind(input$prototype),
    "date" = time,
    "date-time" = as.Date(as.POSIXlt(.POSIXct(as.numeric(time)), tz = clock_zone(input$prototype))),
    abort("argument", "Daily means need times that are dates or date-times.")
  )
}
