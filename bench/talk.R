# The talk's tables, beside dbarts and an SVM. Stores the results in inst/results/talk.csv.

source("bench/common.R")
source("bench/table-peers.R")
source(file.path(yardstick, "bench", "cases.R"))

measure <- function(name, rep) {
  one <- case(name, rep)
  binary <- one$loss == "error"
  predictions <- function(...) predict(lark(y ~ ., one$train, seed = rep, ...), one$test)
  runs <- list(
    lark = timed(predictions()), radial = timed(if (name == "spouse") NA else predictions(kernel = "radial")),
    dbarts = timed(bart(one$train, one$test)), svm = timed(svm(one$train, one$test))
  )
  log_loss <- function(run) if (binary) -mean(log(ifelse(one$truth == 1, run$value, 1 - run$value))) else NA
  c(
    vapply(runs, function(run) score(one, run$value), 1),
    log_loss = vapply(runs[c("lark", "dbarts")], log_loss, 1)
  )
}

means <- function(name) average(name, max(replicates(name)), measure)
show(
  "The talk's tables", as.matrix(store(do.call(rbind, lapply(chosen(tables), means)), "inst/results/talk.csv", tables))
)
