# Each family against mgcv, Student errors against outliers, and the time of each family and prior.

source("bench/common.R")
library(mgcv)
source("bench/family-cases.R")

run <- function(data, ...) {
  fit <- timed(lark(y ~ x, data, seed = 1, ...))
  c(error = mean((fitted(fit$value) - data$truth)^2), seconds = fit$seconds)
}

for (shape in names(shapes)) {
  table <- average(names(families), replicate_count(4), function(name, rep) {
    data <- family_case(families[[name]], shape, rep)
    peer <- gam(y ~ s(x, k = 60), data = data, family = families[[name]]$gam, method = "REML")
    c(run(data, family = families[[name]]$lark), mgcv = mean((fitted(peer) - data$truth)^2))
  })
  show(paste("Families,", shape), cbind(table, "lark/mgcv" = table[, "error"] / table[, "mgcv"]))
}

show("Student errors and 5% outliers", average(names(shapes), replicate_count(4), function(name, rep) {
  data <- family_case(families$gaussian, name, rep)
  spoilt <- data
  spoilt$y[sample(1000, 50)] <- rnorm(50, sd = 20)
  c(clean = run(data, family = "student")[["error"]], outliers = run(spoilt, family = "student")[["error"]])
}))

priors <- list(
  cauchy = "cauchy", stable = "stable", normal = "normal", symmetric_gamma = "symmetric_gamma", gamma = "gamma",
  truncated_cauchy = levy_cauchy(approximation = "truncated"), smooth_gamma = levy_gamma(approximation = "smooth")
)
show("Priors", average(names(priors), replicate_count(4), function(name, rep) {
  data <- family_case(families$gaussian, "mixed", rep)
  run(transform(data, y = y + 3, truth = truth + 3), prior = priors[[name]])
}))
