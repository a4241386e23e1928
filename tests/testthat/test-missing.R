# `X1` matters and has no stand-in, `X2` matters and `X3` all but repeats it, and `X4` does not matter.
linked <- function(n, seed) {
  withr::local_seed(seed)
  data <- data.frame(matrix(runif(n * 4), n))
  data$X3 <- data$X2 + rnorm(n, sd = 0.03)
  cbind(data, y = 4 * data$X1 + 4 * data$X2 + rnorm(n, sd = 0.3))
}

with_holes <- function(data, columns = c("X1", "X2", "X4")) {
  withr::local_seed(9)
  data[columns] <- lapply(data[columns], function(x) replace(x, runif(length(x)) < 0.2, NA))
  data
}

settled <- function(...) {
  call <- match.call()
  call[[1]] <- quote(quick)
  call[c("iter", "warmup", "control")] <- list(100, 60, quote(lark_control(passes = 1)))
  suppressWarnings(eval(call, parent.frame()), classes = "lark_warning_convergence")
}

coverage <- function(band, y) mean(band[, "lwr"] <= y & y <= band[, "upr"])

width <- function(...) unname(drop(predict(...) %*% c(0, -1, 1)))

holed <- with_holes(linked(200, 1))
holed_fit <- settled(y ~ ., holed)
whole_fit <- settled(y ~ ., linked(200, 1))
future <- linked(500, 2)

test_that("a table uses every row that has a response, unless `na.action` is given", {
  data <- transform(holed, y = replace(y, 1:3, NA))
  fit <- quick(y ~ ., data)
  complete <- sum(complete.cases(data))
  expect_output(print(fit), paste("197 rows,", 197 - complete, "with a missing predictor (3 more left"), fixed = TRUE)
  expect_false(anyNA(fitted(fit)))
  expect_equal(fitted(fit), predict(fit, data[-(1:3), ]))
  expect_equal(nobs(quick(y ~ ., data, na.action = na.omit)), complete)
  padded <- quick(y ~ ., data, na.action = na.exclude)
  expect_equal(unname(is.na(fitted(padded))), !complete.cases(data))
  expect_error(quick(y ~ ., holed, na.action = na.fail), "missing values", class = "lark_error_data")
  expect_equal(nobs(quick(y ~ ., holed, na.action = na.pass)), 200)
})

test_that("a row without weight may lack what no other row does", {
  fit <- quick(y ~ ., holed, weights = as.numeric(!is.na(X1)))
  expect_equal(nobs(fit), sum(!is.na(holed$X1)))
  expect_equal(fitted(fit), predict(fit, holed))
})

test_that("a predictor that another kind of term reads must be there", {
  fit <- quick(y ~ linear(X1) + ., holed)
  expect_equal(nobs(fit), sum(!is.na(holed$X1)))
  expect_equal(unname(is.na(predict(fit, holed))), is.na(holed$X1))
})

test_that("holes are filled from the other columns, and intervals widen by what stays unknown", {
  for (fit in list(holed_fit, whole_fit)) {
    bands <- lapply(list(X1 = "X1", X2 = "X2", X4 = "X4", both = c("X2", "X3")), function(columns) {
      predict(fit, `[<-`(future, columns, value = NA), interval = "prediction", level = 0.9)
    })
    errors <- vapply(bands, function(band) rmse(band[, "fit"], future$y), 1)
    widths <- vapply(bands, function(band) mean(band[, "upr"] - band[, "lwr"]), 1)
    expect_lt(max(errors[c("X2", "X4")]), 0.45)
    expect_lt(max(errors[c("X1", "both")]), 1.35)
    expect_gt(min(widths[c("X1", "both")]), 2 * max(widths[c("X2", "X4")]))
    expect_lt(max(abs(vapply(bands, coverage, 1, future$y) - 0.9)), 0.09)
    credible <- width(fit, data.frame(X1 = c(0.5, NA), X2 = 0.5, X3 = 0.5, X4 = 0.5), interval = "credible")
    expect_gt(credible[2], 2 * credible[1])
  }
  expect_equal(sigma(holed_fit), 0.3, tolerance = 0.25)
  expect_false(any(grepl("Spread", capture.output(print(holed_fit)))))
})

