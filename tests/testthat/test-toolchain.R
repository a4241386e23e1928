# Every method for another package's generic, on every kind of fit.
for_each_kind <- function(what, packages, check, kinds = get("each_kind")) {
  testthat::test_that(what, {
    lapply(packages, testthat::skip_if_not_installed)
    for (kind in names(kinds)) check(kinds[[kind]]$fit, kinds[[kind]]$new, kind)
  })
}

for_each_kind("posterior and coda keep the chains apart", "coda", function(fit, ...) {
  draws <- posterior::as_draws_df(fit)
  expect_equal(draws$.chain, as.data.frame(fit)$chain)
  name <- posterior::variables(draws)[2]
  expect_equal(draws[[name]], as.data.frame(fit)[[name]])
  for (format in paste0("as_draws_", c("array", "list", "matrix", "rvars"))) {
    expect_equal(posterior::nchains(getExportedValue("posterior", format)(fit)), 2)
  }
  expect_equal(as.vector(coda::as.mcmc.list(fit)[[2]][, name]), draws[[name]][16:30])
})

for_each_kind("rstantools' generics agree with predict()", "rstantools", function(fit, new, kind) {
  expected <- rstantools::posterior_epred(fit, new)
  expect_equal(colMeans(expected), predict(fit, new, exclude = "serial"))
  expect_equal(colMeans(rstantools::posterior_linpred(fit, newdata = new)), predict(fit, new, type = "link"))
  expect_equal(dim(rstantools::posterior_predict(fit, new, ndraws = 5))[1:2], c(5, 3))
  expect_equal(dim(rstantools::log_lik(fit)), c(30, nobs(fit)))
  expect_equal(ncol(rstantools::log_lik(fit, new)), if (kind == "pollutants") 6 else 3)
  r2 <- rstantools::bayes_R2(fit)
  expect_true(length(r2) == 30 && all(r2 > 0 & r2 < 1))
  if (kind %in% c("curve", "table", "spectrum", "series")) {
    means <- rstantools::posterior_epred(fit)
    explained <- apply(means, 1, var)
    expect_equal(r2, explained / (explained + apply(sweep(means, 2, fit$frame[[1]]), 1, var)))
  } else {
    expect_gt(mean(r2), 0.5)
  }
  if (kind != "classes") expect_equal(colnames(rstantools::predictive_interval(fit, 0.8, new)), c("10%", "90%"))
})

test_that("the R squared of a default fit is that of the true curve", {
  skip_if_not_installed("rstantools")
  expect_equal(mean(rstantools::bayes_R2(toy_fit)), cor(truth(toy$x), toy$y)^2, tolerance = 0.03)
})

test_that("log_lik() is each family's density in the data's units, with weights and offsets", {
  skip_if_not_installed("rstantools")
  data <- transform(toy_data(30), w = rep(1:3, 10), o = x / 4, count = rep(c(0, 3, 1, 7, 2), 6), y = 50 * exp(y))
  check <- function(fit, density) {
    means <- predict(fit, summary = FALSE)[3, ]
    expect_equal(
      rstantools::log_lik(fit)[3, ], with(c(data, as.data.frame(fit)[3, ], list(mu = means)), eval(density)),
      tolerance = 1e-6, ignore_attr = TRUE
    )
  }
  weighted <- function(formula, family) {
    quick(formula, data, family = family, variance = FALSE, weights = w, offset = o, serial = FALSE)
  }
  check(weighted(y ~ x, "gaussian"), quote(dnorm(y, mu, sigma / sqrt(w), log = TRUE)))
  check(weighted(y ~ x, "student"), quote(dt((y - mu) * sqrt(w) / sigma, df, log = TRUE) - log(sigma / sqrt(w))))
  check(weighted(y ~ x, "lognormal"), quote(dlnorm(y, log(mu) - sigma^2 / w / 2, sigma / sqrt(w), log = TRUE)))
  check(weighted(y ~ x, "Gamma"), quote(dgamma(y, shape * w, shape * w / mu, log = TRUE)))
  check(weighted(count / w ~ x, "poisson"), quote(dpois(count, mu * w, log = TRUE)))
  check(weighted(count ~ x, "poisson"), quote(w * dpois(count, mu, log = TRUE)))
  check(quick(count ~ x, data, "gamma", family = poisson("identity")), quote(dpois(count, mu, log = TRUE)))
  check(weighted(count / w ~ x, "negative_binomial"), quote(dnbinom(count, size * w, mu = mu * w, log = TRUE)))
  check(weighted(count ~ x, "negative_binomial"), quote(w * dnbinom(count, size, mu = mu, log = TRUE)))
  for (link in c("probit", "logit")) check(
    quick(cbind(count, 7 - count) ~ x, data, family = binomial(link), serial = FALSE),
    quote(dbinom(count, 7, mu, log = TRUE))
  )
  check(
    quick(y ~ x, data, "gamma", family = "intensity", weights = w, detection_limit = 70),
    quote(
      ifelse(
        y < 70, pgamma(70, w * mu / dispersion, w / dispersion, log.p = TRUE),
        dgamma(y, w * mu / dispersion, w / dispersion, log = TRUE)
      )
    )
  )
  classes <- each_kind$classes
  chances <- predict(classes$fit, classes$new, summary = FALSE)
  expect_equal(rstantools::log_lik(classes$fit, classes$new)[, 2], log(chances$versicolor[, 2]), tolerance = 1e-6)
})

