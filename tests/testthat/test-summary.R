test_that("the summary's diagnostics are those of the posterior package", {
  summary <- summary(toy_fit)
  sigma <- matrix(as.data.frame(toy_fit)$sigma, ncol = 4)
  expect_equal(summary$parameters["sigma", "rhat"], posterior::rhat(sigma))
  curve <- matrix(predict(toy_fit, summary$curve[4, ], summary = FALSE, exclude = "serial"), ncol = 4)
  expect_equal(summary$curve$ess_bulk[4], posterior::ess_bulk(curve))
  expect_equal(sum(summary$kernels$atoms, na.rm = TRUE), summary$parameters["atoms", "mean"])
})