test_that("being missing can carry signal", {
  data <- transform(linked(200, 3), X1 = replace(X1, X1 > 0.75, NA))
  data <- transform(with_holes(data, "X4"), y = y + 2 * is.na(X4))
  fit <- settled(y ~ ., data)
  new <- data.frame(X1 = c(0.5, NA, 0.5), X2 = 0.5, X3 = 0.5, X4 = c(0.5, 0.5, NA))
  expect_lt(max(abs(predict(fit, new) - c(4, 5.5, 6))), 0.3)
  expect_gt(lark_inclusion(fit)$probability[4], 0.95)
})

test_that("a row with holes does not depend on the others, on their order, or on units", {
  new <- with_holes(future[1:20, ], c("X1", "X3"))
  for (fit in list(holed_fit, whole_fit)) {
    together <- predict(fit, new, interval = "prediction")
    for (row in which(!complete.cases(new))[1:3]) {
      expect_equal(predict(fit, new[row, ], interval = "prediction"), together[row, , drop = FALSE])
    }
    expect_equal(predict(fit, new[20:1, ]), rev(together[, "fit"]))
    expect_length(predict(fit, new[0, ]), 0)
    terms <- predict(fit, new, "terms")
    expect_equal(rowSums(terms) + attr(terms, "constant"), together[, "fit"])
    expect_true(is.finite(predict(fit, data.frame(X1 = NA, X2 = NA, X3 = NA, X4 = NA))))
  }
  expect_identical(quick(y ~ ., holed[200:1, ])$chains, quick(y ~ ., holed)$chains)
  moved <- quick(y ~ ., transform(holed, X2 = 1000 * X2 - 7, y = y / 100), iter = 1, warmup = 0)
  expect_equal(moved$frame[["(holes)"]], holed_fit$frame[["(holes)"]])
})

test_that("every kind of column may have holes, and every method takes them", {
  data <- withr::with_seed(1, data.frame(
    x = runif(90), day = as.Date("2020-01-01") + sample(90), yes = runif(90) > 0.5, same = 1,
    kind = sample(letters[1:3], 90, TRUE), grade = ordered(sample(4, 90, TRUE)), sex = factor(sample(2, 90, TRUE))
  ))
  data$y <- with(data, 3 * x + yes + (kind == "a") + withr::with_seed(2, rnorm(90, sd = 0.3)))
  data <- with_holes(data, 1:7)
  data$pair <- cbind(replace(sqrt(1:90), 4:9, NA), cos(1:90))
  fit <- quick(y ~ ., data)
  expect_equal(fitted(fit), predict(fit, data))
  atoms <- lark_atoms(fit, shapes = TRUE)
  last <- atoms[atoms$chain == 2 & atoms$draw == 15, ]
  sum <- Reduce(`+`, Map(function(shape, size) size * eval(shape, model.frame(fit)), last$shape, last$coefficient))
  expect_equal(unname(sum + as.data.frame(fit)$intercept[30]), unname(fitted(fit, summary = FALSE)[30, ]))
  expect_false(anyNA(c(
    rstantools::log_lik(fit), rstantools::posterior_predict(fit, data), unlist(simulate(fit)),
    residuals(fit, "quantile"), lark_effects(fit, "x", by = "kind")$fit, lark_inclusion(fit)$importance
  )))
  expect_named(generics::augment(fit), c("y", setdiff(names(data), "y"), ".fitted", ".resid"))
  expect_output(print(summary(fit)), "holes")
  expect_equal(nrow(as.data.frame(lark_extend(fit, 1))), 32)
  withr::local_pdf(NULL)
  for (type in c("effects", "terms", "noise", "residuals")) expect_no_error(plot(fit, type))
  expect_no_error(plot(fit, "surface", variables = c("x", "day")))
  expect_warning(alone <- quick(y ~ x + one, transform(data, one = 1)), class = "lark_warning_constant")
  expect_no_error(plot(alone))
})

