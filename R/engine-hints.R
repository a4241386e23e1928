# What stands out in the data, at which the sampler aims some of its births: narrow features along one
# predictor, and directions among several.
with_hints <- function(fit, rows) {
  features <- if (ncol(rows$inputs) == 1 && length(rows$y) >= 400) find_features(rows)
  for (component in fields_of(fit)) {
    space <- component$space
    space$hints <- features
    if (is_table(component) && component$role == "mean") {
      sample <- design_rows(rows, even_rows(length(rows$y), 2000))
      y <- if (fit$family$name == "multiclass") sample$y == component$predictor - 1 else sample$y
      ranked <- sample$inputs[, component$inputs[c(FALSE, TRUE)], drop = FALSE]
      space$directions <- find_directions(ranked, y, space$levels == 0)
    }
    fit$components[[match(component$name, names_of(fit$components))]]$space <- space
  }
  fit
}

# Two directions, in standard deviations of the numeric variables: that of least squares, and the
# principal Hessian direction of its residuals (Li 1992). Many variables would leave both mostly noise.
find_directions <- function(x, y, is_numeric) {
  is_used <- is_numeric & apply(x, 2, Negate(is_constant))
  if (sum(is_used) < 2 || sum(is_used) > min(200, length(y) / 2)) {
    return(NULL)
  }
  x <- scale(x[, is_used])
  whiten <- backsolve(chol(crossprod(x) / nrow(x) + diag(0.01, ncol(x))), diag(ncol(x)))
  x <- x %*% whiten
  slopes <- crossprod(x, y) / nrow(x)
  bends <- eigen(crossprod(x, x * drop(y - mean(y) - x %*% slopes)), symmetric = TRUE)
  directions <- matrix(0, length(is_used), 2)
  directions[is_used, ] <- whiten %*% cbind(slopes, bends$vectors[, which.max(abs(bends$values))])
  c(directions)
}

# The locations and widths, in turn, of up to 24 runs of rows that differ most from the runs on both sides.
find_features <- function(rows) {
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
