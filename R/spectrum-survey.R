# A first look at a spectrum, which sets the scales of its priors.

# A Gaussian's full width at half height, in standard deviations.
half_height_width <- sqrt(8 * log(2))

# At six `knots`: the points' `spacings` and the peaks' likely `widths`, whose logs have the prior `sd`.
# `smooth` is the least width of the background.
# `faintest` and `tallest` are the coefficients of a peak of one standard error, and of the largest.
survey_spectrum <- function(mz, y, resolution) {
  y <- as.vector(rowsum(y, mz) / rowsum(rep(1, length(y)), mz))
  mz <- sort(unique(mz))
  n <- length(mz)
  baseline <- pmax(stats::runmed(y, 2 * max(n %/% 40, min(75, n %/% 3)) + 1, endrule = "constant"), 1e-3 * mean(y))
  dispersion <- max(mean(winsorise(diff(y) / sqrt(baseline[-1]))^2) / 2, 1e-8 * mean(y))
  if (is.null(resolution)) resolution <- rough_resolution(mz, y - baseline) * c(1 / 4, 4)
  correlation <- unwrap(rust_pilot_correlation(list(readings = sqrt(y))))
  at <- even_rows(n, 6)
  spacings <- diff(mz[at]) / diff(at)
  spacings <- (spacings[c(1, 1:5)] + spacings[c(1:5, 5)]) / 2
  widths <- pmax(spacings, pmax(mz[at], mz[n %/% 20]) / (half_height_width * sqrt(prod(resolution))))
  reference <- stats::median(widths)
  long_run <- dispersion * (1 + correlation) / (1 - correlation)^2
  errors <- sqrt(long_run * baseline[at] * spacings * widths / sqrt(pi)) / reference
  list(
    correlation = correlation, points = n, range = range(mz), knots = mz[at], spacings = spacings, widths = widths,
    reference = reference,
    sd = diff(log(resolution)) / 4, faintest = stats::median(errors), level = stats::median(baseline),
    smooth = min(0.25 * diff(range(mz)), max(0.008 * diff(range(mz)), 5 * widths)),
    tallest = max((y - baseline) * stats::approx(mz[at], widths, mz)$y) / reference
  )
}

# The typical resolution of the tallest peaks, or that of 15 points if none stands out.
rough_resolution <- function(mz, excess) {
  smooth <- stats::runmed(excess, 3)
  noise <- stats::ave(c(0, abs(diff(excess))), runs_of(length(mz), 400, 60))
  score <- smooth / pmax(noise, mean(noise) / 3, .Machine$double.xmin)
  least <- max(6, max(score) / 10)
  found <- numeric()
  while (length(found) < 15 && max(score) > least) {
    apex <- which.max(score)
    low <- c(1, which(smooth < smooth[apex] / 2), length(mz))
    ends <- low[min(findInterval(apex, low), length(low) - 1) + 0:1]
    found <- c(found, mz[apex] / diff(mz[ends]))
    score[abs(seq_along(mz) - apex) <= 2 * diff(ends)] <- 0
  }
  found <- found[found > 0 & is.finite(found)]
  if (length(found) == 0) found <- stats::median(mz) / (15 * stats::median(diff(mz)))
  stats::quantile(found, 0.7, names = FALSE)
}

# The run of each of `n` points, for at most `most` runs of at least `size`.
runs_of <- function(n, size, most) ceiling(seq_len(n) * max(1, min(most, n %/% size)) / n)

winsorise <- function(x) {
  bound <- 5 * stats::quantile(abs(x), 0.7, names = FALSE)
  pmin(bound, pmax(-bound, x))
}
