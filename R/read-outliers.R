# Absurd readings, such as 9999 for a missing value. They set the scale of no prior.

# Whether each reading is absurd: far beyond all others, and not part of a peak. `x` holds the predictors.
is_absurd <- function(y, x) {
  distance <- abs(y - stats::median(y))
  absurd <- is_far(distance)
  if (!any(absurd) || ncol(x) == 0) {
    return(absurd)
  }
  # A real peak lifts the nearest rows too. A run of one repeated code is no peak.
  stands_out <- distance > 2 * stats::quantile(distance[!absurd], 0.95)
  ranks <- apply(x, 2, rank)
  is_lifted <- function(row) {
    gaps <- replace(colSums(abs(t(ranks) - ranks[row, ])), row, Inf)
    near <- gaps <= sort(gaps, partial = 2)[2]
    mean((stands_out & y != y[row] & (y > stats::median(y)) == (y[row] > stats::median(y)))[near]) >= 1 / 3
  }
  lifted <- Filter(is_lifted, which(absurd))
  # Whatever is no larger than a real peak is believable.
  absurd & distance > 10 * max(0, distance[lifted])
}

# The few distances that are at least ten times the rest, by a gap that the tail of the rest does not explain.
# In a tail of index xi, the log of the ratio of the two largest values is exponential with mean xi. That index
# is estimated as by Hill (1975), from the next values down, so skewed data need a far wider gap.
is_far <- function(distance) {
  logs <- sort(log(distance[distance > 0]), decreasing = TRUE)
  depth <- min(20, max(5, length(logs) %/% 5))
  is_gap <- function(count) {
    rest <- logs[count + seq_len(depth)]
    logs[count] - rest[1] > max(log(10), 8 * mean(rest[-depth] - rest[depth]))
  }
  counts <- if (length(logs) >= 8) Filter(is_gap, seq_len(min(100, ceiling(length(logs) / 20))))
  log(distance) >= min(Inf, logs[counts])
}

warn_of_absurd <- function(absurd, frame) {
  if (any(absurd)) {
    rows <- rownames(frame)[absurd]
    warn(
      "outlier", response_name(frame), " has ", counted(length(rows), "value"), " far beyond all others, in row ",
      toString(utils::head(rows, 5)), if (length(rows) > 5) " and more", ". Correct any mistake, set a code for a ",
      "missing value to NA, or use `family = \"student\"` in `lark()`, which expects outliers."
    )
  }
}
