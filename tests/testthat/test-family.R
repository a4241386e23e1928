x <- seq(0, 1, length.out = 300)
link <- 0.6 * truth(x) - 0.3
w <- rep(c(10, 30), 150)
exposure <- rep(c(0, 0, 0.5), 100)

cases <- withr::with_seed(1, {
  mu <- exp(link + exposure)
  list(
    list(family = "student", mean = link + exposure, y = link + exposure + 0.3 * rt(300, 3) / sqrt(w)),
    list(family = "lognormal", mean = mu * exp(0.125 / w), y = rlnorm(300, log(mu), 0.5 / sqrt(w))),
    list(family = "binomial", mean = pnorm(log(mu)), y = rbinom(300, w, pnorm(log(mu))) / w),
    list(family = binomial(), mean = plogis(log(mu)), y = rbinom(300, w, plogis(log(mu))) / w),
    list(family = poisson, mean = 5 * mu, y = rpois(300, 5 * w * mu) / w),
    list(family = "negative_binomial", mean = 9 * mu, y = rnbinom(300, 0.5 * w, mu = 9 * w * mu) / w),
    list(family = "Gamma", mean = 1e6 * mu, y = 1e6 * mu * rgamma(300, 3 * w, 3 * w))
  )
})

test_that("with weights and an offset, every family finds its mean, predicts and simulates", {
  withr::local_pdf(NULL)
  for (case in cases) {
    data <- data.frame(x, y = case$y)
    fit <- lark(y ~ x, data, family = case$family, weights = w, offset = exposure, seed = 1)
    expect_lt(rmse(fitted(fit), case$mean), 0.3 * sd(case$mean))
    band <- predict(fit, interval = "prediction", level = 0.8)
    expect_gt(mean(data$y >= band[, "lwr"] & data$y <= band[, "upr"]), 0.74)
    expect_lt(mean(data$y > band[, "lwr"] & data$y < band[, "upr"]), 0.86)
    spread <- function(y) mean(abs(y - fitted(fit)))
    expect_equal(mean(sapply(simulate(fit, 20, seed = 1), spread)), spread(data$y), tolerance = 0.15)
    expect_output(print(summary(fit)), family(fit)$family)
    expect_silent(plot(fit, interval = "prediction"))
  }
})

test_that("the Gamma family's identity link works under a positive prior, and only so", {
  data <- data.frame(x, y = (link + 2) * withr::with_seed(1, rgamma(300, 30, 30)))
  fit <- lark(y ~ x, data, prior = "gamma", family = Gamma("identity"), seed = 1)
  expect_lt(rmse(fitted(fit), link + 2), 0.12)
  expect_equal(mean(as.data.frame(fit)$shape), 30, tolerance = 0.2)
  expect_error(lark(y ~ x, data, family = Gamma("identity")), "cannot be negative")
  expect_error(lark(y ~ x, data, "gamma", "gabor", Gamma("identity")), "non-negative kernels")
})

test_that("a binary response may be 0/1, logical, a factor or text, and counts may be shares", {
  y <- withr::with_seed(1, rbinom(300, 1, pnorm(link)))
  reference <- quick(y ~ x)
  expect_output(print(reference), "binomial, probit link")
  for (other in list(y == 1, factor(y, labels = c("up", "down")), c("no", "yes")[y + 1])) {
    fit <- quick(other ~ x)
    expect_identical(fit$chains, reference$chains)
    expect_identical(predict(fit, type = "class") == other, predict(reference, type = "class") == y, ignore_attr = TRUE)
    expect_setequal(as.character(simulate(fit)$sim_1), as.character(other))
  }
  successes <- cases[[3]]$y * w
  counts <- quick(cbind(successes, w - successes) ~ x)
  expect_identical(counts$chains, quick(successes / w ~ x, weights = w, family = "binomial")$chains)
  expect_equal(rowSums(simulate(counts)$sim_1), w, ignore_attr = TRUE)
})

test_that("perfectly separated classes give a sharp, finite fit", {
  for (family in list("binomial", binomial())) {
    probability <- predict(lark(x > 0.5 ~ x, family = family, seed = 1), data.frame(x = c(0.4, 0.6)))
    expect_equal(unname(probability), c(0, 1), tolerance = 0.02)
  }
})

test_that("Student errors shrug off outliers", {
  spoilt <- transform(toy, y = y + replace(numeric(120), seq(10, 120, 20), c(8, -15)))
  expect_lt(rmse(fitted(lark(y ~ x, spoilt, family = "student", seed = 1)), truth(toy$x)), 0.1)
})

test_that("a variance field makes mcycle's band narrow before the impact and wide after it", {
  skip_if_not_installed("MASS")
  fit <- lark(accel ~ times, MASS::mcycle, variance = ~times, seed = 1)
  band <- predict(fit, data.frame(times = c(8, 30)), interval = "prediction")
  expect_lt(band[1, "upr"] - band[1, "lwr"], 12)
  expect_gt(band[2, "upr"] - band[2, "lwr"], 80)
  early <- MASS::mcycle$times < 12
  expect_equal(mean(predict(fit, type = "sigma")[early]), sd(MASS::mcycle$accel[early]), tolerance = 0.3)
})

test_that("a response that the family cannot have is refused with the count and the first row", {
  data <- data.frame(x, y = replace(rep(1:3, 100), c(17, 40), -1))
  for (family in c("poisson", "negative_binomial", "Gamma", "lognormal")) {
    expect_error(lark(y ~ x, data, family = family), "2 values.*row 17", class = "lark_error_data")
  }
  expect_error(lark(abs(y) ~ x, data, family = "binomial"), "values.*row 2")
  expect_error(lark(y ~ x, data, family = Gamma()), "\"log\", \"identity\", not \"inverse\"")
  expect_error(lark(y ~ x, data, family = "poison"), "\"poisson\"")
  expect_error(lark(abs(y) ~ x, data, family = "poisson", variance = ~x), "sets its own variance")
})

test_that("extending a fit that needs correction gives the draws of one longer run", {
  y <- round(cases[[5]]$y)
  short <- quick(y ~ x, family = "poisson", prior = "gamma", iter = 5)
  expect_identical(lark_extend(short, 6)$chains, quick(y ~ x, family = "poisson", prior = "gamma", iter = 11)$chains)
})

test_that("the reading that Student's errors ignore is the same one in a fold", {
  fit <- quick(y ~ x, transform(toy, y = replace(y, 60, 9999)), family = "student", iter = 1, warmup = 0)
  fit$frame <- fit$frame[-(1:10), ]
  rows <- lark:::training_rows(fit)
  expect_length(rows$y, 109)
  expect_lt(max(rows$y), 10)
})
