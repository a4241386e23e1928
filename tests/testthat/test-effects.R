# Partial effects, their slopes, and the plots that draw from them.

rows <- withr::with_seed(1, data.frame(a = runif(240), b = rexp(240), g = c("u", "v", "w"), e = rnorm(240, sd = 0.1)))
rows$y <- with(rows, 2 * a + (g == "v") * 3 * a + b + e)
table_fit <- quick(y ~ a + b + g, rows, warmup = 100)
band <- function(table) unname(as.matrix(table[c("fit", "lwr", "upr")]))

test_that("with one predictor the effect is the prediction, with each kind of band", {
  for (interval in c("credible", "simultaneous")) {
    effect <- lark_effects(toy_fit, interval = interval, level = 0.9)
    expect_named(effect, c("term", "x", "fit", "lwr", "upr"))
    expect_equal(band(effect), unname(predict(toy_fit, effect, interval = interval, level = 0.9)))
  }
  expect_named(lark_effects(toy_fit, interval = "none"), c("term", "x", "fit"))
})

test_that("an effect is the mean prediction over the training rows", {
  average <- function(fit, data, values, ...) {
    vapply(values, function(value) mean(predict(fit, transform(data, a = value), ...)), 1)
  }
  at <- list(a = c(0.1, 0.5, 0.9))
  expect_equal(lark_effects(table_fit, "a", at = at)$fit, average(table_fit, rows, at$a), tolerance = 0.02)
  few <- rows[1:50, ]
  fit <- quick(exp(y) ~ a + b, few, family = "lognormal")
  for (type in c("response", "link", "sigma")) {
    expect_equal(lark_effects(fit, "a", type = type, at = at)$fit, average(fit, few, at$a, type = type))
  }
  trials <- data.frame(a = 1:12, b = 0:1, n = c(5, 50), k = c(1, 40))
  fit <- quick(cbind(k, n - k) ~ a + b, trials)
  chances <- predict(fit, transform(trials, a = 3))
  expect_equal(lark_effects(fit, "a", at = list(a = 3))$fit, weighted.mean(chances, trials$n))
})

test_that("slopes are those of the truth, by a second predictor, and a factor has differences", {
  slopes <- lark_effects(table_fit, "a", by = "g", slope = TRUE)
  expect_equal(as.vector(tapply(slopes$fit, slopes$g, mean)), c(2, 5, 2), tolerance = 0.1)
  differences <- lark_effects(table_fit, "g", by = "a", slope = TRUE)
  expect_setequal(differences$g, c("v", "w"))
  expect_lt(rmse(differences$fit, 3 * differences$a * (differences$g == "v")), 0.15)
  expect_equal(unique(lark_effects(table_fit, "a", by = "b")$b), unname(quantile(rows$b, c(0.1, 0.5, 0.9), type = 1)))
  line <- quick(mpg ~ linear(wt, am), mtcars)
  slopes <- lark_effects(line, slope = TRUE)
  expect_equal(slopes$fit, unname(coef(line)[slopes$term]))
  # A jump counts among the slopes.
  rise <- diff(predict(toy_fit, data.frame(x = range(toy$x)), exclude = "serial"))
  expect_equal(mean(lark_effects(toy_fit, slope = TRUE)$fit) * diff(range(toy$x)), unname(rise), tolerance = 0.02)
})

test_that("a component's effect is its term, and columns keep their classes and names", {
  days <- data.frame(day = as.Date("2020-01-01") + 0:59, fit = rows$a[1:60], y = rows$y[1:60] + sin(0:59 * 2 * pi / 7))
  fit <- quick(y ~ field(day) + field(day, period = 7, kernel = "gaussian", name = "week") + linear(fit), days)
  terms <- predict(fit, days[1:5, ], type = "terms")
  expect_equal(lark_effects(fit, "field(day)", at = days[1:5, 1, drop = FALSE])$fit, unname(terms[, "field(day)"]))
  phases <- list(day = as.numeric(days$day[1:5]) %% 7)
  expect_equal(lark_effects(fit, "week", at = phases)$fit, unname(terms[, "week"]), tolerance = 1e-6)
  all <- lark_effects(fit)
  expect_named(all, c("term", "day", "fit.1", "fit", "lwr", "upr"))
  expect_s3_class(all$day, "Date")
  expect_equal(is.na(all$day), all$term == "fit")
  both <- lark_effects(fit, c("field(day)", "day"), at = list(day = days$day[1]))
  expect_equal(both$day, days$day[c(1, 1)])
  expect_error(lark_effects(fit, c("week", "day")), "period", class = "lark_error_argument")
})

