test_that("for every kernel, the atoms and the intercept sum to the draw's fitted values", {
  data <- data.frame(x = 50 + 30 * toy$x, y = 7 * toy$y - 3)
  kernels <- c("gaussian", "laplace", "power_exponential", "peak", "exponential", "box", "gabor", "sigmoid", "hinge")
  for (kernel in c(list(c("step", "gaussian")), kernels)) {
    fit <- quick(y ~ x, data, kernel = kernel)
    for (row in c(1, 44, 120)) {
      expected <- as.data.frame(fit)$intercept + atom_sums(fit, data$x[row])
      expect_equal(fitted(fit, summary = FALSE)[, row], expected, tolerance = 1e-7)
    }
  }
})

test_that("the default field of one predictor is its atoms, a slope and a process", {
  fit <- quick(y ~ x, toy)
  stored <- do.call(rbind, lapply(fit$chains, function(chain) chain$draws$parameters))
  weights <- stored[, c("slope1.weight1", grep("^process1.weight", colnames(stored), value = TRUE))]
  expect_gt(sum(weights != 0), 0)
  # The modes as docs/model.md states them.
  k <- seq_len(ncol(weights) - 2)
  beta <- pi * (k + 0.5)
  for (row in c(1, 44, 120)) {
    u <- (row - 1) / 119
    beams <- sqrt(2) * cos(beta * u + pi / 4) + exp(-beta * u) - (-1)^k * exp(-beta * (1 - u))
    parts <- fit$response$scale * drop(weights %*% c(rep(sqrt(12) * (u - 0.5), 2), beams))
    expected <- as.data.frame(fit)$intercept + atom_sums(fit, toy$x[row]) + unname(parts)
    expect_equal(fitted(fit, summary = FALSE)[, row], expected, tolerance = 1e-7)
  }
})

test_that("kernels mix, and keep to their ranges", {
  kernel <- list("step", kernel_power_exponential(width = c(0.1, 0.2), power = 1.5))
  atoms <- lark_atoms(quick(y ~ x, toy, kernel = kernel))
  expect_setequal(atoms$kernel, c("step", "power_exponential"))
  expect_true(all(atoms$width >= 0.1 & atoms$width <= 0.2 & atoms$power == 1.5, na.rm = TRUE))
})

test_that("every generator that the core offers works by its name, and reports its own shape parameters", {
  offered <- Filter(function(description) description$offered, lark:::generator_descriptions())
  expect_gt(length(offered), 10)
  common <- c("chain", "draw", "term", "kernel", "coefficient", "location", "width", "direction")
  for (name in names(offered)) {
    atoms <- lark_atoms(quick(y ~ x, toy, kernel = name))
    shapes <- offered[[name]]$shapes
    expect_named(atoms, c(common, names(shapes)))
    for (index in names(Filter(function(shape) !is.null(shape$default), shapes))) {
      expect_true(all(findInterval(atoms[[index]], shapes[[index]]$default) == 1), label = paste(index, "of", name))
    }
  }
})
