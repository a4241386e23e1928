test_that("the default fit finds a curve with a jump, and the noise", {
  expect_lt(rmse(fitted(toy_fit), truth(toy$x)), 0.08)
  expect_equal(mean(as.data.frame(toy_fit)$sigma), sd(toy$y - truth(toy$x)), tolerance = 0.1)
})

test_that("a healthy fit is silent, and chains that disagree give one classed warning", {
  expect_silent(lark(y ~ x, toy, seed = 2, verbose = FALSE))
  hard <- data.frame(x = 1:600, y = sin((1:600)^2 / 8000) + toy_data(600, 0.05)$y)
  starved <- lark_control(passes = 1, moves = 1)
  warnings <- capture_warnings(lark(y ~ x, hard, warmup = 0, iter = 40, seed = 1, control = starved))
  expect_length(warnings, 1)
  expect_match(warnings, "chains = 16")
  expect_warning(
    fit <- lark(y ~ x, hard, warmup = 0, iter = 40, seed = 2, control = starved), class = "lark_warning_convergence"
  )
  expect_output(print(fit), "Warning: +The (Monte Carlo error is|chains disagree on)")
})

test_that("the Monte Carlo error is the spread between seeds", {
  fit_of <- function(seed) quick(mpg ~ wt + hp, mtcars, chains = 4, iter = 40, warmup = 40, seed = seed)
  fits <- suppressWarnings(lapply(1:8, fit_of), classes = "lark_warning_convergence")
  draws <- lapply(fits, predict, interval = "credible", summary = FALSE)
  between <- apply(sapply(draws, colMeans), 1, var) / rowMeans(sapply(draws, apply, 2, var))
  reported <- vapply(fits, function(fit) summary(fit)$monte_carlo_error, 1)
  expect_equal(sqrt(mean(reported^2) / mean(between)), 1, tolerance = 0.3)
})

test_that("the draws depend on the seed, and not on the cores or the process", {
  reference <- quick(y ~ x, toy, cores = 1)$chains
  expect_identical(quick(y ~ x, toy, cores = 2)$chains, reference)
  expect_false(identical(quick(y ~ x, toy, seed = 2)$chains, reference))
  expect_false(identical(reference[[1]]$draws, reference[[2]]$draws))
  seeded <- function() withr::with_seed(5, quick(y ~ x, toy, seed = NULL)$chains)
  expect_identical(seeded(), seeded())
  fresh <- function(toy) lark::lark(y ~ x, toy, chains = 2, iter = 15, warmup = 30, seed = 1)$chains
  expect_identical(callr::r(fresh, list(toy)), reference)
  skip_on_os("windows")
  expect_identical(parallel::mclapply(list(toy, toy), fresh, mc.cores = 2)[[2]], reference)
})

test_that("a seeded fit and its methods leave R's random stream alone", {
  withr::local_seed(1)
  withr::local_pdf(NULL)
  before <- .Random.seed
  fit <- quick(y ~ x, toy)
  capture.output(print(fit), summary(fit), plot(fit), predict(fit, data.frame(x = 2), interval = "prediction"))
  expect_identical(.Random.seed, before)
})

test_that("other units give the same answer", {
  for (units in list(c(1e9, 1, 0, 1e-12), c(-5, 1e-7, 3e12, 1e12))) {
    other <- data.frame(x = units[1] + units[2] * seq_along(toy$x), y = units[3] + units[4] * toy$y)
    expect_lt(rmse((fitted(lark(y ~ x, other, seed = 1)) - units[3]) / units[4], fitted(toy_fit)), 0.02)
  }
})

test_that("row order does not matter", {
  tied <- transform(toy, x = round(x, 1))
  expect_identical(quick(y ~ x, tied[withr::with_seed(1, sample(120)), ])$chains, quick(y ~ x, tied)$chains)
})

