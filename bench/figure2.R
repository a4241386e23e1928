# Figure 2 of the paper. Stores each replicate's error in inst/results/figure2.csv.

source("bench/common.R")
source("bench/curve-peers.R")
source(file.path(yardstick, "bench", "cases.R"))

kernels <- list(blocks = "box", bumps = "laplace", doppler = "gaussian", heavisine = kernel_gaussian(radius = 2))

one_replicate <- function(name, rep) {
  one <- case(name, rep)
  fit <- function(...) fitted(timed(lark(y ~ x, one$train, seed = rep, ...))$value)
  brief <- function(...) fit(..., control = lark_control(passes = 2))
  estimates <- list(
    shrinkage = wavelet_shrinkage(if (name == "blocks") "haar" else "la8")(one$train, one$train$x),
    wavelets = brief(prior = levy_normal(width_power = -0.5), kernel = kernel_wavelet("symmlet", 4)),
    symmetric_gamma = brief(prior = "symmetric_gamma", kernel = kernels[[name]]),
    cauchy = brief(prior = "cauchy", kernel = kernels[[name]]),
    default = fit()
  )
  data.frame(signal = name, replicate = rep, lapply(estimates, function(estimate) signif(score(one, estimate), 4)))
}

results <- NULL
for (rep in seq_len(replicate_count(100))) {
  results <- rbind(results, do.call(rbind, lapply(names(kernels), one_replicate, rep = rep)))
  write.csv(results, "inst/results/figure2.csv", row.names = FALSE, quote = FALSE)
}
print(aggregate(results[-(1:2)], results["signal"], mean), digits = 3)
