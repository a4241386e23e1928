test_that("total effects are those of predictions at shuffled rows, for every kind of term", {
  rows <- withr::with_seed(1, cbind(uniform_table(60, 3), g = letters[1:3], flag = c(TRUE, FALSE), y = rnorm(60)))
  fits <- list(
    quick(y ~ ., rows, prior_only = TRUE, iter = 40),
    quick(y ~ field(X1) + field(X2, period = 0.3) + linear(X3, g), rows, prior_only = TRUE),
    quick(g ~ X1 + X2, rows, prior_only = TRUE)
  )
  expect_gt(mean(as.data.frame(fits[[1]])$process > 0), 0)
  shuffled <- withr::with_seed(1, sample.int(60), .rng_kind = "Mersenne-Twister", .rng_sample_kind = "Rejection")
  for (fit in fits) {
    sorted <- rows[lark:::order_rows(lark:::training_design(fit)$inputs), ]
    link <- function(rows) {
      draws <- predict(fit, rows, type = "link", summary = FALSE)
      if (is.list(draws)) do.call(rbind, lapply(draws, `-`, Reduce(`+`, draws) / 3)) else draws
    }
    inclusion <- lark_inclusion(fit)
    effect <- function(name) mean((link(`[[<-`(sorted, name, value = sorted[shuffled, name])) - link(sorted))^2) / 2
    expected <- vapply(inclusion$term, effect, 1, USE.NAMES = FALSE) / mean(apply(link(sorted), 1, var))
    expect_equal(inclusion$importance, expected)
  }
})

test_that("for a linear term, inclusion is the chance that the slope passes the stated cut", {
  rows <- withr::with_seed(1, transform(uniform_table(300, 3), y = 7 * (X1 + 0.45 * X2 + rnorm(300))))
  fit <- quick(y ~ linear(.), rows, variance = FALSE, iter = 100)
  effects <- abs(t(as.data.frame(fit)[names(rows)[1:3]])) * sapply(rows[1:3], sd)
  expected <- unname(rowMeans(effects > sigma(fit) * sqrt(log(300) / 300)))
  expect_lt(max(abs(lark_inclusion(fit)$probability - expected)), 0.1)
})

test_that("null predictors stay low beside linear effects, in counts and classes, and with the process", {
  withr::local_seed(1)
  rows <- uniform_table(400, 14)
  link <- 2 * rowSums(rows[1:6] - 0.5)
  fits <- list(
    quick(link + rnorm(400) ~ ., rows), quick(rpois(400, exp(link / 2 + 1)) ~ ., rows, family = "poisson"),
    quick(link + rnorm(400) > 0 ~ ., rows),
    quick(link + rnorm(400) ~ ., rows, prior = levy_cauchy(atoms = 1e-9), kernel = c("product", "process"))
  )
  expect_equal(mean(as.data.frame(fits[[4]])$process > 0), 1)
  for (fit in fits) {
    probability <- lark_inclusion(fit)$probability
    expect_gt(mean(probability[1:6]), 0.9)
    expect_lt(mean(probability[-(1:6)]), 0.3)
  }
})

test_that("a predictor that separates classes counts, and a null one beside it does not", {
  # Every flower comes with both values of the null predictor, so that cannot separate any by chance.
  flowers <- merge(iris[c(TRUE, FALSE), c("Species", "Petal.Length")], data.frame(null = 0:1))
  for (rows in list(flowers, droplevels(subset(flowers, Species != "virginica")))) {
    probability <- lark_inclusion(quick(Species ~ ., rows, warmup = 100))$probability
    expect_gt(probability[1], 0.7)
    expect_lt(probability[2], 0.3)
  }
})

test_that("the cut shrinks as the rows grow, so 20,000 of them show an effect of 0.05 sigma", {
  rows <- withr::with_seed(1, transform(uniform_table(20000, 6), y = X1 + 0.05 * sqrt(12) * X2 + rnorm(20000)))
  probability <- lark_inclusion(quick(y ~ ., rows))$probability
  expect_gt(min(probability[1:2]), 0.8)
  expect_lt(mean(probability[3:6]), 0.25)
})
