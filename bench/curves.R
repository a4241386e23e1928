# Further signals and real series: lark's squared error against the best smoothers.

source("bench/common.R")
source("bench/curve-cases.R")
source("bench/curve-peers.R")

methods <- list(
  lark = function(train, x) predict(lark(y ~ x, train, seed = 1), data.frame(x)),
  mgcv = adaptive_gam, spline = spline, haar = wavelet_shrinkage("haar"), la8 = wavelet_shrinkage("la8")
)

with_ratio <- function(table) cbind(table, "lark/best" = table[, 1] / apply(table[, -1], 1, min))

simulated <- average(names(curves), replicate_count(4), function(name, rep) {
  data <- curve_case(name, rep)
  vapply(methods, function(method) mean((timed(method(data, data$x))$value - data$truth)^2), 1)
})
show("Simulated signals", with_ratio(simulated))

real <- average(names(series), 1, function(name, rep) {
  vapply(methods[1:3], function(method) timed(cross_validate(series[[name]], method))$value, 1)
})
show("Real series, in 10-fold cross-validation", with_ratio(real))
