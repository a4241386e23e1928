# The spread of Gamma errors, which is their coefficient of variation.

gamma_rows <- function(cv, noise = 0) {
  x <- seq(0, 1, length.out = 400)
  mean <- 5 * exp(sin(4 * x))
  data.frame(x, mean, cv = cv(x), y = withr::with_seed(1, mean * exp(noise) * rgamma(400, cv(x)^-2, cv(x)^-2)))
}
growing <- gamma_rows(function(x) 0.1 * exp(2 * x))
gamma_fit <- function(rows, ...) {
  fit <- function() lark(y ~ x, rows, family = "Gamma", chains = 2, iter = 60, warmup = 90, seed = 1, ...)
  suppressWarnings(fit(), classes = "lark_warning_convergence")
}

test_that("a Gamma spread that grows is learned, by default or by a formula, and censored too", {
  for (fit in list(gamma_fit(growing), gamma_fit(growing, variance = ~x), gamma_fit(growing, detection_limit = 2))) {
    expect_lt(rmse(log(predict(fit, type = "sigma")), log(growing$cv)), 0.2)
    expect_equal(sigma(fit), sqrt(mean(growing$cv^2)), tolerance = 0.2)
    expect_equal(mean(as.data.frame(fit)$shape^-0.5), sigma(fit), tolerance = 0.1)
  }
  fit <- gamma_fit(growing, variance = ~ linear(x))
  line <- colMeans(as.data.frame(fit)[c("variance: intercept", "variance: x")])
  expect_equal(unname(line), c(log(0.01), 4), tolerance = 0.15)
})

test_that("the likelihood, the predictions and the weights share that spread", {
  growing$w <- rep(c(1, 9), 200)
  fit <- quick(y ~ x, growing, family = "Gamma", weights = w, serial = FALSE)
  shape <- sweep(predict(fit, type = "sigma", summary = FALSE)^-2, 2, growing$w, "*")
  density <- dgamma(growing$y[col(shape)], shape, shape / predict(fit, summary = FALSE), log = TRUE)
  expect_equal(c(log_lik.lark(fit)), density)
})

test_that("a constant Gamma spread stays so, and `variance = FALSE` holds it", {
  even <- gamma_rows(function(x) 0.3)
  learned <- gamma_fit(even)
  held <- gamma_fit(even, variance = FALSE, serial = FALSE)
  expect_lt(max(abs(log(predict(learned, type = "sigma") / 0.3))), 0.25)
  expect_lt(rmse(log(fitted(learned)), log(fitted(held))), 0.03)
  expect_equal(unname(predict(held, type = "sigma")), rep(sigma(held), 400))
  expect_equal(sigma(held), mean(as.data.frame(held)$shape^-0.5))
})

test_that("a Gamma sigma counts serial noise, and its shape does not", {
  noise <- withr::with_seed(2, c(arima.sim(list(ar = 0.7), 400, sd = 0.3 * sqrt(0.51))))
  fit <- gamma_fit(gamma_rows(function(x) 0.2, noise))
  expect_equal(sigma(fit), sqrt(1.04 * exp(0.09) - 1), tolerance = 0.2)
  expect_lt(median(as.data.frame(fit)$shape^-0.5), 0.28)
})

test_that("under the identity link the Gamma shape is constant", {
  expect_error(
    quick(y ~ x, growing, "gamma", family = Gamma("identity"), variance = ~x), "except under the log link",
    class = "lark_error_argument"
  )
  expect_false(has_variance_predictor(quick(y ~ x, growing, "gamma", family = Gamma("identity"))))
})
