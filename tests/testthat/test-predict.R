test_that("a row's prediction does not depend on the other rows or columns", {
  new <- data.frame(extra = "a", x = c(seq(-2, 3, length.out = 700), NA))
  some <- c(701, 650, 3, 300)
  for (interval in c("credible", "prediction")) {
    all <- predict(toy_fit, new, interval = interval)
    expect_identical(predict(toy_fit, new[some, 2:1], interval = interval, cores = 1), all[some, ])
    expect_identical(predict(toy_fit, new[5, ], interval = interval), all[5, , drop = FALSE])
    expect_identical(dim(predict(toy_fit, new[0, ], interval = interval)), c(0L, 3L))
    expect_identical(unname(which(is.na(all[, "lwr"]))), 701L)
  }
  expect_length(predict(toy_fit, new[0, ]), 0)
  expect_identical(unname(predict(toy_fit, data.frame(x = NA))), NA_real_)
})

test_that("a predictor that newdata lacks is not taken from the workspace", {
  x <- toy$x
  y <- toy$y
  expect_error(predict(quick(y ~ x), data.frame(z = 1)), "lacks the column `x`")
})

test_that("credible intervals are quantiles of the draws", {
  draws <- fitted(toy_fit, summary = FALSE)
  expected <- cbind(colMeans(draws), t(apply(draws, 2, quantile, c(0.1, 0.9), type = 1)))
  expect_equal(predict(toy_fit, toy, interval = "confidence", level = 0.8), expected, ignore_attr = TRUE)
  expect_equal(residuals(toy_fit), toy$y - colMeans(draws))
})

test_that("a simultaneous band holds its share of whole curves", {
  band <- predict(toy_fit, toy, interval = "simultaneous", level = 0.9)
  curves <- t(fitted(toy_fit, summary = FALSE))
  expect_equal(mean(colSums(curves < band[, "lwr"] | curves > band[, "upr"]) == 0), 0.9, tolerance = 0.005)
})

test_that("prediction intervals hold their share of the predictive distribution", {
  # The law with serial noise is tested against dense algebra in test-noise.R.
  fit <- lark(y ~ x, toy, serial = FALSE, seed = 1)
  new <- data.frame(x = c(0.2, 0.9))
  draws <- predict(fit, new, summary = FALSE)
  sigma <- predict(fit, new, type = "sigma", summary = FALSE)
  for (weight in c(1, 0.25)) {
    band <- predict(fit, new, interval = "prediction", level = 0.9, weights = weight)
    below <- function(y) colMeans(pnorm(-sweep(draws, 2, y) * sqrt(weight) / sigma))
    expect_lt(max(abs(below(band[, "lwr"]) - 0.05), abs(below(band[, "upr"]) - 0.95)), 0.012)
    expect_identical(band[, "fit"], predict(fit, new))
  }
})

test_that("in gaps and beyond the data, bands widen while means stay tame and agree across seeds", {
  gappy <- toy[toy$x < 0.2 | toy$x > 0.55, ]
  fits <- lapply(1:2, function(seed) lark(y ~ x, gappy, seed = seed))
  expect_true(all(band_width(fits[[1]], c(0.38, -0.5, 1.5)) > 2 * max(band_width(fits[[1]], c(0.1, 0.8)))))
  means <- sapply(fits, predict, data.frame(x = seq(-0.5, 1.5, 0.01)))
  expect_lt(max(abs(means - mean(range(toy$y)))), diff(range(toy$y)))
  expect_lt(max(abs(means[, 1] - means[, 2])), 0.2 * diff(range(toy$y)))
})

test_that("the atoms drawn beyond the data continue the prior", {
  prior <- lark(
    y ~ x, toy,
    prior = levy_cauchy(0.5, atoms = 10), kernel = kernel_gaussian(c(0.05, 0.3)),
    prior_only = TRUE, iter = 4000, seed = 1
  )
  field <- predict(prior, data.frame(x = c(0.5, -0.2, 1.4, 30)), summary = FALSE) - as.data.frame(prior)$intercept
  size <- unname(colMeans(abs(field)))
  expect_equal(size[-1], rep(size[1], 3), tolerance = 0.04)
})
