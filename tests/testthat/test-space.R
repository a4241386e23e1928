# Surfaces: a plane, Matern fields and plumes.

# A rough field of unit variance, with noise of 0.1.
survey <- withr::with_seed(1, {
  places <- data.frame(east = runif(260), north = runif(260))
  covariance <- exp(-as.matrix(dist(places)) / 0.2)
  field <- drop(rnorm(260) %*% chol(covariance))
  cbind(places, field, y = field + rnorm(260, 0, 0.1))
})
seen <- 1:160
kriging <- covariance[-seen, seen] %*% solve(covariance[seen, seen] + diag(0.01, 160))
kriged <- drop(kriging %*% survey$y[seen])
surface <- y ~ field(at = c(east, north))
settled_map <- function(formula, data, family = NULL) {
  suppressWarnings(
    lark(formula, data, family = family, chains = 2, iter = 60, warmup = 90, seed = 1),
    classes = "lark_warning_convergence"
  )
}
parts_of <- function(fit) labels_of(fit$components[[1]]$parts)

test_that("only a surface with the default kernel and a signed prior has Gaussian parts", {
  few <- transform(survey[1:30, ], y = y + 5, t = 1:30)
  expect_equal(parts_of(quick(surface, few)), c("plane", "process", "roughness"))
  expect_length(parts_of(quick(surface, few, "gamma")), 0)
  expect_length(parts_of(quick(surface, few, kernel = "gaussian")), 0)
  expect_length(parts_of(quick(y ~ field(t, at = c(east, north)), few)), 0)
  expect_length(parts_of(quick(y ~ field(at = c(east, north), by = t), few)), 0)
})

test_that("a rough field is predicted about as well as by kriging with its true covariance", {
  fit <- settled_map(surface, survey[seen, ])
  new <- survey[-seen, ]
  band <- predict(fit, new, interval = "prediction", level = 0.9)
  expect_lt(rmse(band[, "fit"], new$field), 1.15 * rmse(kriged, new$field))
  errors <- sqrt(1.01 - rowSums(kriging * covariance[-seen, seen]))
  expect_equal(mean(band[, "upr"] - band[, "lwr"]), 2 * qnorm(0.95) * mean(errors), tolerance = 0.15)
  expect_gt(mean(as.data.frame(fit)$roughness > 0), 0.5)
  expect_setequal(lark_atoms(fit)$term, "field(east, north)")

  away <- data.frame(east = c(survey$east[1], 1.3, 4), north = survey$north[1])
  band <- predict(fit, away, interval = "credible")
  expect_false(is.unsorted(band[, "upr"] - band[, "lwr"]))
  expect_gt(band[2, "upr"] - band[2, "lwr"], 2)
  expect_equal(predict(fit, away[2, ], interval = "credible")[1, ], band[2, ])
})

test_that("a plane is found and carried on, and needs no rough field", {
  tilted <- transform(survey[seen, ], y = y - field + 3 * east - north)
  fit <- settled_map(surface, tilted)
  expect_lt(rmse(fitted(fit), 3 * tilted$east - tilted$north), 0.04)
  expect_equal(unname(predict(fit, data.frame(east = 1.5, north = 0))), 4.5, tolerance = 0.1)
  expect_lt(mean(as.data.frame(fit)$roughness > 0), 0.5)
})

test_that("the parts' prior favours no direction, and no unit or order of the places", {
  few <- survey[1:40, ]
  prior_of <- function(places) {
    fit <- quick(surface, places, prior_only = TRUE)
    parts <- fit$components[[1]]$parts
    list(plane = training_design(fit)$inputs[, parts[[1]]$inputs], modes = parts[[3]]$modes)
  }
  plain <- prior_of(few)
  expect_equal(prior_of(transform(few, east = 1e3 * east + 5e6, north = 1e3 * north)[40:1, ])$modes, plain$modes)
  turned <- prior_of(transform(few, east = 0.6 * east + 0.8 * north, north = 0.6 * north - 0.8 * east))
  expect_equal(tcrossprod(turned$plane), tcrossprod(plain$plane))
})

test_that("counts and classes have surfaces, also in degrees across the date line", {
  rows <- withr::with_seed(1, transform(survey,
    lon = (178 + 4 * east + 180) %% 360 - 180, lat = 60 + 2 * north, n = rpois(260, exp(2 + field)),
    is = runif(260) < pnorm(2 * field)
  ))
  link <- function(...) predict(settled_map(..., rows[seen, ]), rows[-seen, ], type = "link")
  expect_gt(cor(link(n ~ field(at = c(lon, lat)), family = "poisson"), kriged), 0.85)
  expect_gt(cor(link(is ~ field(at = c(lon, lat))), kriged), 0.6)
})

test_that("a spread that varies over a map in degrees is found and told", {
  rows <- transform(survey, lon = 10 + east, lat = 50 + north, y = (y - field) * exp(3 * east))
  fit <- settled_map(y ~ field(at = c(lon, lat)), rows)
  expect_gt(cor(log(predict(fit, type = "sigma")), rows$east), 0.9)
  expect_output(print(fit), "grows with `lon`")
})
