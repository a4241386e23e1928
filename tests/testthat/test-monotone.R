rising <- withr::with_seed(1, {
  x <- runif(100)
  z <- runif(100)
  data.frame(x, z, eta = 2 * x^2 + (x > 0.4), y = 2 * x^2 + (x > 0.4) + sin(6 * z) - 5 + rnorm(100, sd = 0.3))
})
along <- data.frame(x = seq(-2, 3, length.out = 300), z = 0.5)

expect_monotone <- function(draws, direction = 1) {
  testthat::expect_gte(min(direction * diff(t(draws))), -1e-9 * max(abs(draws)))
  testthat::expect_gt(mean(direction * (draws[, ncol(draws)] - draws[, 1])), 0)
}

test_that("every draw keeps its shape, beside other terms and beyond the data", {
  fit <- quick(y ~ field(x, shape = "increasing") + ., rising[-3])
  expect_monotone(predict(fit, along, summary = FALSE))
  expect_lt(rmse(fitted(fit), with(rising, eta + sin(6 * z) - 5)), 0.25)
  expect_output(print(fit), "field(x), increasing, Gamma", fixed = TRUE)
  widths <- predict(fit, data.frame(x = c(0.7, 3), z = 0.5), interval = "credible") %*% c(0, -1, 1)
  expect_gt(widths[2], 3 * widths[1])
  expect_monotone(predict(quick(-y ~ field(x, shape = "decreasing"), rising), along, summary = FALSE), -1)
})

test_that("the shape holds against the data", {
  fit <- quick(-eta ~ field(x, shape = "increasing"), rising)
  expect_monotone(predict(fit, along, summary = FALSE))
  expect_lt(sd(fitted(fit)), 0.1)
})

test_that("the shape holds for the mean of every family", {
  data <- withr::with_seed(1, transform(rising,
    count = rpois(100, exp(eta)), size = exp(eta + rnorm(100, sd = 1.1 - x)), yes = eta + rnorm(100) > 1,
    class = cut(eta + rnorm(100), 3)
  ))
  cases <- list(
    count = poisson(), count = "negative_binomial", count = poisson("identity"), size = "lognormal", size = "Gamma",
    size = Gamma("identity"), size = "intensity", yes = "binomial", y = "student"
  )
  for (i in seq_along(cases)) {
    fit <- quick(reformulate("field(x, shape = 'increasing')", names(cases)[i]), data, family = cases[[i]], chains = 1)
    draws <- predict(fit, along, summary = FALSE)
    expect_monotone(draws)
    if (names(cases)[i] != "y") expect_gte(min(draws), 0)
  }
  fit <- quick(class ~ field(x, shape = "increasing"), data, chains = 1)
  links <- predict(fit, along, "link", summary = FALSE)
  expect_monotone(links[[3]] - links[[1]])
  expect_equal(ncol(predict(fit, along, "terms")), 2)
})

test_that("its atoms sum to the fit, in a signed mean and in a positive one", {
  data <- transform(rising, y = exp(1 - eta))
  for (family in list("gaussian", Gamma("identity"))) {
    fit <- quick(y ~ field(x, shape = "decreasing"), data, family = family, variance = FALSE)
    for (x in c(0.1, 0.9)) {
      sums <- as.data.frame(fit)$intercept + atom_sums(fit, x)
      expect_equal(sums, c(predict(fit, data.frame(x), summary = FALSE)))
    }
  }
})

test_that("it beats isotonic regression, and its band covers", {
  figures <- vapply(1:3, function(seed) {
    data <- withr::with_seed(seed, transform(rising, y = eta + rnorm(100, sd = 0.5)))[order(rising$x), ]
    fit <- quick(y ~ field(x, shape = "increasing"), data, iter = 100, warmup = 100, variance = FALSE, chains = 1)
    band <- predict(fit, interval = "credible")
    covered <- mean(band[, "lwr"] < data$eta & data$eta < band[, "upr"])
    c(rmse(band[, "fit"], data$eta) / rmse(isoreg(data$y)$yf, data$eta), covered)
  }, numeric(2))
  expect_lt(mean(figures[1, ]), 0.95)
  expect_gt(mean(figures[2, ]), 0.8)
})

test_that("what cannot keep a shape is refused", {
  refused <- function(formula, message, ...) {
    expect_error(quick(formula, rising, ...), message, class = "lark_error_argument")
  }
  refused(y ~ field(x, shape = "convex"), "increasing.*decreasing")
  refused(y ~ field(x, z, shape = "increasing"), "one numeric predictor")
  refused(y ~ field(x > 0.5, shape = "increasing"), "one numeric predictor")
  refused(y ~ field(x, shape = "increasing", period = 1), "no period")
  refused(y ~ field(x, shape = "increasing", prior = "cauchy"), "positive prior")
  refused(y ~ field(x, shape = "increasing", kernel = "gaussian"), "only rise")
  refused(exp(y) ~ field(x, shape = "increasing", kernel = "hinge"), "lower bound", family = "intensity")
})
