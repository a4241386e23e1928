# What each generic's own help page asks for, and what `glm()` gives.

trials <- withr::with_seed(1, transform(toy_data(40), n = 5:8, w = c(1, 4), g = c("a", "b"), z = rnorm(40)))
trials$s <- withr::with_seed(1, rbinom(40, trials$n, plogis(trials$y)))
weighted_fit <- quick(y ~ log(x) + linear(g), trials, weights = w)
counts_fit <- quick(cbind(s, n - s) ~ x + linear(z), trials, family = binomial())
gappy_fit <- quick(Ozone ~ Temp, airquality, na.action = na.exclude)

test_that("no method swallows an argument", {
  generics <- list(
    base = c("summary", "print", "as.data.frame", "as.matrix", "as.array", "labels"),
    stats = c(
      "coef", "confint", "vcov", "weights", "residuals", "fitted", "predict", "simulate", "terms", "formula", "nobs",
      "model.frame", "sigma", "family", "deviance", "case.names", "variable.names", "na.action"
    ),
    posterior = paste0("as_draws", c("", "_df", "_array", "_list", "_matrix", "_rvars")),
    coda = c("as.mcmc", "as.mcmc.list"), loo = c("loo", "waic", "kfold"), generics = c("tidy", "glance", "augment"),
    rstantools = c(
      paste0("posterior_", c("epred", "linpred", "predict", "interval")), "predictive_interval", "predictive_error",
      "log_lik", "bayes_R2"
    ),
    ggplot2 = "autoplot"
  )
  lapply(names(generics), skip_if_not_installed)
  for (package in names(generics)) {
    for (name in generics[[package]]) {
      expect_error(getExportedValue(package, name)(weighted_fit, bogus = 1), "bogus", class = "lark_error_argument")
    }
  }
  for (generic in c(logLik, AIC, df.residual, model.matrix)) expect_error(generic(weighted_fit), "atoms varies")
  expect_error(loo::loo(weighted_fit, moment_match = TRUE), "kfold")
  expect_error(loo::kfold(weighted_fit, K = 3, folds = rep(1:2, 20)), "has 2 folds")
  expect_error(rstantools::posterior_epred(weighted_fit, ndraws = 31), "ndraws")
  expect_equal(posterior::variables(posterior::as_draws_df(weighted_fit, variable = "sigma")), "sigma")
  expect_equal(c(coda::as.mcmc(weighted_fit)[, "sigma"]), data.frame(weighted_fit)$sigma)
})

test_that("residuals and weights are those of glm() at the same fitted values", {
  data <- transform(trials, y = replace(exp(y), 3, NA), w = replace(w, 5, 0))
  cases <- list(
    list(y ~ x, gaussian()), list(y ~ x, Gamma("log")), list(s ~ x, poisson()), list(cbind(s, n - s) ~ x, binomial()),
    list(s ~ x, "negative_binomial")
  )
  for (case in cases) {
    formula <- case[[1]]
    family <- case[[2]]
    fit <- quick(formula, data, family = family, variance = FALSE, weights = w, na.action = na.exclude)
    if (is.character(family)) family <- MASS::negative.binomial(mean(as.data.frame(fit)$size))
    data$eta <- family$linkfun(fitted(fit))
    peer <- glm(update(formula, . ~ 0 + offset(eta)), family, data, weights = w, na.action = na.exclude)
    for (type in c("response", "pearson", "deviance", "working")) {
      expect_equal(residuals(fit, type), residuals(peer, type))
    }
    expect_equal(weights(fit), weights(peer))
    expect_equal(weights(fit, "working"), weights(peer, "working"), ignore_attr = TRUE)
    expect_equal(deviance(fit), deviance(peer))
    expect_equal(na.action(fit), na.action(peer))
    expect_length(case.names(fit), nobs(peer))
  }
})

