# The packages that Debian does not ship. `make test` runs this file on conda-forge's R.

test_that("marginaleffects gives predictions, slopes and comparisons from the draws", {
  skip_if_not_installed("marginaleffects")
  for (one in each_kind) {
    new <- model.frame(one$fit)[c(1, 20, 30), ]
    draws <- predict(one$fit, new, summary = FALSE, exclude = "serial")
    if (is.list(draws)) draws <- do.call(cbind, draws)
    predictions <- marginaleffects::predictions(one$fit, newdata = new)
    expect_equal(predictions$estimate, unname(apply(draws, 2, median)))
    expect_equal(predictions$conf.high, unname(apply(draws, 2, quantile, 0.975)))
  }
  for (one in each_kind[1:5]) {
    expect_true(all(is.finite(marginaleffects::avg_comparisons(one$fit)$conf.low)))
    expect_true(all(is.finite(marginaleffects::avg_slopes(one$fit)$conf.low)))
  }
  hours <- transform(toy_series(96), hour = 1:96)
  rise <- marginaleffects::comparisons(quick_series(pm10 ~ hour, hours, period = 24), newdata = hours[31, ])
  expect_gt(rise$conf.low, 0)
  slope <- marginaleffects::slopes(toy_fit, newdata = data.frame(x = 0.45))
  expect_true(slope$conf.low < 6 * cos(2.7) && 6 * cos(2.7) < slope$conf.high && slope$conf.high < 0)
})

test_that("marginaleffects finds the data behind transformed terms", {
  skip_if_not_installed("marginaleffects")
  fit <- lark(mpg ~ log(hp) + linear(am), mtcars, seed = 1)
  slopes <- marginaleffects::avg_slopes(fit)
  expect_setequal(slopes$term, c("am", "hp"))
  expect_equal(slopes$estimate[slopes$term == "am"], median(as.data.frame(fit)$am))
})

test_that("marginaleffects leaves a grouping factor out of its comparisons, and on request out of its estimates", {
  skip_if_not_installed("marginaleffects")
  fit <- quick(weight ~ Time + (1 + Time | Chick), ChickWeight)
  expect_equal(marginaleffects::avg_slopes(fit)$term, "Time")
  grid <- marginaleffects::datagrid(Time = 10, model = fit)
  # It warns of any argument that is not on a list of its own.
  typical <- suppressWarnings(marginaleffects::predictions(fit, grid, exclude = "Chick"))
  expect_equal(typical$estimate, median(predict(fit, data.frame(Time = 10), summary = FALSE, exclude = "Chick")))
})

test_that("the parsnip model predicts as lark does", {
  skip_if_not_installed("parsnip")
  spec <- parsnip::set_engine(update(lark_model("regression"), prior = "normal"), "lark", seed = 1, iter = 15)
  fit <- parsnip::fit(spec, y ~ x, toy)
  band <- predict(lark(y ~ x, toy, "normal", seed = 1, iter = 15), toy[1:3, ], interval = "prediction", level = 0.8)
  expect_equal(predict(fit, toy[1:3, ])$.pred, unname(band[, "fit"]))
  expect_equal(predict(fit, toy[1:3, ], type = "pred_int", level = 0.8)$.pred_upper, unname(band[, "upr"]))
  expect_output(print(spec), "prior = normal")
})

test_that("the parsnip model is resampled in a workflow, for regression and for classes", {
  lapply(c("parsnip", "workflows", "rsample", "tune"), skip_if_not_installed)
  resampled <- function(mode, formula, data) {
    spec <- parsnip::set_engine(lark_model(mode), "lark", seed = 1, iter = 15, warmup = 30)
    withr::local_seed(1)
    folds <- rsample::vfold_cv(data, 3)
    metrics <- tune::collect_metrics(tune::fit_resamples(workflows::workflow(formula, spec), folds))
    setNames(metrics$mean, metrics$.metric)
  }
  expect_gt(resampled("regression", Sepal.Length ~ ., iris)[["rsq"]], 0.75)
  expect_gt(resampled("classification", Species ~ ., iris)[["roc_auc"]], 0.95)
  expect_gt(resampled("classification", Species ~ ., droplevels(iris[51:150, ]))[["roc_auc"]], 0.9)
})

