# Default fits to data with what real data have: noise that wanders or grows, weak effects, gaps and trends.
# Each margin is wide enough for other seeds.

brief <- function(...) {
  suppressWarnings(lark(..., chains = 2, iter = 60, warmup = 100, seed = 1), classes = "lark_warning_convergence")
}
covered <- function(band, truth) mean(band[, "lwr"] <= truth & truth <= band[, "upr"])
withr::local_seed(1)

test_that("the band of a smooth curve covers in correlated noise", {
  x <- 1:200 / 200
  cover <- function() {
    fit <- brief(y ~ x, data.frame(x, y = 2 * sin(5 * x) + 0.7 * ar_noise(200, 0.8)))
    covered(predict(fit, interval = "credible", level = 0.9), 2 * sin(5 * x))
  }
  expect_gt(mean(replicate(6, cover())), 0.7)
})

test_that("a weak treatment effect among covariates keeps most of its size and of its uncertainty", {
  ratios <- replicate(4, {
    rows <- transform(uniform_table(400, 10), treat = rbinom(400, 1, 0.5))
    rows$y <- with(rows, 0.2 * treat + 2 * sin(5 * X1) + 2 * X2 + rnorm(400))
    fit <- brief(y ~ ., rows)
    under <- function(value) rowMeans(predict(fit, transform(rows, treat = value), summary = FALSE))
    effect <- under(1) - under(0)
    c(mean(effect), sd(effect), coef(summary(lm(y ~ treat + sin(5 * X1) + X2, rows)))["treat", 1:2])
  })
  expect_gt(sum(ratios[1, ] * ratios[3, ]) / sum(ratios[3, ]^2), 0.55)
  expect_gt(mean(ratios[2, ] / ratios[4, ]), 0.75)
})

test_that("spending on food rises with income, and so does its spread", {
  skip_if_not_installed("quantreg")
  fit <- brief(foodexp ~ income, get(utils::data("engel", package = "quantreg", envir = environment())))
  grid <- data.frame(income = seq(450, 2000, length.out = 40))
  expect_false(is.unsorted(predict(fit, grid, exclude = "serial")))
  sigma <- predict(fit, grid, type = "sigma")
  expect_gt(sigma[40] / sigma[1], 3)
})

test_that("prediction intervals cover at both ends of noise that grows", {
  draw <- function(n) transform(data.frame(x = runif(n)), y = 3 * x + (0.1 + x^2) * rnorm(n))
  new <- draw(3000)
  band <- predict(brief(y ~ x, draw(600)), new, interval = "prediction", level = 0.9)
  for (rows in list(new$x < 1 / 3, new$x > 2 / 3)) expect_lt(abs(covered(band[rows, ], new$y[rows]) - 0.89), 0.08)
})

test_that("thirty linear effects cost little more than least squares", {
  rows <- uniform_table(1000, 30)
  truth <- drop(as.matrix(rows) %*% rep(c(1, -1), 15))
  train <- cbind(rows, y = truth + rnorm(1000, 0, 0.5))[1:500, ]
  error <- function(fit) mean((predict(fit, rows[-(1:500), ]) - truth[-(1:500)])^2)
  expect_lt(error(brief(y ~ ., train)) / error(lm(y ~ ., train)), 1.4)
})

test_that("a table goes on beyond its range, with a band that widens", {
  fit <- brief(y ~ ., transform(uniform_table(200, 3), y = 2 * X1 + sin(5 * X2) + rnorm(200, 0, 0.3)))
  band <- predict(fit, data.frame(X1 = c(0.5, 2, 5), X2 = 0.5, X3 = 0.5), interval = "credible")
  width <- band[, "upr"] - band[, "lwr"]
  expect_gt(min(diff(band[, "fit"])), 0.5)
  expect_gt(min(width[-1] / width[-3]), 1.3)
})

test_that("a forecast carries on a trend and a cycle that grows", {
  air <- data.frame(t = 1:144, y = as.numeric(AirPassengers))
  fit <- brief(y ~ field(t) + field(t, period = 12), air[1:120, ])
  ahead <- predict(fit, air[121:144, ])
  expect_lt(rmse(ahead, air$y[121:144]), 0.8 * rmse(air$y[109:120], air$y[121:144]))
  expect_gt(diff(range(ahead[13:24])), 180)
  expect_match(lark:::describe_findings(fit)[["Cycle"]], "changes over time")
  withr::local_pdf(NULL)
  expect_silent(plot(fit))
})

test_that("a forecast repeats the latest shape of a cycle that has wandered", {
  t <- 1:200
  truth <- sinpi(t / 2) * (1 + 2 * plogis((t - 60) / 6) - 1.5 * plogis((t - 130) / 6)) + cospi(t / 2)
  rows <- data.frame(t, y = truth + rnorm(200, 0, 0.2))
  ahead <- predict(brief(y ~ field(t, period = 4), rows[1:180, ]), rows[181:200, ], interval = "credible", level = 0.9)
  expect_lt(rmse(ahead[, "fit"], truth[181:200]), 0.2)
  widths <- ahead[, "upr"] - ahead[, "lwr"]
  expect_true(all(widths[17:20] > widths[1:4]))
})

test_that("the default spread cannot single out the outermost rows", {
  rows <- transform(uniform_table(200, 2), y = rnorm(200))
  prior <- function(formula) quick(formula, rows, prior_only = TRUE, iter = 100)
  spreads <- function(fit, x) predict(fit, data.frame(X1 = x, X2 = x), type = "sigma", summary = FALSE)
  logs <- log(spreads(prior(y ~ X1), c(0.01, 0.015, 0.02)))
  expect_lt(max(abs(logs %*% c(1, -2, 1))), 0.01)
  table <- prior(y ~ X1 + X2)
  sloped <- spreads(table, c(0.5, 0.97, 0.99))[lark:::all_draws(table)$parameters[, "field2.atoms"] == 0, ]
  expect_true(any(sloped[, 1] != sloped[, 2]))
  expect_identical(sloped[, 2], sloped[, 3])
})

test_that("a gap has the prior's rate of atoms, and the band widens in it", {
  x <- c(1:100, 201:300) / 300
  # One wave on both sides would be one Gabor atom, which rightly bridges the gap.
  rows <- data.frame(x, y = sin(ifelse(x < 0.5, 25, 40) * x) + rnorm(200, 0, 0.2))
  places <- lark_atoms(quick(y ~ x, rows, levy_cauchy(atoms = 40), prior_only = TRUE, iter = 200))$location
  expect_equal(mean(places > 1 / 3 & places < 2 / 3) / mean(places > 0 & places < 1 / 3), 1, tolerance = 0.12)
  width <- band_width(brief(y ~ x, rows), c(0.15, 0.5))
  expect_gt(width[2], 2 * width[1])
})

test_that("dense values raise the rate of atoms, so that a far outlier does not starve them", {
  knots <- lark:::location_knots(c(0:199 / 1e6, 1))
  expect_gt(mean(knots < 2e-4), 0.3)
  expect_equal(lark:::location_knots(0:50 / 50), 0:32 / 32)
})
