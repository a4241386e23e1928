test_that("for every kernel, the atoms and the intercept sum to the draw's fitted values", {
  data <- data.frame(x = 50 + 30 * toy$x, y = 7 * toy$y - 3)
  kernels <- c("gaussian", "laplace", "power_exponential", "peak", "exponential", "box", "gabor", "sigmoid", "hinge")
  for (kernel in c("auto", kernels)) {
    fit <- quick(y ~ x, data, kernel = kernel)
    for (row in c(1, 44, 120)) {
      expected <- as.data.frame(fit)$intercept + atom_sums(fit, data$x[row])
      expect_equal(fitted(fit, summary = FALSE)[, row], expected, tolerance = 1e-7)
    }
  }
})

test_that("kernels mix, and keep to their ranges", {
  kernel <- list("step", kernel_power_exponential(width = c(0.1, 0.2), power = 1.5))
  atoms <- lark_atoms(quick(y ~ x, toy, kernel = kernel))
  expect_setequal(atoms$kernel, c("step", "power_exponential"))
  expect_true(all(atoms$width >= 0.1 & atoms$width <= 0.2 & atoms$power == 1.5, na.rm = TRUE))
})