test_that("noise-free data, a line and pure noise give sensible fits", {
  exact <- suppressWarnings(lark(y ~ x, toy_data(sd = 0), seed = 1))
  expect_lt(max(abs(residuals(exact))), 0.01)
  line <- suppressWarnings(lark(y ~ x, data.frame(x = 1:50, y = 2 * (1:50)), seed = 1))
  expect_equal(unname(predict(line, data.frame(x = c(10.5, 33.3)))), c(21, 66.6), tolerance = 0.005)
  noise <- lark(y ~ x, data.frame(x = 1:300, y = withr::with_seed(2, rnorm(300))), seed = 1)
  expect_lt(sd(fitted(noise)), 0.05)
})

test_that("data that force the fit to interpolate do not break the algebra", {
  near_copies <- rbind(toy, transform(toy, y = y + 1e-7))
  expect_lt(max(abs(residuals(suppressWarnings(lark(y ~ x, near_copies, seed = 1))))), 0.01)
})

test_that("a far outlier in x, clusters and duplicate rows do not blur the fit", {
  far <- lark(y ~ x, rbind(toy, data.frame(x = 1e6, y = 0)), seed = 1)
  expect_lt(rmse(predict(far, toy), truth(toy$x)), 0.1)
  clustered <- lark(y ~ x, rbind(toy, transform(toy, x = x + 100)), seed = 1)
  expect_lt(rmse(predict(clustered, toy), truth(toy$x)), 0.12)
  twice <- lark(y ~ x, rbind(toy, toy), seed = 1)
  expect_lt(rmse(predict(twice, toy), truth(toy$x)), 0.12)
})

test_that("weights divide the error variance, and rows of weight zero are ignored", {
  scaled <- quick(y ~ x, toy, weights = rep(4, 120))
  expect_equal(as.data.frame(scaled)$sigma, 2 * as.data.frame(quick(y ~ x, toy))$sigma)
  padded <- rbind(toy, data.frame(x = 0.5, y = 1e6))
  expect_identical(quick(y ~ x, padded, weights = rep(1:0, c(120, 1)))$chains, quick(y ~ x, toy)$chains)
  expect_identical(quick(y ~ x, padded[121:1, ], weights = rep(0:1, c(1, 120)))$chains, quick(y ~ x, toy)$chains)
  w <- rep(c(1, 1e-4), 60)
  noisy <- transform(toy, y = truth(x) + (y - truth(x)) / sqrt(w))
  expect_lt(rmse(fitted(lark(y ~ x, noisy, weights = w, seed = 1))[w == 1], truth(toy$x)[w == 1]), 0.15)
})

test_that("an offset means the same in the formula, as an argument and in prediction", {
  shifted <- transform(toy, y = y + 100 * x^2, o = 100 * x^2)
  fit <- lark(y ~ x + offset(o), shifted, seed = 1)
  expect_lt(rmse(fitted(fit) - shifted$o, fitted(toy_fit)), 0.02)
  new <- data.frame(x = 0.3, o = c(0, 7))
  expect_equal(unname(diff(predict(fit, new))), 7)
  expect_equal(predict(lark(y ~ x, shifted, offset = o, seed = 1), new), predict(fit, new))
})

test_that("prior_only ignores the response", {
  prior <- levy_cauchy(atoms = 12)
  atoms <- as.data.frame(lark(y ~ x, toy, prior = prior, prior_only = TRUE, iter = 1000, seed = 1))$atoms
  expect_equal(c(mean(atoms), sd(atoms)), c(12, sqrt(12 * 13)), tolerance = 0.07)
})

test_that("every method works with one chain, one draw and no atoms", {
  withr::local_pdf(NULL)
  fit <- quick(y ~ x, toy, levy_cauchy(atoms = 1e-9), "gaussian", serial = FALSE, chains = 1, iter = 1, warmup = 0)
  expect_identical(nrow(lark_atoms(fit)), 0L)
  for (interval in c("credible", "simultaneous", "prediction")) {
    expect_equal(unname(predict(fit, toy[1, ], interval = interval)[, "fit"]), as.data.frame(fit)$intercept)
  }
  expect_output(print(fit), "1 chain of 1")
  expect_output(print(summary(fit)), "rhat")
  for (type in c("fit", "atoms", "trace")) expect_silent(plot(fit, type))
})