test_that("the classes' effects sum to one, and every kind of fit has effects", {
  effects <- lark_effects(each_kind$classes$fit, "Petal.Length")
  expect_equal(as.vector(tapply(effects$fit, effects$Petal.Length, sum)), rep(1, 60))
  expect_equal(unique(lark_effects(each_kind$classes$fit, class = "virginica")$class), "virginica")
  for (kind in each_kind) expect_false(anyNA(band(lark_effects(kind$fit))))
})

test_that("a predictor of excess zeros has its effect on them, and on the expected count", {
  counts <- transform(rows, y = c(7, 9) * (pnorm(e, sd = 0.1) > a))
  fit <- quick(y ~ linear(b), counts, family = "poisson", zero = ~ linear(a))
  zeros <- lark_effects(fit, type = "zero", at = list(a = c(0.2, 0.8)))
  expect_equal(zeros$fit, unname(predict(fit, cbind(zeros, b = 1), type = "zero")))
  expect_equal(lark_effects(fit, "a", at = list(a = zeros$a))$fit, 8 * (1 - zeros$fit), tolerance = 0.1)
  expect_setequal(lark_effects(fit)$term, c("a", "b"))
})

test_that("a bad request for effects names its cause", {
  refused <- function(code, cause) expect_error(code, cause, class = "lark_error")
  refused(lark_effects(table_fit, "z"), "\"a\", \"b\", \"g\"")
  refused(lark_effects(table_fit, "a", by = "a"), "other than `by`")
  refused(lark_effects(table_fit, "a", at = list(b = 1)), "named once each by `a`")
  refused(lark_effects(table_fit, "a", at = list(a = c(1, NA))), "no NA")
  refused(lark_effects(table_fit, "g", at = list(g = "x")), "\"u\", \"v\", \"w\"")
  refused(lark_effects(table_fit, "a", at = list(a = Sys.Date())), "date")
  refused(lark_effects(table_fit, interval = "prediction"), "prediction")
  refused(lark_effects(table_fit, class = "u"), "two classes")
  refused(plot(table_fit, "trace", by = "g"), "\"effects\"")
})

test_that("both kinds of plot show the table's numbers", {
  withr::local_pdf(NULL)
  effect <- lark_effects(table_fit, "a", by = "g")
  plot(table_fit, variables = "a", by = "g", yaxs = "i")
  expect_equal(par("usr")[3:4], range(band(effect)))
  expect_equal(band(ggplot2::autoplot(table_fit, variables = "a", by = "g")$layers[[1]]$data), band(effect))
  for (variables in c("a", "g")) {
    for (by in list(NULL, "b")) {
      expect_silent(plot(table_fit, "effects", variables = variables, by = by, slope = TRUE))
      expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(table_fit, variables = variables, by = by, slope = TRUE)))
    }
  }
  expect_error(ggplot2::autoplot(table_fit, variables = c("a", "g")), "both numeric and categorical")
})

test_that("a surface has its axes in the order asked for, or else in the formula's", {
  withr::local_pdf(NULL)
  is_first <- function(name, ...) {
    plot(..., interval = "none")
    expect_equal(par("usr")[c(1, 3)], c(min(rows[[name]]), min(rows[[setdiff(c("a", "b"), name)]])))
  }
  is_first("a", table_fit, "surface")
  is_first("b", table_fit, "surface", variables = c("b", "a"))
  pair <- quick(y ~ b + a, rows)
  for (type in c("surface", "terms")) {
    is_first("b", pair, type)
    is_first("a", pair, type, variables = c("a", "b"))
  }
  map <- quick(y ~ field(at = c(a, b)), transform(rows[1:40, ], b = 100 + a + e))
  plot(map, variables = c("b", "a"), interval = "none")
  expect_gt(par("usr")[1], 90)
  before <- par("mfrow", "mar")
  expect_silent(plot(map))
  expect_silent(plot(pair, "surface"))
  expect_identical(par("mfrow", "mar"), before)
  par(mfrow = c(1, 3))
  plot(pair, "surface")
  expect_equal(par("mfg")[2], 1)
  plot(pair, "surface", interval = "credible")
  expect_equal(par("mfg")[2], 3)
})
