# Counts: a dispersion that varies, excess zeros, and frequencies.

count_fit <- function(...) {
  call <- match.call()
  call[[1]] <- quote(quick)
  call[c("iter", "warmup", "serial")] <- list(50, 60, FALSE)
  suppressWarnings(eval(call, parent.frame()), classes = "lark_warning_convergence")
}

counts <- withr::with_seed(1, {
  x <- seq(0, 1, length.out = 400)
  mu <- 20 * exp(sin(4 * x))
  rows <- data.frame(x, mu, cv = 0.2 * exp(1.6 * x), z = rnorm(400), w = 1 + rpois(400, 1))
  rows$zero <- plogis(-1 + 1.5 * rows$z)
  transform(rows,
    growing = rnbinom(400, cv^-2, mu = mu), even = rnbinom(400, 4, mu = mu),
    inflated = rpois(400, mu / 5) * (runif(400) > zero)
  )
})

test_that("a negative binomial's spread is learned, by default or by a formula", {
  fit <- count_fit(growing ~ x, counts, family = "negative_binomial")
  expect_lt(rmse(log(predict(fit, type = "sigma")), log(counts$cv)), 0.25)
  expect_equal(sigma(fit), sqrt(mean(counts$cv^2)), tolerance = 0.2)
  expect_equal(mean(as.data.frame(fit)$size^-0.5), sigma(fit))
  expect_output(print(fit), "grows with `x`")
  expect_equal(as.vector(tapply(residuals(fit, "pearson"), counts$x > 0.5, sd)), c(1, 1), tolerance = 0.2)

  fit <- count_fit(growing ~ x, counts, family = "negative_binomial", variance = ~ linear(x))
  line <- colMeans(as.data.frame(fit)[c("variance: intercept", "variance: x")])
  expect_equal(unname(line), c(log(0.04), 3.2), tolerance = 0.2)
  mu <- predict(fit, summary = FALSE)
  size <- predict(fit, type = "sigma", summary = FALSE)^-2
  expect_equal(c(log_lik.lark(fit)), dnbinom(counts$growing[col(mu)], size, mu = mu, log = TRUE))
})

test_that("a constant negative binomial spread stays so, and `variance = FALSE` holds it", {
  learned <- count_fit(even ~ x, counts, family = "negative_binomial")
  held <- count_fit(even ~ x, counts, family = "negative_binomial", variance = FALSE)
  expect_lt(max(abs(log(predict(learned, type = "sigma") / 0.5))), 0.3)
  expect_equal(unname(predict(held, type = "sigma")), rep(sigma(held), 400))
  expect_error(
    quick(even ~ x, counts, family = "negative_binomial", variance = ~ offset(x)), "takes no `offset",
    class = "lark_error_argument"
  )
})

test_that("excess zeros are told from the counts, in every result", {
  fit <- count_fit(inflated ~ x, counts, family = "poisson", zero = ~ linear(z))
  expect_equal(unname(coef(fit)[c("zero: (Intercept)", "zero: z")]), c(-1, 1.5), tolerance = 0.3)
  expect_lt(rmse(predict(fit, type = "link"), log(counts$mu / 5)), 0.15)
  expect_equal(mean(as.data.frame(fit)[["excess zeros"]]), mean(counts$zero), tolerance = 0.15)
  zero <- predict(fit, type = "zero", summary = FALSE)
  rate <- exp(predict(fit, type = "link", summary = FALSE))
  y <- counts$inflated[col(rate)]
  expect_equal(predict(fit, summary = FALSE), (1 - zero) * rate)
  expect_equal(log_lik.lark(fit), log(zero * (y == 0) + (1 - zero) * dpois(y, rate)))
  expect_equal(mean(simulate(fit, 20, seed = 1) == 0), mean(counts$inflated == 0), tolerance = 0.1)
  expect_equal(sd(residuals(fit, "pearson")), 1, tolerance = 0.15)
  expect_equal(sd(residuals(fit, "quantile")), 1, tolerance = 0.1)
  saturated <- sum(dpois(counts$inflated, counts$inflated, log = TRUE))
  expect_equal(deviance(fit), 2 * (saturated - sum(colMeans(log_lik.lark(fit)))), tolerance = 0.03)
})

test_that("excess zeros may be constant or any function, also beside a negative binomial's spread", {
  withr::local_pdf(NULL)
  fit <- count_fit(inflated ~ x, counts, family = "negative_binomial", zero = ~z)
  expect_lt(rmse(predict(fit, type = "zero"), counts$zero), 0.08)
  expect_output(print(summary(fit)), "zero: field\\(z\\)")
  expect_silent(plot(fit, "terms"))
  flat <- predict(quick(inflated ~ x, counts, family = "poisson", zero = ~1), counts[1:2, ], type = "zero")
  expect_equal(unname(flat), rep(mean(counts$zero), 2), tolerance = 0.25)
})

test_that("`zero` is refused where it has no meaning", {
  refused <- function(text, ...) expect_error(lark(inflated ~ x, counts, ...), text, class = "lark_error_argument")
  refused("not for the gaussian", zero = ~1)
  refused("identity link", family = poisson("identity"), zero = ~1)
  refused("`zero` must be", family = "poisson", zero = TRUE)
  refused("takes no `offset", family = "poisson", zero = ~ offset(z))
  expect_error(lark(inflated / w ~ x, counts, family = "poisson", weights = w, zero = ~1), "not a count")
  expect_error(predict(toy_fit, type = "zero"), "no `type", class = "lark_error_argument")
})

test_that("weights on counts and classes are frequencies", {
  weighted <- count_fit(even ~ linear(x), counts, family = "negative_binomial", variance = FALSE, weights = w)
  copies <- counts[rep(1:400, counts$w), ]
  expanded <- count_fit(even ~ linear(x), copies, family = "negative_binomial", variance = FALSE)
  expect_equal(sigma(weighted), sigma(expanded), tolerance = 0.02)
  expect_equal(coef(weighted), coef(expanded), tolerance = 0.02)
  expect_equal(log_lik.lark(weighted), sweep(log_lik.lark(weighted, weights = 1), 2, counts$w, "*"))
  expect_equal(sd(residuals(weighted, "quantile")), 1, tolerance = 0.1)
  expect_true(all(is_whole(simulate(weighted)$sim_1)))
  classes <- quick(z > 0.7 ~ linear(x), counts, weights = 50 * w)
  expect_equal(mean(unlist(simulate(classes, 20))), mean(classes$frame[[1]]), tolerance = 0.3)
})
