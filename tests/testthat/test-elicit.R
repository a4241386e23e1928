test_that("the prior on the number of atoms has the elicited beliefs", {
  for (belief in list(c(0.01, 40), c(0.5, 3), c(0.1, 500), c(1e-8, 60))) {
    prior <- prior_atoms(belief[1], belief[2])
    expect_equal(dnbinom(0, prior$size, mu = prior$mean), belief[1])
    expect_equal(qnbinom(0.95, prior$size, mu = prior$mean), belief[2])
  }
  expect_error(prior_atoms(0.001, 5), "95th percentile of 11")
  expect_error(prior_atoms(0.1, mean = 3), "either")
})

test_that("lambda has its Gamma prior, in the predictor's units", {
  kernel <- kernel_gaussian(prior_lambda(3, 50))
  atoms <- lark_atoms(lark(y ~ I(100 * x), toy, kernel = kernel, prior_only = TRUE, warmup = 0, seed = 1))
  expect_gt(ks.test(1 / (2 * atoms$width^2), pgamma, 3, 50)$p.value, 0.001)
  expect_error(kernel_power_exponential(prior_lambda(3, 50)), "fixed `power`")
})
