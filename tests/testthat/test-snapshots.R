# What users read: printed results, errors and warnings. After a change of wording, check the difference with
# `testthat::snapshot_review()`, and keep it with `testthat::snapshot_accept()`.

# Printed output without what the seed and the processor decide: each number below the heading, and so the widths
# of columns. A fit's heading ends at the first blank line, and only its estimate of the noise is sampled. What a short
# run has found, which is a block of its own, is left to test-findings.R.
without_draws <- function(lines) {
  block <- cumsum(lines == "")
  lines <- lines[!block %in% block[block > 0 & grepl("^(Trend|Cycle|Spread|Noise):", lines)]]
  is_below <- cumsum(lines == "") > 0
  is_sampled <- is_below | startsWith(lines, "Noise:")
  number <- "(?<![[:alnum:]_.])(?!95% interval)(-?[0-9][0-9,]*([.][0-9]+)?(e[-+][0-9]+)?(?<!,)|NA|Inf)"
  lines[is_sampled] <- gsub(number, "#", lines[is_sampled], perl = TRUE)
  ifelse(is_below, trimws(gsub(" +", " ", lines)), lines)
}

# Tables do not wrap, since where they would depends on their numbers.
printed <- function(x) without_draws(withr::with_options(list(width = 1000), capture.output(print(x))))

expect_text <- function(text) expect_snapshot_output(writeLines(text))

# Each call, with the class and the text of the first condition that it signals. The versions of testthat lay
# conditions out differently, so they are written here.
conditions_of <- function(..., env = parent.frame()) {
  unlist(lapply(eval(substitute(alist(...))), function(call) {
    condition <- tryCatch(eval(call, env), error = identity, warning = identity)
    c(deparse1(call), paste0("  ", class(condition)[1], ": ", conditionMessage(condition)))
  }))
}

test_that("each kind of fit prints", {
  skip_if_not(l10n_info()$`UTF-8`)
  for (kind in each_kind) expect_text(printed(kind$fit))
  holes <- transform(toy, y = replace(y, 1:2, NA))
  expect_text(printed(quick(y ~ x, holes, family = "student", variance = ~x, prior_only = TRUE)))
})

test_that("findings print", {
  rows <- withr::with_seed(1, data.frame(t = 1:400, y = (1:400) / 10 + exp((1:400) / 200) * ar_noise(400, 0.7)))
  lines <- capture.output(print(quick(y ~ t, rows, warmup = 80)))
  expect_text(gsub("[0-9][0-9.]*(?![0-9%])", "#", lines[cumsum(lines == "") == 1], perl = TRUE))
})

test_that("a summary prints", {
  skip_if_not(l10n_info()$`UTF-8`)
  # Kernels are listed by their use, so each field has one.
  expect_text(printed(summary(quick(y ~ x, toy, kernel = "gaussian"))))
  expect_text(printed(summary(quick(carb ~ field(wt, hp) + linear(am), mtcars, kernel = "ridge", family = "poisson"))))
})

test_that("priors and kernels print", {
  skip_if_not(l10n_info()$`UTF-8`)
  parts <- list(levy_cauchy(), levy_stable(0.5), levy_gamma(atoms = 20), levy_normal(), kernel_gabor(), kernel_ridge())
  expect_text(unlist(lapply(parts, printed)))
})

test_that("errors about arguments and limits read well", {
  expect_text(conditions_of(
    lark(y ~ x, toy, prior = "couchy"),
    lark(y ~ x, toy, family = Gamma()),
    lark(y ~ x, toy, chains = 2.7),
    lark(y ~ x, toy, control = list(thin = 2)),
    lark(y ~ x, toy, iter = 1e12),
    lark(y ~ s(x), toy),
    lark(y ~ x - 1, toy),
    lark(~x, toy),
    lark(mpg ~ wt + hp, mtcars, kernel = "hinge"),
    lark(carb ~ wt, mtcars, family = "poisson", variance = ~wt),
    lark_control(thinning = 2),
    levy_stable(alpha = 3),
    kernel_gaussian(width = c(2, 1)),
    predict(toy_fit, level = 95),
    predict(toy_fit, type = "class"),
    predict(toy_fit, data.frame(x = 1e9)),
    lark_peaks(toy_fit)
  ))
})

test_that("errors about data read well", {
  expect_text(conditions_of(
    lark(y ~ x, toy[1:2, ]),
    lark(y ~ x, transform(toy, y = 3)),
    lark(y ~ x, transform(toy, x = replace(x, 5:6, Inf))),
    lark(y ~ x, transform(toy, x = paste0(1:120, ",5"))),
    lark(y ~ x, transform(toy, x = replace(1:120, 1, "<0.5"))),
    lark(y ~ x, transform(toy, x = format(as.Date("2021-01-01") + 0:119))),
    lark(y ~ x, toy, weights = x - 0.5),
    lark(mpg ~ wt, mtcars, family = "poisson"),
    lark(Species ~ ., iris, family = "binomial"),
    predict(toy_fit, data.frame(z = 1)),
    predict(each_kind$table$fit, data.frame(Petal.Length = 1, Species = "rose")),
    lark_spectrum(intensity ~ mz, toy_spectrum(n = 10)),
    lark_series(pm10 ~ time + co, toy_series())
  ))
})

test_that("warnings read well", {
  expect_text(conditions_of(
    quick(y ~ ., cbind(toy, same = 1)),
    quick(y ~ ., cbind(toy, group = c("a", "b", ""))),
    quick(y ~ ., cbind(toy, group = c("a", "b", "A")))
  ))
  hard <- data.frame(x = 1:600, y = sin((1:600)^2 / 8000) + toy_data(600, 0.05)$y)
  starved <- lark_control(passes = 1, moves = 1)
  disagreement <- conditions_of(lark(y ~ x, hard, warmup = 0, iter = 40, seed = 1, control = starved))
  expect_text(sub("The .*, so", "#, so", disagreement))
})
