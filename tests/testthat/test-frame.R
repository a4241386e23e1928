test_that("tibbles, data tables, integers and loose vectors give the same fit", {
  whole <- data.frame(x = 1:120, y = as.integer(round(10 * toy$y)))
  reference <- quick(y ~ x, data.frame(x = as.double(whole$x), y = as.double(whole$y)))$chains
  expect_identical(quick(y ~ x, whole)$chains, reference)
  expect_identical(quick(y ~ ., tibble::as_tibble(whole))$chains, reference)
  expect_identical(quick(y ~ x, data.table::as.data.table(whole))$chains, reference)
  expect_identical(with(whole, quick(y ~ x))$chains, reference)
  expect_identical(quick(y ~ x, rbind(whole, c(500, 0)), subset = x < 200)$chains, reference)
})

test_that("transformations reuse the training values", {
  for (formula in c(y ~ log(x), y ~ scale(x), y ~ poly(x, 1))) {
    fit <- quick(formula, toy)
    expect_equal(predict(fit, toy[c(9, 70), ]), predict(fit)[c(9, 70)])
  }
})

test_that("a term that depends on the other rows cannot be predicted", {
  expect_error(predict(quick(y ~ I(x - mean(x)), toy), toy[1:3, ]), "other rows", class = "lark_error_data")
})

test_that("names are only text", {
  withr::local_pdf(NULL)
  reference <- unname(predict(quick(y ~ x, toy)))
  for (name in c("dose %s (mg)", "temp\u00e9rature", "fit", "sigma", "mean", "a`b")) {
    data <- setNames(toy, c(name, "100% y"))
    fit <- quick(`100% y` ~ ., data)
    expect_identical(unname(predict(fit, data)), reference)
    expect_output(print(summary(fit)), "100% y")
    expect_silent(plot(fit))
  }
  expect_error(quick(y ~ ., setNames(transform(toy, x = 1), c("%n%s", "y"))), "`%n%s`", fixed = TRUE)
})

test_that("na.action is followed, and the count is printed", {
  holes <- toy
  holes$y[3] <- holes$x[8] <- NA
  expect_output(print(quick(y ~ x, holes)), "118 rows (2 more left out for NA)", fixed = TRUE)
  padded <- quick(y ~ x, holes, na.action = na.exclude)
  expect_identical(unname(which(is.na(residuals(padded)))), c(3L, 8L))
  expect_error(quick(y ~ x, holes, na.action = na.fail), "missing values", class = "lark_error_data")
  expect_error(quick(y ~ x, holes, na.action = na.pass), "`y` has 1 value missing.*row 3")
})

test_that("dates, times and durations work, and are converted or refused in new data", {
  withr::local_pdf(NULL)
  dated <- transform(toy, x = as.Date("2021-01-01") + 0:119)
  fit <- quick(y ~ x, dated)
  expect_s3_class(lark_atoms(fit)$location, "Date")
  for (type in c("fit", "atoms", "trace")) expect_silent(plot(fit, type))
  expect_error(predict(fit, data.frame(x = as.POSIXct("2021-02-01"))), "was a date in training")
  expect_error(predict(fit, data.frame(x = 18700)), "is a number here")

  times <- as.POSIXct("2021-03-27", tz = "Europe/Paris") + 3600 * 0:119
  fit <- quick(y ~ x, transform(toy, x = times))
  expect_identical(predict(fit, data.frame(x = .POSIXct(times, "Asia/Tokyo"))), predict(fit))

  fit <- quick(y ~ x, transform(toy, x = as.difftime(1:120, units = "hours")))
  expect_identical(predict(fit, data.frame(x = as.difftime(60 * 1:120, units = "mins"))), predict(fit))
})

test_that("bad columns get an error that names the column and the cause", {
  refused <- function(data, pattern) expect_error(quick(y ~ x, data), pattern, class = "lark_error_data")
  refused(transform(toy, x = replace(x, 5:6, Inf)), "`x` has 2 values.*infinite.*row 5")
  refused(transform(toy, y = replace(y, 7, -Inf)), "`y` has 1 value.*infinite.*row 7")
  refused(transform(toy, x = sub(".", ",", x, fixed = TRUE)), "`x` is text.*comma")
  refused(transform(toy, x = replace(x, 1, "<0.5")), "`x` is text.*\"<0.5\".*detection limit")
  refused(transform(toy, x = format(as.Date("2021-01-01") + 0:119)), "`x` is text.*as.Date")
  refused(transform(toy, y = replace(y, 2, "n/a")), "`y` is text.*na.strings")
  refused(transform(toy, y = 3), "constant")
  refused(transform(toy, x = 3), "one distinct value")
  refused(toy[1:2, ], "at least 3")
  refused(toy[0, ], "at least 3")
  expect_error(quick(y ~ nowhere, toy), "nowhere", class = "lark_error_data")
  expect_error(quick(y ~ x, toy, weights = x - 0.5), "60 values below zero")
})

test_that("formulas of other packages get an error that shows what to write", {
  for (formula in c(y ~ s(x), y ~ x * z, y ~ x:z)) expect_error(quick(formula, toy), "Write `y ~ ")
  expect_error(quick(y ~ x - 1, toy), "intercept")
  expect_error(quick(y ~ 1, toy), "needs a predictor")
  expect_error(quick(~x, toy), "with a response")
})

test_that("an offset given as values is not dropped for new rows", {
  expect_error(predict(do.call(quick, list(y ~ x, toy, offset = toy$x)), toy), "`offset` was given as values")
})

test_that("print says which class is modelled, and which factors are taken in order", {
  data <- transform(toy, high = ifelse(y > 1, "yes", "no"), size = cut(x, 3, c("S", "M", "L"), ordered_result = TRUE))
  expect_output(print(quick(high ~ x, data)), "probability that `high` is \"yes\", and not \"no\"")
  expect_output(print(quick(I(y > 1) ~ size, data)), "is TRUE.*`size` is taken in the order S < M < L")
  expect_output(print(quick(size ~ y, data)), "`size` in the order S < M < L")
  expect_output(print(quick(size ~ y, data, family = "multiclass")), "3 classes of `size`, ignoring their order")
})

test_that("a term that fails names the variable at fault", {
  for (formula in c(y ~ poly(x, 2), y ~ scale(x))) {
    expect_error(quick(formula, transform(toy, x = replace(x, 4, Inf))), "`x` has 1 value.*infinite.*row 4")
  }
  expect_error(quick(y ~ poly(x, 2), transform(toy, x = NA_real_)), "Every value of `x`")
  expect_error(quick(y ~ x, `$<-`(toy, "x", as.POSIXlt(.POSIXct(1:120, "UTC")))), "`x`.*as.POSIXct")
})
