test_that("random models have the properties of any fit", {
  skip_on_cran()
  outcomes <- vapply(1:40, soak_run, "")
  expect_equal(setdiff(outcomes, "refused"), "fitted")
  expect_gt(sum(outcomes == "fitted"), 20)
})