test_that("every kind of fit answers the generics of stats", {
  for (one in each_kind) {
    fit <- one$fit
    expect_equal(rownames(confint(fit)), names(coef(fit)))
    expect_equal(colnames(vcov(fit)), variable.names(fit))
    expect_equal(all.vars(terms(fit)), names(model.frame(fit)))
    expect_equal(unname(weights(fit)), rep(1, nobs(fit)))
    expect_equal(sign(residuals(fit, "pearson")), sign(residuals(fit)))
    expect_gt(deviance(fit), 0)
    draws <- fitted(fit, summary = FALSE)
    if (is.list(draws)) draws <- do.call(cbind, draws)
    result <- predict(fit, se.fit = TRUE)
    expect_equal(result$fit, fitted(fit))
    expect_equal(c(result$se.fit), apply(draws, 2, sd), ignore_attr = TRUE)
  }
  slope <- as.data.frame(weighted_fit)$gb
  ends <- matrix(quantile(slope, c(0.1, 0.9)), 1, dimnames = list("gb", c("10 %", "90 %")))
  expect_equal(confint(weighted_fit, "gb", 0.8), ends)
  expect_equal(confint(weighted_fit, 2, 0.8), ends)
  expect_equal(vcov(weighted_fit)["gb", "gb"], var(slope))
  expect_equal(residuals(weighted_fit, "partial"), predict(weighted_fit, type = "terms") + residuals(weighted_fit))
  expect_equal(model.offset(model.frame(quick(y ~ x + offset(z), trials, offset = w))), trials$z + trials$w)
  expect_equal(nrow(model.frame(weighted_fit, data = trials[1:3, ])), 3)
})

test_that("simulate() records its seed as ?simulate says", {
  expect_identical(attr(simulate(toy_fit, seed = 3), "seed"), attr(simulate(lm(y ~ x, toy), seed = 3), "seed"))
  withr::local_seed(1)
  first <- simulate(toy_fit)
  assign(".Random.seed", attr(first, "seed"), globalenv())
  expect_identical(simulate(toy_fit), first)
})

test_that("the training data as newdata keep their weights and trials", {
  skip_if_not_installed("rstantools")
  lognormal <- quick(exp(y) ~ x, trials, family = "lognormal", weights = 1 / w)
  for (fit in list(weighted_fit, counts_fit, lognormal, quick(y ~ x, trials, weights = trials$w))) {
    # Replicates draw fresh serial noise, while new rows go on from that of the data.
    expect_equal(rstantools::log_lik(fit, trials), rstantools::log_lik(fit))
    expect_equal(predict(fit, trials, interval = "prediction"), predict(fit, interval = "prediction"))
    fit <- update(fit, serial = FALSE)
    replicate <- function(...) withr::with_seed(1, rstantools::posterior_predict(fit, ...))
    expect_equal(replicate(trials), replicate())
    expect_equal(rstantools::posterior_epred(fit, trials), rstantools::posterior_epred(fit))
    expect_equal(rstantools::predictive_interval(fit, newdata = trials), rstantools::predictive_interval(fit))
  }
  bare <- trials[c("x", "y", "g")]
  expect_error(rstantools::log_lik(weighted_fit, bare), "weights = w", class = "lark_error_data")
  expect_equal(rstantools::log_lik(weighted_fit, bare, weights = trials$w), rstantools::log_lik(weighted_fit))
  expect_error(rstantools::log_lik(quick(y ~ x, trials, weights = w / mean(w)), trials[2, ]), "cannot be read")
})

test_that("rstantools' draws have one column for each fitted row, and count successes", {
  skip_if_not_installed("rstantools")
  for (name in c("posterior_epred", "posterior_linpred", "posterior_predict", "predictive_error", "log_lik")) {
    expect_equal(colnames(getExportedValue("rstantools", name)(gappy_fit)), case.names(gappy_fit))
  }
  expect_equal(nrow(rstantools::predictive_interval(gappy_fit)), 116)
  counts <- withr::with_seed(1, rstantools::posterior_predict(counts_fit))
  expect_true(all(counts == round(counts) & t(t(counts) <= trials$n)))
  expect_equal(mean(counts), mean(trials$s), tolerance = 0.1)
  expect_equal(withr::with_seed(1, rstantools::predictive_error(counts_fit)), t(trials$s - t(counts)))
  expect_equal(max(rstantools::predictive_interval(counts_fit)), 8)
  expect_error(rstantools::posterior_predict(counts_fit, trials[c("x", "z", "n")]), "trials")
  expect_equal(rstantools::posterior_interval(counts_fit), rstantools::posterior_interval(as.matrix(counts_fit)))
})

test_that("loo's results know their response, and do not take few draws for independent ones", {
  skip_if_not_installed("loo")
  fits <- list(quick(mpg ~ wt, mtcars), quick(log(mpg) ~ wt, mtcars), quick(mpg ~ wt, mtcars, family = "lognormal"))
  for (estimate in c(loo::loo, loo::waic, function(fit) loo::kfold(fit, folds = rep(1:2, 16)))) {
    results <- suppressWarnings(lapply(fits, estimate))
    expect_warning(loo::loo_compare(results[1:2]), "same y variable")
    expect_identical(attr(results[[1]], "yhash"), attr(results[[3]], "yhash"))
  }
  short <- suppressWarnings(loo::loo(quick(mpg ~ wt, mtcars, iter = 5), save_psis = TRUE))
  expect_equal(attr(short$psis_object, "r_eff"), rep(1 / 5, 32))
})