test_that("counts and classes take holes, and the intervals of counts cover", {
  counts <- function(data) transform(data, y = withr::with_seed(1, rpois(nrow(data), 5 * exp(y / 2))))
  new <- transform(counts(future), X1 = NA)
  for (family in c("poisson", "negative_binomial")) {
    fit <- settled(y ~ ., counts(holed), family = family)
    band <- predict(fit, new, interval = "prediction", level = 0.9)
    expect_lt(abs(coverage(band, new$y) - 0.9), 0.09)
    expect_equal(band[, "fit"], predict(fit, new))
    expect_lt(sd(residuals(fit, "quantile")[is.na(holed$X1)]), 1.5)
  }
  for (classes in 2:3) {
    fit <- quick(cut(y, classes) ~ ., holed)
    expect_gt(mean(predict(fit, type = "class") == cut(holed$y, classes)), 0.65)
  }
})

levelled <- withr::with_seed(1, {
  kind <- rep(c("a", "b", "c"), c(60, 30, 30))
  dose <- ordered(sample(c("low", "high", "top"), 120, TRUE), c("none", "low", "mid", "high", "top"))
  x <- runif(120)
  data.frame(kind, dose, x, y = x + 4 * (kind == "c") + c(0, 0, 0, 2, 6)[dose] + rnorm(120, sd = 0.2))
})

test_that("an unseen level is averaged over, with one warning that names it", {
  new <- data.frame(kind = c("a", "b", "c", "new"), dose = "low", x = 0.5)
  for (formula in list(y ~ ., y ~ linear(kind) + .)) {
    fit <- settled(formula, levelled)
    warnings <- capture_warnings(result <- predict(fit, new, interval = "credible", se.fit = TRUE))
    expect_length(warnings, 1)
    expect_match(warnings, "`kind` has the level \"new\"")
    band <- result$fit
    expect_equal(band[4, "fit"], sum(c(0.5, 0.25, 0.25) * band[1:3, "fit"]), tolerance = 0.03)
    expect_true(band[4, "lwr"] < band[1, "fit"] && band[4, "upr"] > band[3, "fit"])
    expect_equal(band[1:3, ], predict(fit, new[1:3, ], interval = "credible"))
  }
  expect_warning(scores <- rstantools::log_lik(fit, cbind(new, y = 0.5)), class = "lark_warning_unseen")
  expect_false(anyNA(scores))
})

test_that("an unseen level of an ordered factor lies between its neighbours", {
  order <- levels(levelled$dose)
  new <- data.frame(kind = "a", dose = ordered(order, order), x = 0.5)
  for (data in list(levelled, droplevels(levelled))) {
    expect_warning(means <- unname(predict(settled(y ~ ., data), new)), "\"none\", \"mid\"")
    expect_equal(means[c(1, 3)], c(means[2], mean(means[c(2, 4)])), tolerance = 0.02)
  }
})

test_that("a factor of thousands of levels fits, with shrunken effects", {
  withr::local_seed(1)
  effects <- rnorm(1000)
  data <- data.frame(id = factor(rep(1:1000, 3)), x = runif(3000))
  signal <- effects[data$id] + 3 * data$x
  data$y <- signal + rnorm(3000)
  data$id[1:10] <- NA
  fit <- quick(y ~ ., data, chains = 1, variance = FALSE, kernel = "product")
  expect_equal(nobs(fit), 3000)
  # Each level's own mean would be off by 0.58, and the best shrinkage is off by 0.5.
  expect_lt(rmse(fitted(fit), signal), 0.56)
  new <- data.frame(id = c("1", "new", "1"), x = c(0.5, 0.5, NA))
  expect_warning(band <- predict(fit, new, interval = "credible"), "`id` has the level \"new\"")
  expect_equal(band[2, "fit"], 1.5, tolerance = 0.15)
  expect_true(all(band[2:3, "upr"] - band[2:3, "lwr"] > band[1, "upr"] - band[1, "lwr"]))
  expect_false(anyNA(rstantools::log_lik(fit)))
  expect_gt(cor(fitted(quick(y ~ id, data, chains = 1)), effects[rep(1:1000, 3)]), 0.7)
  graded <- data.frame(grade = ordered(1:150), y = 1:150 + rnorm(150))
  expect_lt(rmse(fitted(quick(y ~ grade, graded)), 1:150), 2)
})
