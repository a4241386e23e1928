# Quantile residuals, and their plots.

rows <- withr::with_seed(1, data.frame(x = runif(300), w = sample(1:4, 300, TRUE)))
rows$mu <- exp(1 + rows$x)
is_standard <- function(scores) {
  testthat::expect_lt(abs(mean(scores)), 0.2)
  testthat::expect_lt(abs(sd(scores) - 1), 0.15)
  testthat::expect_gt(shapiro.test(scores)$p.value, 1e-5)
}

test_that("a right model of each family has standard normal residuals", {
  withr::local_seed(2)
  withr::local_pdf(NULL)
  n <- nrow(rows)
  readings <- with(rows, list(
    gaussian = mu + rnorm(n, sd = mu / 5 / sqrt(w)), student = mu + rt(n, 3) / sqrt(w),
    lognormal = mu * exp(rnorm(n) / sqrt(w)), binomial = rbinom(n, w, x) / w,
    multiclass = letters[1 + rbinom(n, 2, x)], poisson = rpois(n, mu * w) / w,
    negative_binomial = rnbinom(n, 2 * w, mu = mu * w) / w, Gamma = mu * rgamma(n, 2 * w, 2 * w),
    intensity = rgamma(n, 3 * mu * w, 3 * w)
  ))
  for (family in names(readings)) {
    prior <- if (family == "intensity") "gamma" else "cauchy"
    fit <- quick(y ~ x, cbind(rows, y = readings[[family]]), family = family, weights = w, prior = prior, warmup = 60)
    scores <- residuals(fit, "quantile")
    is_standard(scores)
    expect_lt(abs(cor(scores, rows$x)), 0.2)
    is_standard(lark:::replicated_scores(fit, seq_len(n))[, 1])
    expect_silent(plot(fit, "residuals"))
  }
})

test_that("with plain normal errors they are the standardised residuals, however far out", {
  fit <- quick(y ~ x, toy, variance = FALSE, serial = FALSE)
  draws <- (toy$y - t(fitted(fit, summary = FALSE))) / rep(as.data.frame(fit)$sigma, each = nrow(toy))
  expect_equal(residuals(fit, "quantile"), rowMeans(draws))
  fit$frame$y[1:2] <- fitted(fit)[1:2] + c(20, 1e6) * sigma(fit)
  expect_equal(unname(residuals(fit, "quantile")[1:2]), c(20, 37.5), tolerance = 0.05)
})

test_that("a wrong family shows, and serial noise and censoring do not", {
  withr::local_seed(3)
  counts <- cbind(rows, y = rnbinom(300, 1, mu = rows$mu))
  expect_gt(sd(residuals(quick(y ~ linear(x), counts, family = "poisson"), "quantile")), 1.6)
  wander <- data.frame(t = 1:400, e = ar_noise(400, 0.6))
  for (fit in list(
    quick(e ~ t, wander), quick(e ~ t, wander, family = "student"),
    quick(y ~ t, transform(wander, y = rpois(400, exp(3 + e / 2))), family = "poisson"),
    quick(y ~ t, transform(wander, y = exp(e / 2) * rgamma(400, 30, 30)), family = "Gamma")
  )) {
    scores <- residuals(fit, "quantile")
    is_standard(scores)
    expected <- lark:::autocorrelations(cbind(scores, lark:::replicated_scores(fit, 1:400)), rep(1, 400), 1)
    expect_gt(expected[1], 0.3)
    expect_lt(abs(expected[1] - mean(expected[-1])), 0.2)
  }
  series <- toy_series()
  is_standard(residuals(quick_series(pm10 ~ time, series, detection_limit = 20), "quantile"))
})

test_that("residuals repeat, leave R's random numbers alone, and keep the rows' places", {
  withr::local_pdf(NULL)
  counts <- data.frame(x = c(NA, 2:30), y = 0:2, w = c(1, 0, rep(1, 28)))
  fit <- quick(y ~ x, counts, family = "poisson", weights = w, na.action = na.exclude)
  withr::local_seed(1)
  before <- .Random.seed
  scores <- residuals(fit, "quantile")
  expect_identical(residuals(fit, "quantile"), scores)
  expect_equal(unname(which(is.na(scores))), 1:2)
  plot(fit, "residuals")
  expect_identical(.Random.seed, before)
  for (kind in each_kind) expect_silent(plot(kind$fit, "residuals"))
})

test_that("the checks are not shrunk by a fit that has an effect for every other row", {
  pairs <- withr::with_seed(1, data.frame(id = 1:150, x = runif(300), y = rep(rnorm(150, sd = 3), 2) + rnorm(300)))
  fit <- quick(y ~ linear(x) + (1 | id), pairs, serial = FALSE, variance = FALSE)
  expect_lt(sd(residuals(fit, "quantile")), 0.8)
  is_standard(rowMeans(apply(lark:::observed_scores(fit, 1:300), 2, sort)))
})

test_that("a row of a table of frequencies counts that often", {
  withr::local_pdf(NULL)
  table <- expand.grid(y = 0:12, x = 1:3)
  table$n <- round(200 * dpois(table$y, table$x))
  fit <- quick(y ~ linear(x), table, family = "poisson", weights = n)
  shown <- lark:::residual_runs(fit)$rows
  expect_equal(tabulate(shown, nrow(table)), table$n)
  is_standard(rowMeans(lark:::observed_scores(fit, shown)))
  expect_silent(plot(fit, "residuals"))
})

test_that("only neighbours of one subject count for the autocorrelation", {
  panel <- data.frame(id = c("a", "b", "c"), t = rep(10:1, each = 3), y = toy$y[1:30])
  runs <- lark:::residual_runs(quick(y ~ t, panel, serial = ~ t | id))
  expect_equal(paste0(panel$id, panel$t)[runs$rows], paste0(rep(c("a", "b", "c"), each = 10), 1:10))
  expect_equal(runs$run, rep(1:3, each = 10))
  expect_equal(c(lark:::autocorrelations(cbind(c(1, 1, -1, -1)), c(1, 1, 2, 2), 1)), 0.75)
})
