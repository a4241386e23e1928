# Censored times.

skip_if_not_installed("survival")
Surv <- survival::Surv # nolint: object_name_linter.

lives <- withr::with_seed(1, {
  rows <- data.frame(x = runif(300), z = rnorm(300), end = rlnorm(300, 3, 1))
  rows$link <- 3 + sin(6 * rows$x) + 0.5 * rows$z
  rows$life <- rlnorm(300, rows$link, 0.6)
  transform(rows,
    time = pmin(life, end), event = life <= end,
    from = ifelse(life < 10, NA, pmin(60, 10 * floor(life / 10))), to = ifelse(life > 60, NA, 10 * ceiling(life / 10))
  )
})

test_that("with each kind of censoring, a linear fit is that of survreg()", {
  responses <- expression(
    Surv(time, event), Surv(pmax(life, end), life > end, type = "left"), Surv(from, to, type = "interval2"),
    Surv(pmin(life, 6), life < 6), Surv(log(time), event)
  )
  for (case in seq_along(responses)) {
    family <- if (case == 5) "gaussian" else "lognormal"
    peer <- survival::survreg(eval(bquote(.(responses[[case]]) ~ x + z)), lives, dist = family)
    formula <- eval(bquote(.(responses[[case]]) ~ linear(x, z)))
    fit <- lark(formula, lives, family = family, variance = FALSE, chains = 2, iter = 400, warmup = 100, seed = 1)
    errors <- sqrt(diag(vcov(peer)))
    estimates <- c(coef(fit), log(sigma(fit)))
    expect_lt(max(abs(estimates - c(coef(peer), log(peer$scale))) / errors), 0.7)
    expect_equal(unname(sqrt(diag(vcov(fit)))), unname(errors[1:3]), tolerance = 0.3)
    expect_equal(mean(rowSums(log_lik.lark(fit))), c(logLik(peer)) - 2, tolerance = 0.01)
    expect_equal(sd(residuals(fit, "quantile")), 1, tolerance = 0.15)
  }
})

fit <- quick(Surv(time, event) ~ field(x) + linear(z), lives, warmup = 90, serial = FALSE)

test_that("predictions are the median time, and the chance of outlasting given times", {
  expect_output(print(fit), paste0("lognormal.*median.*", sum(!lives$event), " on the right"))
  expect_lt(rmse(log(predict(fit)), lives$link), sd(lives$link) / 3)
  new <- lives[1:4, c("x", "z")]
  link <- predict(fit, new, type = "link", summary = FALSE)
  expect_equal(predict(fit, new, summary = FALSE), exp(link))
  curves <- predict(fit, new, type = "survival", times = c(0, 10, 40), summary = FALSE)
  sigma <- predict(fit, new, type = "sigma", summary = FALSE)
  expect_equal(curves[["40"]], pnorm((link - log(40)) / sigma), tolerance = 1e-6)
  means <- predict(fit, new, type = "survival", times = c(0, 10, 40), se.fit = TRUE)
  expect_equal(means$fit, sapply(curves, colMeans))
  expect_equal(unname(means$fit[, "0"]), rep(1, 4))
  expect_identical(dim(predict(fit, new[0, ], type = "survival", times = 1:2)), c(0L, 2L))
  expect_equal(means$se.fit[, "10"], apply(curves[["10"]], 2, sd))
  bands <- predict(fit, new, type = "survival", times = c(10, 40), interval = "credible", level = 0.8)
  expect_equal(bands[["10"]][, "upr"], apply(curves[["10"]], 2, quantile, 0.9, type = 1))
  band <- predict(fit, interval = "prediction", level = 0.8)
  expect_equal(mean(lives$life > band[, "lwr"] & lives$life < band[, "upr"]), 0.8, tolerance = 0.1)
})

test_that("censored times work with the other results", {
  withr::local_pdf(NULL)
  expect_equal(log_lik.lark(fit, lives[1:9, ]), log_lik.lark(fit)[, 1:9])
  expect_equal(median(unlist(simulate(fit, 10, seed = 1))), median(lives$life), tolerance = 0.15)
  expect_equal(mean(bayes_R2.lark(fit)), var(lives$link) / (var(lives$link) + 0.36), tolerance = 0.12)
  expect_equal(model.response(model.frame(fit)), Surv(lives$time, lives$event), ignore_attr = TRUE)
  completed <- completed_times(fit, fit$frame)
  expect_true(all(ifelse(lives$event, completed == lives$time, completed > lives$time)))
  expect_equal(mean(log(completed)), mean(log(lives$life)), tolerance = 0.04)
  for (type in c("survival", "terms", "effects", "residuals")) expect_silent(plot(fit, type))
  intervals <- quick(Surv(from, to, type = "interval2") ~ x, lives, iter = 2)
  expect_silent(plot(intervals))
  expect_silent(plot(intervals, "survival"))
  longer <- quick(Surv(from, to, type = "interval2") ~ x, lives, iter = 5)
  expect_identical(lark_extend(intervals, 3)$chains, longer$chains)
})

test_that("rows that share a limit are no copies, and a time that says nothing has no weight", {
  arms <- data.frame(arm = rep(c("a", "b"), each = 20), time = c(rep(9, 20), 0, 1:19 / 3), event = 1:40 > 21)
  expect_length(training_rows(quick(Surv(time, event) ~ arm, arms, iter = 1, warmup = 0))$y, 39)
})

test_that("what the model cannot have is refused", {
  refused <- function(code, text, class) expect_error(code, text, class = paste0("lark_error_", class))
  refused(lark(Surv(time / 2, time, event) ~ x, lives), "late entries", "data")
  refused(lark(Surv(time, x > 2) ~ x, lives), "no event", "data")
  refused(lark(Surv(replace(time, 7, 0), x < 2) ~ x, lives), "zero or below.*row 7", "data")
  refused(lark(Surv(time, event) ~ x, lives, family = "poisson"), "lognormal or the gaussian", "argument")
  refused(predict(fit, type = "survival"), "`times`", "argument")
  refused(predict(fit, type = "survival", times = -1), "zero or above", "argument")
  refused(predict(fit, times = 1), "goes with", "argument")
  refused(predict(toy_fit, type = "survival", times = 1), "without a `Surv", "argument")
  refused(plot(toy_fit, "survival"), "needs a `Surv", "argument")
})
