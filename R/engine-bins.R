# Many rows along one predictor are merged into bins. A row of weight w is the mean of w observations, so a bin
# at its rows' centre has their likelihood as long as the function is straight across it. Bins start
# even, and are split wherever the data, or in warm-up the draws, show that it is not.

fewest_bins <- 2048
most_bins <- 32768

# The least x of each bin, or NULL if the rows are to stay as they are.
first_bins <- function(fit, data) {
  x <- data$inputs[, 1]
  is_closed <- fit$family$name %in% c("gaussian", "lognormal", "binomial", "poisson", "negative_binomial", "Gamma")
  is_plain <- ncol(data$inputs) == 1 && is_constant(data$offset) && all(data$censoring == 0)
  if (!is_closed || !is_plain || sum(diff(x) > 0) < 4 * fewest_bins) {
    return(NULL)
  }
  # Bins are even both in rows and in x, so that sparse stretches keep their detail.
  edges <- sort(unique(x[c(even_rows(length(x), fewest_bins), findInterval(seq(0, 1, length.out = 1024), x) + 1)]))
  for (depth in 1:3) edges <- split_bins(edges, data, roughness(edges, data) - 5.5)
  edges
}

merge_bins <- function(data, edges) {
  bin <- findInterval(data$inputs[, 1], edges[-1])
  sums <- rowsum(data$weights * cbind(1, data$inputs, data$y), bin, reorder = FALSE)
  dimnames(sums) <- NULL
  merged <- list(weights = sums[, 1], inputs = sums[, 2, drop = FALSE] / sums[, 1], y = sums[, 3] / sums[, 1])
  utils::modifyList(design_rows(data, c(TRUE, diff(bin) > 0)), merged)
}

# The errors' standard deviation at unit weight, from neighbouring rows.
rough_noise <- function(data) {
  n <- length(data$y)
  max(1e-10, sqrt(mean(diff(data$y)^2 / (1 / data$weights[-1] + 1 / data$weights[-n]))))
}

# Each bin's first row, and then one past the last row.
first_rows <- function(edges, data) c(findInterval(edges, data$inputs[, 1], left.open = TRUE), length(data$y)) + 1

# Cuts into eight each bin whose score is above zero, the highest first while there is room.
split_bins <- function(edges, data, score) {
  x <- data$inputs[, 1]
  first <- first_rows(edges, data)
  score[diff(first) < 2] <- 0
  chosen <- utils::head(order(-score)[seq_len(sum(score > 0))], max(0, most_bins - length(edges)) %/% 7)
  sort(unique(c(edges, x[floor(first[chosen] + outer(diff(first)[chosen], 1:7 / 8))])))
}

# For each bin, the largest z-score of a short run of its rows against the bin's mean.
roughness <- function(edges, data) {
  bin <- findInterval(data$inputs[, 1], edges)
  sums <- rowsum(data$weights * cbind(1, data$y), bin, reorder = FALSE)
  excess <- cumsum(c(0, data$weights * (data$y - (sums[, 2] / sums[, 1])[cumsum(c(TRUE, diff(bin) > 0))])))
  weight <- cumsum(c(0, data$weights))
  noise <- rough_noise(data)
  score <- numeric(length(edges))
  for (rows in c(4, 16, 64)) {
    z <- abs(diff(excess, rows)) / (noise * sqrt(diff(weight, rows)))
    high <- which(z > 5)
    high <- high[order(z[high])]
    score[bin[high + rows / 2]] <- pmax(score[bin[high + rows / 2]], z[high])
  }
  score
}

# Splits the bins across which the latest draws bend by enough to bias the fit. `rows` are unmerged.
refine_bins <- function(fit, rows, cores) {
  edges <- fit$bins
  ends <- c(edges, max(rows$inputs))
  points <- c(ends, (ends[-1] + edges) / 2)
  design <- design_rows(rows, rep(1, length(points)))
  design$inputs[, 1] <- points
  is_located <- !is.null(traits_of(fit$family)$transform)
  quantity <- if (is_located) "link" else "mean"
  values <- evaluate(fit, design, quantity, "draws", draws = some_draws(fit, 24), cores = cores)
  bin <- seq_along(edges)
  bend <- rowMeans(abs(values[bin, , drop = FALSE] + values[bin + 1, ] - 2 * values[length(ends) + bin, ]))
  weights <- diff(cumsum(c(0, rows$weights))[first_rows(edges, rows)])
  unit <- rough_noise(rows) * if (is_located) 1 else fit$response$scale
  split_bins(edges, rows, bend * sqrt(weights) / unit - 0.3)
}
