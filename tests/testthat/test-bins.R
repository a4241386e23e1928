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

test_that("the rows, and not the bins, give a negative binomial its size", {
  data <- many(3e4, function(x) 1 + sin(6 * x))
  data$y <- withr::with_seed(2, rnbinom(3e4, mu = exp(data$mean), size = 2))
  fit <- suppressWarnings(quick(y ~ x, data, family = "negative_binomial", serial = FALSE))
  expect_lt(length(fit$bins), 1e4)
  expect_equal(mean(as.data.frame(fit)$size), 2, tolerance = 0.07)
})

test_that("a long cycle at uneven times is signal, and not serial noise", {
  data <- transform(many(1e4, function(x) sinpi(801 * x) + sin(5 * x)), y = mean + e)
  fit <- suppressWarnings(quick(y ~ x, data, warmup = 80))
  expect_lt(rmse(fitted(fit), data$mean), 0.08)
  expect_equal(sigma(fit), 1, tolerance = 0.03)
})

test_that("many rows with serial noise predict a missing one from its neighbours", {
  noise <- withr::with_seed(1, c(arima.sim(list(ar = 0.5), 2e4))) * sqrt(0.75)
  data <- data.frame(x = 1:2e4, y = sin(3e-4 * 1:2e4) + noise)
  held <- seq(10, 2e4, 20)
  fit <- suppressWarnings(quick(y ~ x, data[-held, ]))
  # Given both its neighbours, a value of this process has a variance of 0.6.
  expect_equal(mean((predict(fit, data[held, ]) - data$y[held])^2), 0.6, tolerance = 0.12)
  # So many draws make a long prediction come in pieces, each of which sees only the training rows near it.
  fit$chains <- rep(fit$chains, 60)
  expect_equal(predict(fit, data)[held], predict(fit, data[held, ]), tolerance = 1e-6)
  expect_equal(sigma(fit), 1, tolerance = 0.03)
})

test_that("a fit of format 3 that had bins is not extended", {
  old <- readRDS(test_path("fixtures", "format-3.rds"))[[1]]$fit
  old$bins <- 0:9 / 10
  expect_error(lark_extend(old, 1), "bins in place of the rows", class = "lark_error_fit")
})

test_that("a binned fit and a large table extend exactly", {
  data <- transform(many(9000, sin), y = mean + e, z = e^2)
  for (formula in c(y ~ x, y ~ x + z)) {
    expect_identical(lark_extend(quick(formula, data, iter = 2), 3)$chains, quick(formula, data, iter = 5)$chains)
  }
})
