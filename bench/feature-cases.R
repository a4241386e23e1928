# Curves whose jumps and turning points are known. Each case has its `data`, with noise of unit variance, and the
# `truth`: a row for each feature, with its `kind`, `location` and `size`.

feature_case <- function(n, smooth, at = numeric(), sizes = numeric(), correlation = 0) {
  x <- (seq_len(n) - 0.5) / n
  f <- smooth(x) + colSums(sizes * outer(at, x, "<="))
  noise <- if (correlation == 0) rnorm(n) else c(arima.sim(list(ar = correlation), n)) * sqrt(1 - correlation^2)
  fall <- function(path) path[1] - min(path[cumsum(path > path[1]) == 0])
  prominences <- function(f) vapply(seq_len(n), function(i) min(fall(f[i:1]), fall(f[i:n])), 1)
  turns <- prominences(f) - prominences(-f)
  truth <- data.frame(
    kind = c(rep("jump", length(at)), ifelse(turns > 0, "peak", "trough")), location = c(at, x), size = c(sizes, turns)
  )
  list(data = data.frame(x, y = f + noise), truth = truth[truth$size != 0, ])
}

smooth_curves <- list(
  function(x) 0 * x, function(x) 4 * x, function(x) 2 * sin(2 * pi * x), function(x) 3 * log(x + 0.1),
  function(x) 4 * plogis(12 * (x - 0.5)), function(x) 4 * exp(-50 * (x - 0.4)^2), function(x) 2 * sin(6 * pi * x)
)

random_waves <- function() {
  weights <- rnorm(8, sd = runif(1, 0, 2) / sqrt(1:8))
  function(x) c(cospi(outer(x, 1:8)) %*% weights)
}

feature_cases <- list(
  # The seven curves in turn, each at two lengths and three correlations.
  smooth = function(rep) {
    feature_case(c(150, 400)[1 + rep %% 2], smooth_curves[[1 + rep %% 7]], correlation = c(0.4, 0.6, 0.8)[1 + rep %% 3])
  },
  # Random waves with up to two jumps, from hidden to plain.
  mixed = function(rep) {
    count <- rep %% 3
    sizes <- runif(count, 0.5, 3.5) * sample(c(-1, 1), count, TRUE)
    feature_case(200, random_waves(), runif(count, 0.05, 0.95), sizes, c(0, 0.5)[1 + rep %% 2])
  }
)

# Donoho and Johnstone's Blocks, scaled to a standard deviation of `snr`.
blocks_case <- function(snr, correlation = 0) {
  at <- c(0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81)
  sizes <- c(4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2)
  scale <- snr / sd(colSums(sizes * outer(at, ppoints(1024), "<=")))
  feature_case(1024, function(x) 0 * x, at, scale * sizes, correlation)
}
