# Large inputs. Each case runs in a process of its own, which reports its peak memory.

source("bench/common.R")

peak_megabytes <- function() {
  as.numeric(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1000
}

wave <- function(x) 4 * sin(9 * x) * exp(-x) + 3 * (x > 0.62) + 5 * exp(-abs(x - 0.3) / 0.004)

curve <- function(n) {
  x <- runif(n)
  run <- timed(lark(y ~ x, data.frame(x, y = wave(x) + rnorm(n)), seed = 1))
  new <- data.frame(x = runif(1e5))
  c(seconds = run$seconds, error = mean((predict(run$value, new) - wave(new$x))^2))
}

friedman <- function(method) {
  x <- data.frame(matrix(runif(101000 * 20), ncol = 20))
  truth <- with(x, 10 * sinpi(X1 * X2) + 20 * (X3 - 0.5)^2 + 10 * X4 + 5 * X5)
  train <- cbind(x, y = truth + rnorm(101000))[-(1:1000), ]
  run <- timed(if (method == "lark") {
    predict(lark(y ~ ., train, seed = 1), x[1:1000, ])
  } else {
    fit <- dbarts::bart2(
      y ~ ., train, test = x[1:1000, ], n.threads = 1L, verbose = FALSE, keepTrainingFits = FALSE, combineChains = TRUE
    )
    colMeans(fit$yhat.test)
  })
  c(seconds = run$seconds, error = mean((run$value - truth[1:1000])^2))
}

predictions <- function(n, cores) {
  x <- runif(1000)
  fit <- lark(y ~ x, data.frame(x, y = wave(x) + rnorm(1000)), seed = 1)
  c(seconds = timed(predict(fit, data.frame(x = runif(n)), interval = "prediction", cores = cores))$seconds, error = NA)
}

chains <- function(cores) {
  x <- runif(4000)
  c(seconds = timed(lark(y ~ x, data.frame(x, y = wave(x) + rnorm(4000)), seed = 1, cores = cores))$seconds, error = NA)
}

cases <- expression(
  "curve, 10,000 rows" = curve(1e4), "curve, 100,000 rows" = curve(1e5), "curve, 1,000,000 rows" = curve(1e6),
  "predict 100,000 rows" = predictions(1e5, 1), "predict 1,000,000 rows" = predictions(1e6, 1),
  "predict 1,000,000 rows, two cores" = predictions(1e6, 2),
  "four chains, one core" = chains(1), "four chains, two cores" = chains(2),
  "100,000 rows by 20, lark" = friedman("lark"), "100,000 rows by 20, dbarts" = friedman("dbarts")
)
apart <- function(case) {
  parallel::mccollect(parallel::mcparallel({
    set.seed(1)
    c(eval(case), megabytes = peak_megabytes())
  }))[[1]]
}
show("Large inputs", do.call(rbind, lapply(cases[chosen(names(cases))], apart)))
