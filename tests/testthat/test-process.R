# Thirty variables with a weak effect each, which no few atoms can hold.
diffuse <- withr::with_seed(1, {
  x <- matrix(rnorm(500 * 30), 500)
  group <- sample(c("u", "v", "w"), 500, TRUE)
  truth <- drop(tanh(x) %*% sample(c(-0.3, 0.3), 30, TRUE)) + 0.3 * (group == "v")
  list(rows = data.frame(x, group, y = truth + rnorm(500, sd = 0.4)), truth = truth)
})
train <- diffuse$rows[1:120, ]
test <- diffuse$rows[-(1:120), ]
diffuse_fit <- suppressWarnings(lark(y ~ ., train, seed = 1))

test_that("the process takes up many weak effects, and its intervals cover", {
  atoms_only <- suppressWarnings(lark(y ~ ., train, kernel = c("product", "ridge", "gaussian"), seed = 1))
  band <- predict(diffuse_fit, test, interval = "prediction", level = 0.9)
  error <- function(estimate) rmse(estimate, diffuse$truth[-(1:120)])
  expect_lt(error(band[, "fit"]), error(predict(atoms_only, test)))
  expect_lt(error(band[, "fit"]), 0.5)
  expect_equal(mean(test$y > band[, "lwr"] & test$y < band[, "upr"]), 0.9, tolerance = 0.07)
  expect_equal(predict(diffuse_fit, test[c(9, 2), ]), band[c(9, 2), "fit"])
  expect_null(as.data.frame(atoms_only)$process)
})

test_that("the process drops out where a few atoms explain the data", {
  sparse <- transform(diffuse$rows[1:200, 1:6], y = 2 * (X1 > 0) * X2 + 0.2 * diffuse$rows$X30[1:200])
  expect_lt(mean(as.data.frame(suppressWarnings(lark(y ~ ., sparse, seed = 1)))$process > 0), 0.05)
})

test_that("the drift and the process are rows of the atoms, and show in print and summary", {
  fit <- quick(y ~ X1 + X2 + group, train, prior_only = TRUE, chains = 1, iter = 60)
  draws <- as.data.frame(fit)
  number <- which.max(draws$process)
  atoms <- subset(lark_atoms(fit, shapes = TRUE), draw == number)
  expect_equal(atoms$coefficient[atoms$kernel == "process"], draws$process[number])
  values <- Map(function(shape, coefficient) coefficient * eval(shape, test), atoms$shape, atoms$coefficient)
  expect_equal(Reduce(`+`, values, draws$intercept[number]), unname(predict(fit, test, summary = FALSE)[number, ]))
  expect_lt(mean(lark_inclusion(diffuse_fit)$in_atoms), 0.5)
  expect_output(print(fit), "radial, drift, additive, process")
  used <- subset(summary(fit)$kernels, is.na(atoms))$used
  expect_equal(used, c(1, mean(draws$additive > 0), mean(draws$process > 0)))
})

test_that("the prior's moments include the process", {
  prior <- levy_normal(scale = 0.01, atoms = 1)
  fit <- lark(y ~ X1 + group, train[1:12, ], prior, prior_only = TRUE, iter = 5000, seed = 1)
  rows <- train[1:3, ]
  draws <- predict(fit, rows, summary = FALSE) - as.data.frame(fit)$intercept
  expect_equal(mean(as.data.frame(fit)$process > 0), 1 / 4, tolerance = 0.05)
  expect_equal(lark_moments(fit, rows)$covariance, unname(cov(draws)), tolerance = 0.15)
})

test_that("the process needs atoms beside it, and a prior that may be negative", {
  expect_error(quick(y ~ ., train, kernel = "process"), "has no atoms")
  positive <- transform(train, y = exp(y))
  expect_error(quick(y ~ ., positive, prior = "gamma", kernel = c("product", "process")), "positive prior")
  expect_null(as.data.frame(quick(y ~ X1 + X2, positive, prior = "gamma"))$process)
})
