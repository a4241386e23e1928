# One-predictor cases beyond the four Donoho-Johnstone signals.

peaks <- function(x, shape, at, width, height) colSums(height * shape(outer(at, x, function(a, x) x - a) / width))

curve <- function(kind, n, snr, f, design = "grid") list(kind = kind, n = n, snr = snr, f = f, design = design)

curves <- list(
  sine = curve("smooth", 200, 2, function(x) sin(2 * pi * x), "uniform"),
  growth = curve("smooth", 100, 4, function(x) log(x + 0.1) - x^2, "uniform"),
  hills = curve("smooth", 1000, 1, function(x) x^11 * (10 * (1 - x))^6 / 5 + 10 * (10 * x)^3 * (1 - x)^10),
  line = curve("smooth", 300, 2, function(x) x, "skewed"),
  angles = curve("kinked", 500, 5, function(x) {
    approx(c(0, 0.15, 0.2, 0.5, 0.6, 0.85, 1), c(0, 2, 0.5, 1, 3, -1, 0), x)$y
  }),
  cusp = curve("kinked", 1000, 7, function(x) sqrt(abs(x - 0.37)), "uniform"),
  pieces = curve("kinked", 5000, 3, function(x) ifelse(x < 0.3, 8 * x^2, ifelse(x < 0.7, cos(9 * x), 3 * (1 - x)))),
  spikes = curve("spiky", 2000, 3, function(x) {
    peaks(x, dnorm, c(0.23, 0.33, 0.47, 0.69, 0.83), c(0.03, 0.015, 0.008, 0.005, 0.002), c(1, 2, 4, 3, 2))
  }),
  lines = curve("spiky", 800, 5, function(x) {
    x + peaks(x, dcauchy, c(0.1, 0.22, 0.26, 0.55), c(0.004, 0.01, 0.006, 0.02), c(9, 6, 7, 4))
  }, "skewed"),
  decays = curve("spiky", 1000, 4, function(x) {
    peaks(x, dexp, c(0.1, 0.3, 0.35, 0.6, 0.8), c(0.05, 0.02, 0.04, 0.1, 0.01), c(2, 3, 1, 1.5, 3))
  }),
  chirp = curve("oscillating", 2000, 2, function(x) sin(60 * x^2 + 10 * x)),
  ringing = curve("oscillating", 400, 3, function(x) exp(-4 * x) * sin(50 * x), "uniform"),
  beats = curve("oscillating", 1000, 0.7, function(x) 2 * cos(4 * pi * x) + cos(24 * pi * x))
)

# Unit noise, and a truth whose standard deviation is `snr`.
curve_case <- function(name, rep) {
  set.seed(rep)
  case <- curves[[name]]
  x <- sort(switch(case$design,
    grid = (seq_len(case$n) - 0.5) / case$n,
    uniform = runif(case$n),
    skewed = rbeta(case$n, 1.2, 2.5)
  ))
  truth <- case$snr * case$f(x) / sd(case$f(x))
  data.frame(x, y = truth + rnorm(case$n), truth)
}

as_series <- function(y) data.frame(x = as.numeric(time(y)), y = as.numeric(y))

series <- list(
  mcycle = setNames(MASS::mcycle, c("x", "y")),
  faithful = setNames(faithful[2:1], c("x", "y")),
  ozone = setNames(na.omit(airquality[c("Temp", "Ozone")]), c("x", "y")),
  nile = as_series(Nile),
  huron = as_series(LakeHuron),
  lynx = as_series(log(lynx)),
  sunspots = as_series(sunspot.year),
  co2 = as_series(co2),
  drivers = as_series(UKDriverDeaths),
  sales = as_series(BJsales),
  dax = as_series(window(log(EuStockMarkets[, "DAX"]), end = 1994)),
  treering = as_series(window(treering, 1400))
)

# The squared error of `method(train, x)` in ten-fold cross-validation.
cross_validate <- function(data, method) {
  set.seed(1)
  fold <- sample(rep_len(1:10, nrow(data)))
  errors <- lapply(1:10, function(k) method(data[fold != k, ], data$x[fold == k]) - data$y[fold == k])
  mean(unlist(errors)^2)
}
