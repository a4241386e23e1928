unit <- data.frame(x = seq(0, 1, 0.01), y = 1 + sin(0:100))
at <- data.frame(x = c(0.5, 0.4, 0.7))
distance <- abs(outer(at$x, at$x, "-"))
prior_fit <- function(prior, kernel, iter = 1) {
  lark(y ~ x, unit, prior, kernel, prior_only = TRUE, iter = iter, warmup = 0, seed = 1)
}

test_that("the moments have the closed forms of section 3.3", {
  # Ten atoms lie on the range widened by the kernel's reach, and E beta^2 = shape (shape + 1) scale^2.
  prior <- levy_symmetric_gamma(0.5, scale = 2, atoms = 10, approximation = "smooth")
  gaussian <- lark_moments(prior_fit(prior, kernel_gaussian(0.1)), at)
  expect_equal(gaussian$mean, c(0, 0, 0))
  expect_equal(gaussian$covariance, 10 / 1.8 * 3 * 0.1 * sqrt(pi) * exp(-distance^2 / 0.04), tolerance = 0.02)
  laplace <- lark_moments(prior_fit(prior, kernel_laplace(0.1)), at)
  expect_equal(laplace$covariance, 10 / 2.6 * 3 * (0.1 + distance) * exp(-distance / 0.1), tolerance = 0.02)
})

test_that("the moments are those of simulated fields", {
  poisson <- prior_atoms(mean = 8, size = 1e6)
  fit <- prior_fit(levy_gamma(0.1, 0.5, atoms = poisson), kernel_exponential(prior_lambda(5, 1)), iter = 10000)
  fields <- predict(fit, at, summary = FALSE) - as.data.frame(fit)$intercept
  moments <- lark_moments(fit, at)
  expect_equal(moments$mean, colMeans(fields), tolerance = 0.02, ignore_attr = TRUE)
  expect_equal(moments$covariance, cov(fields), tolerance = 0.05, ignore_attr = TRUE)
})

test_that("moments that do not exist are NA", {
  exists <- function(alpha) {
    !is.na(unlist(lark_moments(prior_fit(levy_stable(alpha, bound = Inf), "box"), at[1, , drop = FALSE])))
  }
  expect_identical(exists(1), c(mean = FALSE, covariance = FALSE))
  expect_identical(exists(1.5), c(mean = TRUE, covariance = FALSE))
})
