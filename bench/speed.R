# The yardstick's cases beside dbarts's default: error, time, effective draws, and the time to reach dbarts's
# error. Stores inst/results/speed.csv and its figure.

source("bench/common.R")
source(file.path(yardstick, "bench", "cases.R"))

# Draws at the test rows, chain after chain.
bart_draws <- function(one) {
  if (ncol(one$test) == 1) {
    return(dbarts::bart(one$train["x"], one$train$y, one$test, numcut = 1000, verbose = FALSE)$yhat.test)
  }
  train <- transform(one$train, y = if (is.factor(y)) as.numeric(y) - 1 else y)
  draws <- dbarts::bart2(
    y ~ ., train, test = one$test, n.threads = 1L, verbose = FALSE, combineChains = FALSE
  )$yhat.test
  draws <- matrix(aperm(draws, c(2, 1, 3)), ncol = nrow(one$test))
  if (one$loss == "error") pnorm(draws) else draws
}

effective_draws <- function(draws, chains) {
  ess <- function(i) suppressWarnings(posterior::ess_bulk(matrix(draws[, i], ncol = chains)))
  median(vapply(round(seq(1, ncol(draws), length.out = 25)), ess, 1), na.rm = TRUE)
}

# The seconds of the shortest of some single chains that is as good as `error`, or Inf if none is.
time_to_reach <- function(one, error, rep) {
  for (sweeps in 10 * 2^(0:5)) {
    run <- timed(predict(lark(y ~ ., one$train, chains = 1, iter = sweeps, warmup = 2 * sweeps, seed = rep), one$test))
    if (score(one, run$value) <= error) {
      return(run$seconds)
    }
  }
  Inf
}

measure <- function(name, rep) {
  one <- case(name, rep)
  own <- timed(predict(lark(y ~ ., one$train, seed = rep), one$test, summary = FALSE))
  peer <- timed(bart_draws(one))
  errors <- c(score(one, colMeans(own$value)), score(one, colMeans(peer$value)))
  is_simulated <- name %in% names(signals) || grepl("friedman|circle", name)
  c(
    error = errors[1], dbarts_error = errors[2], seconds = own$seconds, dbarts_seconds = peer$seconds,
    ess = effective_draws(own$value, 4), dbarts_ess = effective_draws(peer$value, if (ncol(one$test) == 1) 1 else 4),
    to_reach = if (is_simulated) time_to_reach(one, errors[2], rep) else NA
  )
}

means <- function(name) average(name, min(replicate_count(10), max(replicates(name))), measure)
cases <- c(names(signals), tables)
results <- store(do.call(rbind, lapply(chosen(cases), means)), "inst/results/speed.csv", cases)

ratios <- with(results, cbind(
  error = error / dbarts_error, time = seconds / dbarts_seconds,
  "ess per second" = ess / seconds / (dbarts_ess / dbarts_seconds), "time to its error" = to_reach / dbarts_seconds
))
rownames(ratios) <- rownames(results)
show("lark over dbarts", rbind(ratios, "geometric mean" = exp(colMeans(log(ratios), na.rm = TRUE))))
source("bench/speed-plot.R")
