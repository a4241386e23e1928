# Narrow features that stand out in the data, at which the sampler aims some of its births.

with_hints <- function(fit, rows) {
  if (ncol(rows$inputs) > 1 || length(rows$y) < 400) {
    return(fit)
  }
  hints <- find_hints(rows)
  fit$model$fields <- lapply(
    fit$model$fields, function(field) `[[<-`(field, "space", c(field$space, list(hints = hints)))
  )
  fit
}

# The locations and widths, in turn, of up to 24 runs of rows that differ most from the runs on both sides.
find_hints <- function(rows) {
  x <- rows$inputs[, 1]
  sums <- cumsum(c(0, rows$y))
  noise <- stats::sd(diff(rows$y)) / sqrt(2)
  scan <- function(size) {
    z <- abs(diff(sums, size, differences = 3)) / (noise * sqrt(6 * size))
    high <- which(z > 4.5)
    data.frame(z = z[high], start = x[high + size - 1], end = x[high + 2 * size])
  }
  runs <- do.call(rbind, lapply(3^seq(0, log(length(x) / 100, 3)), scan))
  runs <- runs[runs$end > runs$start, ]
  hints <- numeric()
  while (nrow(runs) > 0 && length(hints) < 2 * 24) {
    best <- runs[which.max(runs$z), ]
    span <- best$end - best$start
    hints <- c(hints, best$start + span / 2, span / 3)
    runs <- runs[runs$end < best$start - span | runs$start > best$end + span, ]
  }
  hints
}
