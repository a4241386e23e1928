# Pilot estimates from a spectrum, which set the scales of its priors.

# A Gaussian's full width at half height, in standard deviations.
half_height_width <- sqrt(8 * log(2))

# At some `knots`: the points' `spacings` and the peaks' likely `widths`, whose logs have the prior `sd`.
# `smooth` is the least width of the background.
# `faintest` and `tallest` are the coefficients of a peak of one standard error, and of the largest.
pilot_spectrum <- function(mz, y, resolution) {
  defaults <- spectrum_defaults
  y <- as.vector(rowsum(y, mz) / rowsum(rep(1, length(y)), mz))
  mz <- sort(unique(mz))
  n <- length(mz)
  half <- max(n %/% defaults$baseline_divisor, min(defaults$baseline_points, n %/% 3))
  baseline <- pmax(stats::runmed(y, 2 * half + 1, endrule = "constant"), defaults$least_baseline * mean(y))
  dispersion <- max(mean(winsorise(diff(y) / sqrt(baseline[-1]))^2) / 2, defaults$least_dispersion * mean(y))
  if (is.null(resolution)) resolution <- rough_resolution(mz, y - baseline) * defaults$pilot_resolution
  correlation <- unwrap(rust_pilot_correlation(list(readings = sqrt(y))))
  at <- even_rows(n, defaults$knots)
  spacings <- diff(mz[at]) / diff(at)
  spacings <- (c(spacings[1], spacings) + c(spacings, spacings[length(spacings)])) / 2
  widths <- pmax(spacings, pmax(mz[at], mz[n %/% 20]) / (half_height_width * sqrt(prod(resolution))))
  reference <- stats::median(widths)
  long_run <- dispersion * (1 + correlation) / (1 - correlation)^2
  errors <- sqrt(long_run * baseline[at] * spacings * widths / sqrt(pi)) / reference
  smooth <- defaults$background_width * diff(range(mz))
  list(
    correlation = correlation, points = n, range = range(mz), knots = mz[at], spacings = spacings, widths = widths,
    reference = reference,
    sd = diff(log(resolution)) / 4, faintest = stats::median(errors), level = stats::median(baseline),
    smooth = min(smooth[2], max(smooth[1], defaults$background_peaks * widths)),
    tallest = max((y - baseline) * stats::approx(mz[at], widths, mz)$y) / reference
  )
}

# The typical resolution of the tallest peaks, or that of a few points if none stands out.
rough_resolution <- function(mz, excess) {
  defaults <- spectrum_defaults
  smooth <- stats::runmed(excess, 3)
  noise <- stats::ave(c(0, abs(diff(excess))), runs_of(length(mz), 400, 60))
  score <- smooth / pmax(noise, mean(noise) / 3, .Machine$double.xmin)
  least <- max(defaults$least_score, max(score) * defaults$score_share)
  found <- numeric()
  while (length(found) < defaults$pilot_peaks && max(score) > least) {
    apex <- which.max(score)
    low <- c(1, which(smooth < smooth[apex] / 2), length(mz))
    ends <- low[min(findInterval(apex, low), length(low) - 1) + 0:1]
    found <- c(found, mz[apex] / diff(mz[ends]))
    score[abs(seq_along(mz) - apex) <= 2 * diff(ends)] <- 0
  }
  found <- found[found > 0 & is.finite(found)]
  if (length(found) == 0) found <- stats::median(mz) / (defaults$peak_points * stats::median(diff(mz)))
  stats::quantile(found, defaults$resolution_quantile, names = FALSE)
}

# The run of each of `n` points, for at most `most` runs of at least `size`.
runs_of <- function(n, size, most) ceiling(seq_len(n) * max(1, min(most, n %/% size)) / n)

winsorise <- function(x) {
  bound <- 5 * stats::quantile(abs(x), 0.7, names = FALSE)
  pmin(bound, pmax(-bound, x))
}
