# Cases for each family: one function with sharp and smooth parts, and one that is only smooth.

shapes <- list(
  mixed = function(x) sin(5 * x) + 1.5 * (x > 0.35) - 2 * (x > 0.6) + 2 * exp(-abs(x - 0.8) / 0.02) - 0.4,
  smooth = function(x) 1.2 * sin(2 * pi * x) + x - 0.5
)

# `mean` maps a shape to the expected response, and `draw` that to data.
families <- list(
  gaussian = list(lark = "gaussian", gam = gaussian(), mean = identity, draw = function(m) rnorm(length(m), m, 0.5)),
  student = list(lark = "student", gam = mgcv::scat(), mean = identity, draw = function(m) m + 0.4 * rt(length(m), 3)),
  lognormal = list(
    lark = "lognormal", gam = Gamma("log"), mean = exp, draw = function(m) m * rlnorm(length(m), -0.125, 0.5)
  ),
  probit = list(lark = "binomial", gam = binomial("probit"), mean = pnorm, draw = function(m) rbinom(length(m), 1, m)),
  logit = list(
    lark = binomial(), gam = binomial(), mean = function(f) plogis(1.7 * f), draw = function(m) rbinom(length(m), 1, m)
  ),
  poisson = list(
    lark = "poisson", gam = poisson(), mean = function(f) 3 * exp(f), draw = function(m) rpois(length(m), m)
  ),
  negative_binomial = list(
    lark = "negative_binomial", gam = mgcv::nb(), mean = function(f) 8 * exp(f),
    draw = function(m) rnbinom(length(m), size = 5, mu = m)
  ),
  Gamma = list(lark = "Gamma", gam = Gamma("log"), mean = exp, draw = function(m) rgamma(length(m), 4, 4 / m))
)

family_case <- function(family, shape, rep, n = 1000) {
  set.seed(rep)
  x <- sort(runif(n))
  truth <- family$mean(shapes[[shape]](x))
  data.frame(x, y = family$draw(truth), truth)
}
