# Seconds for each thing that users call, for each family and both applications, small and large.

source("bench/common.R")
source("bench/spectrum-cases.R")

curve <- function(family, n) {
  x <- runif(n)
  eta <- 1.5 * sin(7 * x^2) + (x > 0.35)
  y <- switch(family,
    gaussian = eta + rnorm(n), student = eta + rt(n, 3), lognormal = rlnorm(n, eta), binomial = eta > rnorm(n),
    multiclass = cut(eta + rnorm(n), c(-Inf, 0, 1, Inf)), poisson = rpois(n, exp(eta)),
    negative_binomial = rnbinom(n, 3, mu = exp(eta)), Gamma = rgamma(n, 3, 3 / exp(eta))
  )
  lark(y ~ x, data.frame(x, y), family = family, seed = 1)
}

series <- function(n) {
  episodes <- stats::filter(rexp(n, 1 / 40) * (runif(n) < 0.08), 0.7, "recursive")
  pm10 <- as.vector(20 + 8 * sinpi(1:n / 12) + episodes) * rgamma(n, 20, 20)
  lark_series(pm10 ~ time, data.frame(time = .POSIXct(3600 * 1:n, "UTC"), pm10), seed = 1)
}

measure <- function(name, n) {
  set.seed(1)
  run <- timed(switch(name,
    spectrum = lark_spectrum(intensity ~ mz, correlated_spectrum(1, 0.5, n / 200, n)$spectrum, seed = 1),
    series = series(n),
    curve(name, n)
  ))
  fit <- run$value
  seconds <- function(code) timed(suppressWarnings(code))$seconds
  c(
    fit = run$seconds, mean = seconds(predict(fit)), credible = seconds(predict(fit, interval = "credible")),
    simultaneous = seconds(predict(fit, interval = "simultaneous")),
    prediction = if (name == "multiclass") NA else seconds(predict(fit, interval = "prediction")),
    plot = seconds(plot(fit)), summary = seconds(summary(fit)), atoms = seconds(lark_atoms(fit)),
    log_lik = seconds(rstantools::log_lik(fit)), loo = seconds(loo::loo(fit))
  )
}

pdf(NULL)
names <- c(
  "gaussian", "student", "lognormal", "binomial", "multiclass", "poisson", "negative_binomial", "Gamma", "spectrum",
  "series"
)
for (n in c(400, 5000)) show(paste("Seconds for", n, "rows"), t(sapply(names, measure, n = n)))
