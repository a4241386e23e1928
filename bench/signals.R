# The four Donoho-Johnstone signals: error, coverage, agreement of the chains, and time beside dbarts.

source("bench/common.R")
source(file.path(yardstick, "bench", "cases.R"))

measure <- function(name, rep) {
  one <- case(name, rep)
  run <- timed({
    fit <- lark(y ~ x, one$train, seed = rep)
    predict(fit, one$test, interval = "credible", level = 0.9)
  })
  bart <- timed(dbarts::bart(one$train["x"], one$train$y, one$test, numcut = 1000, verbose = FALSE))
  rhat <- function(draws) posterior::rhat(matrix(draws, ncol = 4))
  curve <- apply(predict(fit, one$test[seq(2, 1024, 4), , drop = FALSE], summary = FALSE), 2, rhat)
  c(
    error = score(one, run$value[, "fit"]), dbarts = score(one, bart$value$yhat.test.mean),
    covered = mean(one$truth >= run$value[, "lwr"] & one$truth <= run$value[, "upr"]),
    rhat_sigma = rhat(as.data.frame(fit)$sigma), rhat_curve = quantile(curve, 0.95, names = FALSE),
    seconds = run$seconds, dbarts_seconds = bart$seconds
  )
}

show("Signals", average(names(signals), replicate_count(10), measure))
