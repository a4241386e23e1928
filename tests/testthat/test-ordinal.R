# Ordered classes, and the cloglog link.

grades <- withr::with_seed(1, {
  rows <- data.frame(x = runif(400), z = rnorm(400))
  rows$link <- 2 * sin(6 * rows$x) + rows$z
  transform(rows, y = cut(link + rlogis(400), c(-Inf, -2, 0, 1, Inf), c("d", "c", "b", "a"), ordered_result = TRUE))
})

test_that("with frequencies and each link, coefficients, cuts and probabilities are those of polr()", {
  skip_if_not_installed("MASS")
  for (link in c("logit", "probit", "cloglog")) {
    fit <- lark(
      Sat ~ linear(Infl, Type, Cont), MASS::housing,
      family = if (link != "logit") lark_family("ordinal", link), weights = Freq, chains = 2, iter = 200, seed = 1
    )
    peer <- MASS::polr(Sat ~ Infl + Type + Cont, MASS::housing, Freq, Hess = TRUE, method = sub("git", "gistic", link))
    errors <- sqrt(diag(vcov(peer)))[1:6]
    expect_lt(max(abs(coef(fit)[-1] - coef(peer)) / errors), 0.4)
    expect_equal(sqrt(diag(vcov(fit)))[-1], errors, tolerance = 0.15, ignore_attr = TRUE)
    cuts <- c(mean(as.data.frame(fit)[["cut Low|Medium"]]), 0) - coef(fit)[[1]]
    expect_lt(max(abs(cuts - peer$zeta)), 0.05)
    expect_lt(max(abs(fitted(fit) - fitted(peer))), 0.01)
    expect_equal(mean(rowSums(log_lik.lark(fit))), c(logLik(peer)) - 4, tolerance = 1e-3)
  }
})

test_that("an ordered response has one function, and works with every kind of result", {
  withr::local_pdf(NULL)
  fit <- quick(y ~ field(x) + linear(z), grades, warmup = 90)
  expect_output(print(fit), "ordinal, logit link.*d < c < b < a")
  expect_gt(cor(predict(fit, type = "link"), grades$link), 0.95)
  chances <- predict(fit, grades[1:5, ])
  expect_equal(unname(rowSums(chances)), rep(1, 5))
  expect_identical(colnames(chances), levels(grades$y))
  expect_identical(levels(predict(fit, type = "class")), levels(grades$y))
  expect_s3_class(simulate(fit)$sim_1, "ordered")
  expect_equal(c(table(unlist(simulate(fit, 20, seed = 1)))) / 20, c(table(grades$y)), tolerance = 0.1)
  expect_equal(sd(residuals(fit, "quantile")), 1, tolerance = 0.1)
  expect_gt(min(lark_inclusion(fit)$probability), 0.9)
  expect_setequal(lark_effects(fit, "z")$class, levels(grades$y))
  expect_equal(lark_effects(fit, "z", slope = TRUE, type = "link")$fit[1], coef(fit)[["z"]], tolerance = 1e-6)
  for (type in c("effects", "terms", "residuals", "noise", "trace")) expect_silent(plot(fit, type))
})

test_that("the order comes from levels or numbers, and never from the alphabet", {
  short <- function(...) quick(..., iter = 2, warmup = 2)
  numbered <- short(5 * as.numeric(y) ~ linear(z), grades, family = "ordinal")
  named <- short(y ~ linear(z), grades)
  expect_identical(numbered$chains, named$chains)
  expect_equal(simulate(numbered, seed = 1)$sim_1, 5 * as.numeric(simulate(named, seed = 1)$sim_1))
  expect_identical(family(short(ordered(y > "c") ~ z, grades))$family, "binomial")
  expect_identical(dim(predict(short(y > "c" ~ linear(z), grades, family = "ordinal"))), c(400L, 2L))
  expect_error(short(as.character(y) ~ z, grades, family = "ordinal"), "no order", class = "lark_error_data")
  expect_error(short(y ~ z, grades, variance = ~z), "no `variance`", class = "lark_error_argument")
  expect_error(lark_family("ordinal", "log"), "cloglog", class = "lark_error_argument")
})

test_that("the binomial family's cloglog link is that of glm()", {
  rows <- transform(grades, event = withr::with_seed(1, rexp(400) < exp(z - 1)))
  fit <- lark(event ~ linear(z), rows, family = binomial("cloglog"), chains = 2, seed = 1)
  expect_equal(coef(fit), coef(glm(event ~ z, binomial("cloglog"), rows)), tolerance = 0.04)
  expect_equal(fitted(fit, summary = FALSE), -expm1(-exp(predict(fit, type = "link", summary = FALSE))))
})
