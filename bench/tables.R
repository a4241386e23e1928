# Tables beyond the yardstick's: lark's error against four peers, and its prediction intervals.

source("bench/common.R")
source("bench/table-cases.R")
source("bench/table-peers.R")

compare <- function(make_case) {
  peers <- list(dbarts = bart, ranger = forest, svm = svm, gp = gaussian_process)
  function(name, rep) {
    one <- make_case(name, rep)
    fit <- timed(lark(y ~ ., one$train, seed = rep))$value
    band <- predict(fit, one$test, interval = "prediction", level = 0.9)
    estimates <- c(list(lark = band[, "fit"]), lapply(peers, function(peer) peer(one$train, one$test)))
    covered <- mean(one$truth >= band[, "lwr"] & one$truth <= band[, "upr"])
    c(vapply(estimates, function(estimate) mean((estimate - one$truth)^2), 1), covered = covered)
  }
}

with_ratio <- function(table) cbind(table, "lark/best" = table[, "lark"] / apply(table[, 2:5], 1, min))

real <- average(names(real_tables), 5, compare(real_case))
show("Real tables: squared error in 5-fold cross-validation", with_ratio(real))
simulated <- average(names(simulated_tables), replicate_count(3), compare(simulated_case))
show("Simulated tables: squared error", with_ratio(simulated)[, -6])