test_that("marginaleffects takes weighted fits and counts, and refuses a covariance", {
  skip_if_not_installed("marginaleffects")
  weighted <- quick(log(mpg) ~ log(hp), mtcars, weights = wt)
  for (fit in list(weighted, quick(cbind(carb, gear) ~ hp, mtcars))) {
    expect_equal(marginaleffects::predictions(fit)$estimate, unname(apply(fitted(fit, summary = FALSE), 2, median)))
    expect_equal(marginaleffects::avg_slopes(fit)$term, "hp")
  }
  expect_error(marginaleffects::avg_slopes(weighted, vcov = "HC3"), "vcov")
})

test_that("parsnip's frequency weights repeat rows, and its importance weights are precisions", {
  lapply(c("parsnip", "hardhat"), skip_if_not_installed)
  spec <- parsnip::set_engine(lark_model("regression"), "lark", chains = 2, iter = 15, warmup = 30, seed = 1)
  w <- rep(0:3, 30)
  fit <- function(weights) parsnip::fit(spec, y ~ x, toy, case_weights = weights)
  repeated <- fit(hardhat::frequency_weights(w))
  expect_equal(as.matrix(repeated$fit), as.matrix(quick(y ~ x, toy[rep(1:120, w), ])))
  expect_equal(as.matrix(fit(hardhat::importance_weights(w))$fit), as.matrix(quick(y ~ x, toy, weights = w)))
  expect_equal(
    predict(repeated, toy, type = "conf_int", std_error = TRUE)$.std_error,
    unname(predict(repeated$fit, toy, se.fit = TRUE)$se.fit)
  )
})

test_that("tune() finds the priors and kernels, and each fits a curve and a table", {
  lapply(c("parsnip", "dials", "rsample", "tune"), skip_if_not_installed)
  spec <- lark_model("regression", prior = tune::tune(), kernel = tune::tune())
  spec <- parsnip::set_engine(spec, "lark", chains = 1, iter = 5, warmup = 10, seed = 1)
  grid <- dials::grid_regular(tune::extract_parameter_set_dials(spec), levels = 4)
  for (formula in c(mpg ~ wt, mpg ~ wt + hp)) {
    tuned <- tune::tune_grid(spec, formula, withr::with_seed(1, rsample::mc_cv(mtcars, times = 1)), grid = grid)
    expect_equal(sum(tune::collect_metrics(tuned)$.metric == "rmse"), 16)
  }
})

test_that("holes in a predictor do not dilute its average slope", {
  skip_if_not_installed("marginaleffects")
  data <- withr::with_seed(1, transform(uniform_table(120, 2), y = 4 * X1 + X2 + rnorm(120, sd = 0.1)))
  data$X1[1:40] <- NA
  for (formula in list(y ~ X1 + X2, y ~ exp(X1) + X2)) {
    slopes <- marginaleffects::avg_slopes(quick(formula, data, iter = 60, warmup = 60), variables = "X1")
    expect_equal(slopes$estimate, 4, tolerance = 0.15)
  }
})

test_that("marginaleffects gives the chance of outlasting each time", {
  lapply(c("marginaleffects", "survival"), skip_if_not_installed)
  fit <- quick(survival::Surv(time, status) ~ karno, survival::veteran)
  new <- data.frame(karno = 50)
  # It warns of any argument that is not on a list of its own.
  chances <- suppressWarnings(marginaleffects::predictions(fit, new, type = "survival", times = c(30, 90)))
  draws <- predict(fit, new, type = "survival", times = c(30, 90), summary = FALSE, exclude = "serial")
  expect_equal(chances$estimate, unname(vapply(draws, median, 1)))
})
