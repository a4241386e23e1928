# Monotone curves: lark with a `shape` against its free curve and isotonic regression, and how often the band covers.

source("bench/common.R")

truths <- list(
  line = function(x) 3 * x,
  sigmoid = function(x) 3 * plogis(15 * (x - 0.5)),
  root = function(x) 3 * sqrt(x),
  hockey = function(x) 20 * pmax(0, x - 0.6)^2,
  waves = function(x) 3 * (x + sinpi(6 * x) / (6 * pi)),
  step = function(x) 2 * (x > 0.4),
  stairs = function(x) (x > 0.2) + 0.7 * (x > 0.5) + 1.3 * (x > 0.8),
  mixed = function(x) 2 * x^2 + (x > 0.3),
  flat = function(x) 0 * x
)

compare <- function(name, rep) {
  set.seed(rep)
  x <- sort(runif(150))
  truth <- truths[[name]](x)
  data <- data.frame(x, y = truth + rnorm(150, sd = 0.5))
  shaped <- timed(lark(y ~ field(x, shape = "increasing"), data, seed = rep))$value
  free <- timed(lark(y ~ x, data, seed = rep))$value
  covered <- function(fit) {
    band <- predict(fit, interval = "credible", level = 0.9)
    mean(truth >= band[, "lwr"] & truth <= band[, "upr"])
  }
  estimates <- list(shape = fitted(shaped), free = fitted(free), isoreg = isoreg(x, data$y)$yf)
  errors <- vapply(estimates, function(estimate) 1000 * mean((estimate - truth)^2), 1)
  c(errors, shape_covers = covered(shaped), free_covers = covered(free))
}

results <- average(chosen(names(truths)), replicate_count(10), compare)
show("Squared error times 1000, and the 90% band's coverage", results)
