parts <- withr::with_seed(1, {
  data <- data.frame(a = runif(400), b = runif(400, 0, 240), z = rnorm(400, 5), g = sample(c("p", "q", "r"), 400, TRUE))
  transform(data, y = 3 * dnorm(a, 0.5, 0.05) / 8 + sinpi(b / 12) + 0.7 * z + (g == "r") + rnorm(400, sd = 0.3))
})
additive <- lark(y ~ field(a, prior = "gamma") + field(b, period = 24) + linear(z, g), parts, seed = 1)

test_that("an additive model finds each part", {
  terms <- predict(additive, type = "terms")
  centred <- function(x) x - mean(x)
  expect_identical(colnames(terms), c("field(a)", "field(b, period = 24)", "linear(z, g)"))
  expect_lt(rmse(terms[, 1], centred(3 * dnorm(parts$a, 0.5, 0.05) / 8)), 0.06)
  expect_lt(rmse(terms[, 2], centred(sinpi(parts$b / 12))), 0.08)
  expect_lt(max(abs(coef(additive)[c("z", "gq", "gr")] - c(0.7, 0, 1))), 0.1)
  expect_equal(rowSums(terms) + attr(terms, "constant"), predict(additive, type = "link"))
  bands <- predict(additive, parts[1:2, ], type = "terms", interval = "credible")
  expect_true(all(bands$lwr < bands$fit & bands$fit < bands$upr))
  withr::local_pdf(NULL)
  for (type in c("terms", "atoms", "trace")) expect_silent(plot(additive, type))
})

test_that("atoms, their periodic images, the intercept and the slopes sum to the fit", {
  fields <- y ~ field(a, prior = "gamma") + field(b, period = 24, kernel = c("gaussian", "laplace")) + linear(z, g)
  additive <- quick(fields, parts)
  atoms <- split(lark_atoms(additive), ~term)
  draws <- as.data.frame(additive)
  row <- parts[which(parts$g == "r")[1], ]
  images <- lapply(row$b %% 24 + 24 * (-26:26), atom_sums, fit = additive, atoms = atoms[[2]])
  total <- draws$intercept + draws$z * row$z + draws$gr + atom_sums(additive, row$a, atoms[[1]]) + Reduce(`+`, images)
  expect_equal(c(predict(additive, row, summary = FALSE)), total, tolerance = 1e-7)
})

test_that("a periodic field repeats however far from the data, in every draw in which it does not change", {
  far <- transform(parts[1:5, ], b = b + 24 * 1e4)
  is_absent <- as.data.frame(additive)[paste(c("change", "wander"), "of field(b, period = 24)")] == 0
  is_steady <- rowSums(is_absent) == 2
  expect_gt(mean(is_absent), 0.5)
  expect_true(any(is_steady))
  draws <- function(rows) predict(additive, rows, summary = FALSE)[is_steady, ]
  expect_equal(draws(far), draws(parts[1:5, ]), tolerance = 1e-6)
  by_kernel <- quick(y ~ b, parts, kernel = kernel_periodic("gaussian", 24))
  expect_identical(by_kernel$chains, quick(y ~ field(b, kernel = "gaussian", period = 24), parts)$chains)
  expect_error(quick(y ~ field(b, kernel = "step", period = 24), parts), "cannot be periodic")
})

test_that("a period in words follows the local clock through daylight saving", {
  time <- as.POSIXct("2021-03-22", tz = "Europe/Paris") + 3600 * 0:299
  data <- data.frame(time, y = 3 * (format(time, "%H") == "08") + toy_data(300)$y / 10)
  fit <- quick(y ~ field(time, period = "1 day"), data, warmup = 100)
  eight <- as.POSIXct(c("2021-01-10 08:00", "2021-07-10 08:00"), tz = "Europe/Paris")
  expect_equal(unname(predict(fit, data.frame(time = .POSIXct(eight, "UTC")))), c(3.1, 3.1), tolerance = 0.05)
  expect_error(quick(y ~ field(time, period = "1 fortnight"), data), "\"week\"")
})

test_that("linear terms alone give the least-squares answer", {
  fit <- lark(y ~ linear(z) + linear(poly(a, 2)), parts, variance = FALSE, seed = 1)
  expect_equal(coef(fit), coef(lm(y ~ z + poly(a, 2), parts)), tolerance = 0.02, ignore_attr = TRUE)
})

test_that("mistakes in a special term are named", {
  expect_error(quick(y ~ field(a, priors = "gamma"), parts), "`priors`.*`prior`")
  expect_error(quick(y ~ field(a + b), parts), "commas")
  expect_warning(predict(additive, transform(parts, g = "new")), "`g`.*\"new\"", class = "lark_warning_unseen")
})

test_that("the dot is the columns that no other term names", {
  columns <- function(formula, ...) {
    fit <- quick(formula, parts[1:40, ], iter = 1, warmup = 0, ...)
    lapply(fit$components, function(part) unique(vapply(fit$inputs[part$inputs], `[[`, "", "name")))
  }
  expect_equal(columns(y ~ linear(z) + .), list(c("a", "b", "g"), "z"))
  expect_equal(columns(y ~ field(., prior = "normal") + field(log(b)) - g), list(c("a", "z"), "log(b)"))
  expect_equal(columns(y ~ linear(.) + field(a) + offset(z)), list(c("b", "g"), "a"))
  expect_equal(columns(y ~ a + b + z + g + .), list(c("a", "b", "z", "g")))
  expect_equal(columns(y ~ a, variance = ~ . - g), list("a", c("a", "b", "z")))
  expect_error(columns(y ~ . - gg), "no column `gg`")
  expect_error(columns(y ~ .^2), "interactions")
  expect_error(columns(y ~ log(.)), "must stand alone")
  expect_error(columns(y ~ linear(a, b, z, g) + field(.)), "No column is left")
  expect_error(quick(y ~ .), "needs a data frame")
})

test_that("far too many predictors are refused, however they are given", {
  x <- matrix(sin(1:1e5), 5)
  wide <- data.frame(x, y = 1:5)
  listed <- y ~ .
  listed[[3]] <- lark:::fold_calls("+", lapply(paste0("X", 1:20000), as.name))
  for (formula in c(y ~ ., y ~ field(.), y ~ x, y ~ linear(x), listed)) {
    expect_error(quick(formula, wide), "predictors is 20,000", class = "lark_error_limit")
  }
})

test_that("an offset in the log variance acts as a weight, in fit, prediction and likelihood", {
  data <- transform(toy, v = 100 * exp(3 * x))
  for (variance in list(list(~ offset(log(v)), FALSE), list(~ x + offset(log(v)), ~x))) {
    fit <- quick(y ~ x, data, variance = variance[[1]])
    weighted <- quick(y ~ x, data, variance = variance[[2]], weights = exp(-log(v)))
    expect_equal(fitted(fit), fitted(weighted))
    expect_equal(predict(fit, data, interval = "prediction"), predict(weighted, interval = "prediction"))
    expect_equal(predict(fit, data, type = "sigma"), sqrt(data$v) * predict(weighted, type = "sigma"))
    expect_equal(rstantools::log_lik(fit, data), rstantools::log_lik(weighted))
  }
  expect_error(quick(y > 0 ~ x, data, family = "binomial", variance = ~ offset(v)), "sets its own variance")
})

test_that("a constant column of a linear term is dropped by name", {
  expect_warning(fit <- quick(y ~ linear(.), cbind(toy, one = 1)), "`one`", class = "lark_warning_constant")
  expect_length(coef(fit), 2)
})
