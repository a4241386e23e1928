priors <- list(
  "stable", "symmetric_gamma", "gamma", "normal", levy_normal(width_power = 0.5),
  levy_cauchy(approximation = "truncated"), levy_gamma(approximation = "smooth"),
  levy_symmetric_gamma(approximation = "smooth")
)

test_that("every prior finds the curve", {
  lifted <- transform(toy, y = y + 2)
  for (prior in priors) {
    expect_lt(rmse(fitted(lark(y ~ x, lifted, prior = prior, seed = 1)), truth(toy$x) + 2), 0.12)
  }
})

test_that("epsilon is in the response's units, and truncation holds", {
  fit <- quick(100 * y ~ x, toy, prior = levy_symmetric_gamma(epsilon = 30))
  expect_equal(unique(as.data.frame(fit)$epsilon), 30)
  expect_gte(min(abs(lark_atoms(fit)$coefficient)), 30)
})

test_that("a positive prior never gives a negative mean, even beyond the data", {
  fit <- quick(pmax(y, 0) ~ x, toy, prior = "gamma")
  expect_gte(min(predict(fit, data.frame(x = seq(-1, 2, 0.01)), summary = FALSE)), 0)
  expect_error(quick(I(y - 5) ~ x, toy, prior = "gamma"), "below zero")
})

test_that("prior draws of coefficients have the stated laws", {
  coefficients <- function(prior) {
    lark_atoms(lark(y ~ x, toy, prior, prior_only = TRUE, iter = 300, warmup = 0, seed = 1))$coefficient
  }
  fits <- function(prior, cdf) expect_gt(ks.test(coefficients(prior), cdf)$p.value, 0.001)
  fits(levy_normal(2), function(b) pnorm(b, sd = 2))
  fits(levy_stable(1.5, epsilon = 0.3, bound = Inf), function(b) pt(b / 0.3, 1.5))
  fits(levy_gamma(0.4, 2, approximation = "smooth"), function(b) pgamma(b, 0.4, scale = 2))
  above <- Vectorize(function(b) integrate(function(t) exp(-t / 2) / t, b, Inf)$value)
  fits(levy_gamma(0.1, 2), function(b) 1 - above(b) / above(0.1))
  pareto <- levy_stable(0.7, epsilon = 0.3, bound = Inf, approximation = "truncated")
  fits(pareto, function(b) 0.5 + 0.5 * sign(b) * (1 - (0.3 / abs(b))^0.7))
})

test_that("priors and kernels plot", {
  withr::local_pdf(NULL)
  for (prior in priors[-(1:4)]) expect_silent(plot(prior))
  kernels <- list(kernel_peak(), kernel_gabor(), kernel_step(), kernel_wavelet("gt"), kernel_custom(cos))
  for (kernel in kernels) expect_silent(plot(kernel))
})