for_each_kind("loo, waic and kfold estimate the same thing", "loo", function(fit, new, kind) {
  estimates <- suppressWarnings(list(loo::loo(fit), loo::waic(fit), withr::with_seed(1, loo::kfold(fit, K = 3))))
  elpd <- vapply(estimates, function(estimate) median(estimate$pointwise[, 1]), 1)
  expect_lt(diff(range(elpd)), 0.4)
  expect_equal(nrow(estimates[[3]]$pointwise), nobs(fit))
})

test_that("loo_compare() prefers the better model", {
  skip_if_not_installed("loo")
  fits <- list(good = toy_fit, stiff = lark(y ~ x, toy, "normal", kernel_gaussian(width = 2), seed = 1))
  first <- function(table) {
    if (is.null(as.data.frame(table)$model)) rownames(table)[1] else as.data.frame(table)$model[1]
  }
  expect_equal(first(loo::loo_compare(suppressWarnings(lapply(fits, loo::loo)))), "good")
  expect_equal(first(loo::loo_compare(suppressWarnings(lapply(fits, loo::kfold, folds = rep(1:3, 40))))), "good")
})

for_each_kind("bayesplot and ggplot2 draw every fit", c("bayesplot", "ggplot2"), function(fit, ...) {
  withr::local_pdf(NULL)
  name <- colnames(as.matrix(fit))[2]
  plots <- list(bayesplot::pp_check(fit), bayesplot::mcmc_trace(fit, pars = name), ggplot2::autoplot(fit))
  for (plot in plots) expect_gt(nrow(ggplot2::ggplot_build(plot)$data[[1]]), 1)
  expect_equal(nlevels(plots[[2]]$data$chain), 2)
})

for_each_kind("broom tidies every fit", "generics", function(fit, new, kind) {
  expect_equal(generics::tidy(fit)$estimate, summary(fit)$parameters$mean)
  expect_equal(generics::glance(fit)$nobs, nobs(fit))
  expect_equal(nrow(generics::augment(fit)), nobs(fit))
  added <- generics::augment(fit, newdata = new, interval = "credible")
  expected <- c(predict(fit, new, exclude = "serial"))
  expect_equal(unlist(added[startsWith(names(added), ".fitted")]), expected, ignore_attr = TRUE)
})

test_that("the accessors of stats work", {
  width <- 0.3
  data <- transform(toy, z = cos(40 * x), w = replace(rep(1, 120), 1:5, 0))
  fit <- lark(y ~ field(x, kernel = kernel_gaussian(width)), data, weights = w, chains = 1, iter = 5, seed = 1)
  expect_equal(nobs(fit), 115)
  expect_equal(sigma(toy_fit), 0.2, tolerance = 0.15)
  expect_equal(model.response(model.frame(fit)), toy$y, ignore_attr = TRUE)
  expect_named(coef(update(fit, . ~ . + linear(z))), c("(Intercept)", "z"))
  expect_equal(nrow(as.data.frame(update(fit, iter = 3))), 3)
  expect_equal(deparse(formula(quick(y ~ ., data[1:3]))), "y ~ x + z")
  expect_error(sigma(each_kind$classifier$fit), "no single sigma")
})

test_that("loo, waic and R squared are the same in blocks, also with serial noise and unsorted rows", {
  skip_if_not_installed("loo")
  skip_if_not_installed("rstantools")
  withr::local_seed(1)
  rows <- data.frame(t = 1:90, y = sin(1:90 / 15) + ar_noise(90, 0.8))
  for (order in list(1:90, sample(90))) {
    fit <- quick(y ~ t, rows[order, ])
    blocks <- list(1:40, 41:42, 43:90)
    smoothed <- function(values, rows) loo::loo(values, r_eff = lark:::relative_efficiency(fit, values))
    for (assess in list(smoothed, function(values, rows) loo::waic(values))) {
      blocked <- suppressWarnings(lark:::assess_blocks(fit, assess, blocks))
      whole <- suppressWarnings(lark:::assess_blocks(fit, assess))
      expect_equal(unclass(blocked), unclass(whole)[names(blocked)], tolerance = 1e-4, ignore_attr = TRUE)
      expect_identical(capture_output(print(blocked)), capture_output(print(whole)))
    }
    expect_equal(lark:::r_squared(fit, blocks), rstantools::bayes_R2(fit))
  }
})
