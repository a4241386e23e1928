# The jumps, peaks and troughs of single draws, as `?lark_features` defines them. `curves` has a row for each point of
# a grid, and a column for each draw. An event has its `draw`, its `place` along the grid, and its `size`.

# A cycle is laid out three times, so that each of its events is seen with all that surrounds it.
curve_events <- function(curves, least, steps, phase = NULL) {
  count <- nrow(curves)
  if (!is.null(phase)) curves <- rbind(curves, curves, curves)
  troughs <- peak_events(-curves, least)
  troughs$size <- -troughs$size
  kinds <- list(jump = jump_events(curves, least, steps), peak = peak_events(curves, least), trough = troughs)
  events <- cbind(kind = rep(names(kinds), vapply(kinds, nrow, 1)), do.call(rbind, unname(kinds)))
  if (!is.null(phase)) events$place <- events$place - count
  events
}

# Stretches of 1, 2, 4 and so on up to `steps` are tried. Those that have the same steepest step are the same jump, and
# the one that stands out most gives its size.
jump_events <- function(curves, least, steps) {
  steps <- max(1, min(steps, (nrow(curves) - 1) %/% (2 * feature_defaults$flanks + 1)))
  lengths <- unique(c(2^(0:floor(log2(steps))), steps))
  jumps <- do.call(rbind, lapply(lengths, jumps_over, curves = curves, least = least))
  jumps <- jumps[order(jumps$blur), ]
  jumps[!duplicated(jumps$draw * nrow(curves) + jumps$place), c("draw", "place", "size")]
}

jumps_over <- function(steps, curves, least) {
  changes <- diff(curves, lag = steps)
  shifts <- steps * seq_len(feature_defaults$flanks)
  starts <- (max(shifts) + 1):(nrow(changes) - max(shifts))
  flanks <- lapply(c(-shifts, shifts), function(shift) changes[starts + shift, , drop = FALSE])
  trend <- Reduce(`+`, flanks) / length(flanks)
  sizes <- changes[starts, , drop = FALSE] - trend
  cells <- which(abs(sizes) >= least)
  blur <- do.call(pmax, lapply(flanks, function(flank) abs(flank[cells] - trend[cells]))) / abs(sizes[cells])
  is_sharp <- blur < feature_defaults$blur
  cells <- cells[is_sharp]
  where <- arrayInd(cells, dim(sizes))
  first <- starts[where[, 1]]
  within <- outer(first + (where[, 2] - 1) * nrow(curves), seq_len(steps) - 1, "+")
  rises <- matrix(curves[c(within) + 1] - curves[c(within)], ncol = steps) * sign(sizes[cells])
  place <- first + max.col(rises, "first") - 0.5
  data.frame(draw = where[, 2], place, size = sizes[cells], blur = blur[is_sharp])
}

peak_events <- function(curves, least) {
  peaks <- lapply(seq_len(ncol(curves)), function(draw) {
    # A level stretch counts as one point, at its middle. Only the ends and the turning points then matter.
    runs <- rle(curves[, draw])
    turns <- unique(c(1, 1 + which(diff(sign(diff(runs$values))) != 0), length(runs$values)))
    heights <- runs$values[turns]
    # Of two equal peaks the first is the higher, so that a shallow dip between them does not make both prominent.
    sizes <- pmin(falls(heights, `<`), rev(falls(rev(heights), `<=`)))
    places <- (cumsum(runs$lengths) - (runs$lengths - 1) / 2)[turns]
    cbind(draw, place = places, size = sizes)[sizes >= least & sizes > 0, , drop = FALSE]
  })
  as.data.frame(do.call(rbind, peaks))
}

# How far the curve falls to the left of each of its `heights`, while it stays `below` that height. A stack holds the
# points that nothing higher has yet hidden, each with the lowest ground between it and the one before.
falls <- function(heights, below) {
  lowest <- heights
  stack <- integer(length(heights))
  top <- 0
  for (i in seq_along(heights)) {
    while (top > 0 && below(heights[stack[top]], heights[i])) {
      lowest[i] <- min(lowest[i], lowest[stack[top]])
      top <- top - 1
    }
    top <- top + 1
    stack[top] <- i
  }
  heights - lowest
}
