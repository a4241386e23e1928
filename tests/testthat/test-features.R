# Jumps, peaks and troughs.

jumps_in <- function(...) subset(lark_features(...), kind == "jump")
events_of <- function(f, least = 0.1, steps = 4, ...) lark:::curve_events(cbind(f), least, steps, ...)

test_that("a draw's jumps do not depend on what built them, and nothing smooth is one", {
  x <- 1:200
  edges <- list(x > 100.5, plogis(4 * (x - 100.5)), pmin(1, pmax(0, (x - 99) / 3)), (x > 100.5) * exp((101 - x) / 80))
  for (edge in edges) {
    jumps <- subset(events_of(0.3 * x - 2 * edge), kind == "jump")
    expect_equal(jumps$size, -2, tolerance = 0.05)
    expect_equal(jumps$place, 100.5, tolerance = 0.011)
  }
  smooth <- list(plogis((x - 100) / 5), dnorm(x, 100, 2), x == 100, log(x), abs(x - 100), 0 * x)
  waves <- lapply(seq(0.05, 3, by = 0.05), function(frequency) sin(frequency * x))
  expect_false("jump" %in% unlist(lapply(c(smooth, waves), function(f) events_of(10 * f)$kind)))
})

test_that("a peak's size is its prominence", {
  f <- withr::with_seed(1, cumsum(rnorm(300)))
  fall <- function(path) path[1] - min(path[cumsum(path > path[1]) == 0])
  prominence <- vapply(1:300, function(i) min(fall(f[i:1]), fall(f[i:300])), 1)
  peaks <- subset(events_of(f), kind == "peak")
  expect_equal(peaks$place, which(prominence >= 0.1))
  expect_equal(peaks$size, prominence[prominence >= 0.1])
  expect_equal(subset(events_of(-f), kind == "trough")$size, -peaks$size)
  plateau <- subset(events_of(c(0, 0, 2, 2, 2, 1.99, 2, 0)), kind == "peak")
  expect_equal(c(plateau$place, plateau$size), c(4, 2))
})

test_that("neighbouring features stay apart, and each has the share of draws that hold it", {
  events <- withr::with_seed(1, data.frame(
    draw = c(1:200, 1:140, sample(200, 20)), size = 1,
    place = round(c(rnorm(200, 500, 2), rnorm(140, 520, 2), runif(20, 600, 1000)))
  ))
  found <- lark:::agreed_features(events, 1, 200, 1000, 0.2)
  expect_equal(vapply(found, nrow, 1), c(200, 140), tolerance = 0.02)
  expect_equal(vapply(found, function(events) median(events$place), 1), c(500, 520), tolerance = 0.003)
})

test_that("the Nile's drop is found", {
  nile <- data.frame(year = 1871:1970, flow = as.numeric(Nile))
  jumps <- jumps_in(lark(flow ~ year, nile, seed = 1))
  expect_equal(nrow(jumps), 1)
  expect_lt(abs(jumps$location - 1898.5), 1.5)
  expect_true(jumps$size_lwr < -250 && jumps$size_upr > -250 && jumps$size_upr < 0)
})

test_that("a curve's jump and turns are found, with intervals that hold them", {
  found <- lark_features(toy_fit, probability = 0.8)
  estimates <- paste0(rep(c("location", "size"), each = 3), c("", "_lwr", "_upr"))
  expect_named(found, c("term", "kind", "probability", estimates))
  holds <- function(kind, at) any(found$kind == kind & found$location_lwr < at & found$location_upr > at)
  expect_true(holds("peak", pi / 12) && holds("jump", 0.6) && holds("trough", pi / 4))
  expect_equal(found$size[found$kind == "jump"], 2, tolerance = 0.15)
  expect_equal(lark_features(toy_fit, "x", probability = 0.8)[-1], found[-1])
  expect_equal(dim(lark_features(toy_fit, size = 10)), c(0, 9))
})

test_that("correlated noise about a smooth curve is seldom called a jump", {
  withr::local_seed(1)
  fit <- function() lark(y ~ x, data.frame(x = 1:200, y = sin(1:200 / 30) + ar_noise(200, 0.7)), iter = 50, seed = 1)
  expect_lte(sum(replicate(5, nrow(jumps_in(suppressWarnings(fit(), classes = "lark_warning"))) > 0)), 1)
})

test_that("dates, cycles, links, tables and classes have features, and plots mark them", {
  withr::local_pdf(NULL)
  days <- data.frame(day = as.Date("2020-01-01") + 0:209)
  link <- 3 + (0:209 >= 100) + cospi(2 * as.numeric(days$day) / 30) / 2
  days$n <- withr::with_seed(1, rpois(210, exp(link)))
  fit <- quick(n ~ field(day) + field(day, period = 30, name = "month"), days, family = "poisson", warmup = 100)
  jump <- jumps_in(fit, "field(day)", width = "3 days")
  expect_equal(c(jump$location - days$day[100], jump$size), c(0.5, 1), tolerance = 0.3, ignore_attr = TRUE)
  expect_s3_class(lark_features(fit)$location_lwr, "Date")
  turns <- subset(lark_features(fit, "month"), abs(size) > 0.7)
  expect_equal(sort(turns$kind), c("peak", "trough"))
  expect_gt(min(cospi(2 * as.numeric(turns$location) / 30) * sign(turns$size)), 0.8)
  expect_true(all(turns$location >= days$day[1] & turns$location < days$day[31]))
  expect_silent(plot(fit, features = TRUE))
  expect_silent(plot(fit, "fit", features = lark_features(fit)))
  classes <- each_kind$classes$fit
  expect_true("class" %in% names(lark_features(classes, "Petal.Length")))
  expect_silent(plot(classes, features = TRUE))
  for (type in c("effects", "terms")) expect_silent(plot(each_kind$table$fit, type, features = TRUE))
  expect_true("peak" %in% lark_features(each_kind$spectrum$fit)$kind)
})

test_that("a bad request for features names its cause", {
  refused <- function(code, cause) expect_error(code, cause, class = "lark_error_argument")
  refused(lark_features(each_kind$classifier$fit), "must name a numeric predictor: \"wt\", \"hp\"")
  refused(lark_features(each_kind$table$fit, "Species"), "three or more numbers")
  refused(lark_features(each_kind$classifier$fit, "field(wt, hp)"), "several predictors")
  refused(lark_features(toy_fit, width = -1), "`width`")
  refused(lark_features(toy_fit, probability = 2), "`probability`")
  refused(plot(toy_fit, features = "jump"), "`features` must be")
  refused(plot(toy_fit, "trace", features = TRUE), "\"fit\"")
})