test_that("a fold's refit takes nothing from the responses that it holds out", {
  skip_if_not_installed("loo")
  # Exchanging responses within a fold keeps the scales of the whole data, but turns the direction of least squares.
  data <- transform(trials, y = round(16 * (x + z)) / 16)
  exchanged <- data
  exchanged$y[seq(3, 39, 2)] <- rev(data$y[seq(3, 39, 2)])
  first_row <- function(data) {
    loo::kfold(quick(y ~ x + z, data, kernel = "ridge"), folds = rep(1:2, 20))$pointwise[1, "elpd_kfold"]
  }
  expect_equal(first_row(exchanged), first_row(data))
})

test_that("pp_check() supplies what each type needs", {
  lapply(c("bayesplot", "loo"), skip_if_not_installed)
  check <- function(...) suppressWarnings(suppressMessages(bayesplot::pp_check(...)))
  shown <- check(weighted_fit, "intervals_grouped", x = "x", group = "g")$data
  expect_equal(shown$x, trials$x)
  expect_equal(as.character(shown$group), trials$g)
  expect_equal(check(weighted_fit, "intervals", x = "z", newdata = trials[1:9, ])$data$x, trials$z[1:9])
  expect_equal(check(counts_fit, "intervals")$data$y_obs, trials$s)
  expect_equal(check(gappy_fit, "intervals", x = "Temp")$data$x, model.frame(gappy_fit)$Temp)
  for (type in c("loo_pit_overlay", "loo_pit_qq", "loo_intervals", "loo_ribbon", "error_binned")) {
    expect_s3_class(check(weighted_fit, type), "ggplot")
  }
  for (one in each_kind) expect_s3_class(check(one$fit, "loo_intervals", ndraws = 20), "ggplot")
  expect_s3_class(check(each_kind$pollutants$fit, "ribbon_grouped", x = "time", group = "pollutant"), "ggplot")
  expect_error(check(weighted_fit, "stat_grouped"), "needs `group`")
  expect_error(check(weighted_fit, "hist", group = "g"), "takes no `group`")
  expect_error(check(weighted_fit, "stat_grouped", group = "site"), "must be one of")
})

test_that("broom's arguments mean what they do for glm()", {
  skip_if_not_installed("generics")
  plain <- generics::tidy(counts_fit)
  odds <- generics::tidy(counts_fit, exponentiate = TRUE)
  is_slope <- plain$term == "z"
  expect_equal(unlist(odds[is_slope, c(2, 4, 5)]), exp(unlist(plain[is_slope, c(2, 4, 5)])))
  expect_equal(odds[!is_slope, ], plain[!is_slope, ])
  added <- generics::augment(counts_fit, type.predict = "link", type.residuals = "pearson", se_fit = TRUE)
  link <- predict(counts_fit, type = "link", se.fit = TRUE)
  expected <- list(link$fit, link$se.fit, residuals(counts_fit, "pearson"))
  expect_equal(as.list(added[c(".fitted", ".se.fit", ".resid")]), expected, ignore_attr = TRUE)
  expect_equal(generics::augment(gappy_fit, airquality)$.resid, unname(residuals(gappy_fit)))
  expect_error(generics::augment(gappy_fit, airquality[1:5, ]), "training rows")
  for (one in each_kind) {
    names <- names(generics::augment(one$fit, newdata = one$new, se_fit = TRUE))
    expect_equal(sub(".se.fit", ".fitted", names[startsWith(names, ".se.fit")]), names[startsWith(names, ".fitted")])
  }
})

test_that("get_data() gives the fit's own rows, whatever now has their name", {
  skip_if_not_installed("insight")
  cars <- mtcars
  fit <- quick(log(mpg) ~ log(hp) + linear(am), cars, subset = cyl > 4)
  old <- fit
  old$blueprint$raw <- NULL
  expected <- mtcars[mtcars$cyl > 4, c("am", "hp", "mpg")]
  expect_equal(insight::get_data(old)[names(expected)], expected)
  cars$hp <- rev(cars$hp)
  expect_equal(insight::get_data(fit)[sort(names(insight::get_data(fit)))], expected)
  expect_error(insight::get_data(old), "newdata")
})
