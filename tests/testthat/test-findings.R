# What `print()` says that a fit has found, and the plots that show it.

findings <- function(...) lark:::describe_findings(quick(..., warmup = 100))
numbers_in <- function(text) as.numeric(regmatches(text, gregexpr("[0-9]+([.][0-9]+)?", text))[[1]])
wander <- withr::with_seed(1, data.frame(t = 1:600, y = 3 * ar_noise(600, exp(-1 / 4))))

test_that("nothing is said where nothing was found", {
  flat <- withr::with_seed(1, data.frame(x = 1:200, y = rnorm(200)))
  expect_length(findings(y ~ x, flat), 0)
  expect_length(findings(y ~ t, wander, prior_only = TRUE), 0)
  expect_false(any(grepl("serial|Noise|Spread", capture.output(print(toy_fit)))))
})

test_that("correlated noise is told with its probability, size and range, in the axis's class or units", {
  line <- findings(y ~ t, wander)[["Noise"]]
  expect_match(line, "^correlated along `t`")
  expect_lt(max(abs(log(numbers_in(line) / c(1, 3, 4)))), 0.6)
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  expect_match(findings(y ~ t, transform(wander, t = as.Date(start) + t))[["Noise"]], "range [2-7][.0-9]* days$")
  expect_match(findings(y ~ t, transform(wander, t = start + 3600 * t))[["Noise"]], "range [2-7][.0-9]* hours$")
  by_subject <- findings(y ~ t, data.frame(t = 1:200, id = rep(1:3, each = 200), y = wander$y), serial = ~ t | id)
  expect_match(by_subject[["Noise"]], "`t` within `id`")
  skip_if_not_installed("units")
  metres <- transform(wander, t = units::set_units(t, "m", mode = "standard"))
  expect_match(findings(y ~ t, metres)[["Noise"]], "range [2-7][.0-9]* m$")
})

test_that("a spread is told by its predictor and its ends, and a trend by its rise", {
  rows <- withr::with_seed(1, data.frame(a = runif(400), b = runif(400), g = c("u", "v"), e = rnorm(400)))
  found <- findings(y ~ a, transform(rows, y = 20 * a + exp(2 * a) * e))
  expect_match(found[["Spread"]], "^grows with `a`")
  expect_lt(max(abs(log(numbers_in(found[["Spread"]]) / c(1, exp(2), 1)))), 0.6)
  expect_match(found[["Trend"]], "^rises by (1[7-9]|2[0-3]) over the range of `a`")
  expect_match(findings(y ~ a + b + g, transform(rows, y = a + exp(-2 * b) * e))[["Spread"]], "^shrinks with `b`")
  by_level <- findings(y ~ a + g, transform(rows, y = a + ifelse(g == "u", 4, 1) * e))
  expect_match(by_level[["Spread"]], "^varies with `g`, from [.0-9]+ at v to [.0-9]+ at u")
})

test_that("each plot of the noise is drawn", {
  withr::local_pdf(NULL)
  rows <- transform(wander[1:150, ], day = as.Date("2020-01-01") + t, id = c("a", "b"), z = sin(t))
  fits <- list(
    quick(y ~ day, rows), quick(y ~ t, rows, serial = ~ t | id), quick(y ~ z + id, rows, serial = ~day),
    quick(round(exp(y / 4)) ~ t, rows, family = "poisson"), quick(y ~ t, rows, prior_only = TRUE),
    quick(y * t ~ linear(t, z), rows)
  )
  for (fit in fits) {
    expect_silent(plot(fit))
    expect_silent(plot(fit, "noise"))
    expect_silent(plot(fit, "noise", interval = "none"))
    expect_output(print(summary(fit)), "Formula")
  }
})

test_that("a report evaluates the spread's draws once, and leaves the fit as it was", {
  fit <- quick(y ~ t, wander[1:100, ], serial = ~t)
  calls <- 0
  count <- function() calls <<- calls + 1
  suppressMessages(trace("sampled_rows", as.call(list(count)), print = FALSE, where = asNamespace("lark")))
  withr::defer(suppressMessages(untrace("sampled_rows", where = asNamespace("lark"))))
  capture.output(expect_identical(print(fit), fit))
  expect_equal(calls, 1)
  summary(fit)
  expect_equal(calls, 2)
})
