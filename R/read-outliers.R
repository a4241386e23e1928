# Absurd readings, such as 9999 for a missing value. They set the scale of no prior.

# Whether each reading is absurd: far beyond all others, and not part of a peak. `x` holds the predictors.
is_absurd <- function(y, x) {
  distance <- abs(y - stats::median(y))
  absurd <- is_far(distance)
  if (!any(absurd) || ncol(x) == 0) {
    return(absurd)
  }
  # A real peak lifts the nearest rows too. A run of one repeated code is no peak.
  stands_out <- distance > 2 * stats::quantile(distance[!absurd], read_defaults$lifted_quantile)
  ranks <- apply(x, 2, rank)
  is_lifted <- function(row) {
    gaps <- replace(colSums(abs(t(ranks) - ranks[row, ])), row, Inf)
    near <- gaps <= sort(gaps, partial = 2)[2]
    is_alike <- stands_out & y != y[row] & (y > stats::median(y)) == (y[row] > stats::median(y))
    mean(is_alike[near]) >= read_defaults$lifted_share
  }
  lifted <- Filter(is_lifted, which(absurd))
  # Whatever is no larger than a real peak is believable.
  absurd & distance > read_defaults$far * max(0, distance[lifted])
}

# The few distances that are at least ten times the rest, by a gap that the tail of the rest does not explain.
# In a tail of index xi, the log of the ratio of the two largest values is exponential with mean xi. That index
# is estimated as by Hill (1975), from the next values down, so skewed data need a far wider gap.
is_far <- function(distance) {
  logs <- sort(log(distance[distance > 0]), decreasing = TRUE)
  depth <- min(read_defaults$most_tail, max(read_defaults$least_tail, length(logs) %/% read_defaults$rows_per_tail))
  is_gap <- function(count) {
    rest <- logs[count + seq_len(depth)]
    logs[count] - rest[1] > max(log(read_defaults$far), read_defaults$tail_gaps * mean(rest[-depth] - rest[depth]))
  }
  most <- min(read_defaults$most_far, ceiling(length(logs) / read_defaults$rows_per_far))
  counts <- if (length(logs) >= read_defaults$least_rows) Filter(is_gap, seq_len(most))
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
