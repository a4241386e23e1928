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

results <- NULL
for (name in tables) {
  results <- rbind(results, average(name, max(replicates(name)), measure))
  stored <- data.frame(case = rownames(results), signif(results, 4))
  write.csv(stored, "inst/results/talk.csv", row.names = FALSE, quote = FALSE)
}
show("The talk's tables", results)
