# Feature selection: the least inclusion probability of a true predictor, and the mean of the rest.

source("bench/common.R")
source(file.path(yardstick, "bench", "cases.R"))

measure <- function(name, rep) {
  train <- case(sub("_500", "", name), rep)$train
  if (name == "friedman1_500") train <- cbind(train, null = matrix(runif(200 * 490), 200))
  probability <- lark_inclusion(timed(lark(y ~ ., train, seed = rep))$value)$probability
  true <- seq_len(if (name == "circle20") 2 else 5)
  c(true = min(probability[true]), null = mean(probability[-true]))
}

show("Inclusion", average(c("circle20", "friedman1", "friedman1_500"), replicate_count(5), measure))
