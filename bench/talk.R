# The talk's tables, beside dbarts and an SVM. Stores the results in inst/results/talk.csv.

source("bench/common.R")
source("bench/table-peers.R")
source(file.path(yardstick, "bench", "cases.R"))

measure <- function(name, rep) {
  one <- case(name, rep)
  binary <- one$loss == "error"
  predictions <- function(...) predict(lark(y ~ ., one$train, seed = rep, ...), one$test)
  runs <- list(
    lark = timed(predictions()), radial = timed(predictions(kernel = "radial")),
    dbarts = timed(bart(one$train, one$test)), svm = timed(svm(one$train, one$test))
  )
  log_loss <- function(run) if (binary) -mean(log(ifelse(one$truth == 1, run$value, 1 - run$value))) else NA
  c(
    vapply(runs, function(run) score(one, run$value), 1),
    log_loss = vapply(runs[c("lark", "dbarts")], log_loss, 1),
    seconds = vapply(runs[c("lark", "dbarts")], `[[`, 1, "seconds")
  )
}

results <- do.call(rbind, lapply(tables, function(name) average(name, max(replicates(name)), measure)))
show("The talk's tables", results)
write.csv(data.frame(case = tables, signif(results, 4)), "inst/results/talk.csv", row.names = FALSE, quote = FALSE)
