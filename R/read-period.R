# Periods, in a column's own units or in words.

seconds_in <- c(second = 1, minute = 60, hour = 3600, day = 86400, week = 604800, year = 365.2425 * 86400)

# `scale` is the period in the units of `as_numbers()`. A period in words follows the clock of `zone`.
read_period <- function(period, x, name = "period") {
  unit <- unname(c(date = 86400, "date-time" = 1, duration = 1)[column_kind(x)])
  if (is.na(unit) || is.numeric(period)) {
    return(list(scale = check_between(period, name = name) * if (inherits(x, "difftime")) difftime_seconds(x) else 1))
  }
  if (inherits(period, "difftime")) {
    return(list(scale = check_between(as.numeric(period, units = "secs"), name = name) / unit))
  }
  list(scale = period_seconds(period, name) / unit, zone = if (inherits(x, "POSIXt")) clock_zone(x))
}

# Times with no zone of their own are read on this machine's clock, which the fit must remember.
clock_zone <- function(x) {
  zone <- c(attr(x, "tzone"), "")[1]
  if (zone == "") zone <- suppressWarnings(Sys.timezone())
  if (is.na(zone)) "" else zone
}

difftime_seconds <- function(x) as.numeric(.difftime(1, units(x)), units = "secs")

period_seconds <- function(period, name) {
  words <- if (is.character(period) && length(period) == 1) strsplit(trimws(period), " +")[[1]] else ""
  count <- if (length(words) == 2) suppressWarnings(as.numeric(words[1])) else 1
  unit <- check_choice(sub("s$", "", words[length(words)]), names(seconds_in), name)
  check_between(if (length(words) <= 2) count, name = name) * seconds_in[[unit]]
}

# The share of its period that each value has passed, rounded so that equal phases tie.
phase_of <- function(values, input) {
  if (!is.null(input$zone)) {
    clock <- as.POSIXlt(.POSIXct(values), tz = input$zone)
    values <- 86400 * as.numeric(as.Date(clock)) + 3600 * clock$hour + 60 * clock$min + clock$sec
  }
  round((values / input$scale) %% 1, 9) %% 1
}
