many <- function(n, mean) withr::with_seed(1, transform(data.frame(x = runif(n)), mean = mean(x), e = rnorm(n)))

test_that("bins lose nothing at a jump or at a spike narrower than they are", {
  f <- function(x) sin(6 * x) + 2 * (x > 0.61) + 6 * (abs(x - 0.3) < 6e-5)
  data <- transform(many(6e4, f), y = mean + e)
  fit <- suppressWarnings(lark(y ~ x, data, chains = 2, iter = 60, seed = 1))
  expect_lt(length(fit$bins), 6000)
  expect_lt(mean((fitted(fit) - data$mean)^2), 2e-3)
  expect_equal(unname(predict(fit, data.frame(x = 0.61 + c(-2e-4, 2e-4)))), f(0.61 + c(-2e-4, 2e-4)), tolerance = 0.05)
  expect_gt(predict(fit, data.frame(x = 0.3)), 5)
  expect_equal(sigma(fit), 1, tolerance = 0.04)
  # Bins crowd at the jump and the spike, but a term is centred on the rows.
  expect_lt(abs(mean(predict(fit, type = "terms"))), 0.005)
})

test_that("binned and unbinned fits agree, for counts and classes too", {
  data <- many(9000, function(x) sin(6 * x))
  responses <- withr::with_seed(
    2, list(gaussian = data$mean + data$e, poisson = rpois(9000, exp(data$mean)), binomial = data$mean > data$e)
  )
  ratios <- numeric()
  for (family in names(responses)) {
    data$y <- responses[[family]]
    bands <- lapply(c(TRUE, FALSE), function(bins) {
      control <- lark_control(bins = bins, passes = 1)
      # A band's width varies from chain to chain, so the sweeps go to many short ones.
      fit <- suppressWarnings(lark(
        y ~ x, data,
        kernel = "gaussian", family = family, chains = 6, iter = 40, warmup = 80, seed = 1, control = control
      ))
      expect_equal(is.null(fit$bins), !bins)
      predict(fit, data.frame(x = 1:19 / 20), interval = "credible")
    })
    widths <- vapply(bands, function(band) mean(band[, "upr"] - band[, "lwr"]), 1)
    expect_lt(rmse(bands[[1]][, "fit"], bands[[2]][, "fit"]), 0.15 * widths[2])
    ratios[family] <- widths[1] / widths[2]
  }
  # From seed to seed, each ratio has a standard deviation of about 0.09.
  expect_lt(max(abs(ratios - 1)), 0.3)
  expect_equal(mean(ratios), 1, tolerance = 0.15)
})

test_that("a binned fit and a large table extend exactly", {
  data <- transform(many(9000, sin), y = mean + e, z = e^2)
  for (formula in c(y ~ x, y ~ x + z)) {
    expect_identical(lark_extend(quick(formula, data, iter = 2), 3)$chains, quick(formula, data, iter = 5)$chains)
  }
})
