# Jumps and turning points: false calls, calibration, and Blocks, beside PELT from the changepoint package.

source("bench/common.R")
source("bench/feature-cases.R")

# PELT's default penalty takes the noise to have unit variance, so the readings are scaled by their differences.
pelt <- function(data) {
  ends <- changepoint::cpts(changepoint::cpt.mean(data$y * sqrt(2) / mad(diff(data$y)), method = "PELT"))
  (data$x[ends] + data$x[ends + 1]) / 2
}

features_of <- function(case, rep, ...) lark_features(timed(lark(y ~ x, case$data, seed = rep))$value, ...)

jumps_of <- function(...) with(features_of(...), location[kind == "jump"])

false_calls <- function(name, rep) {
  set.seed(rep)
  case <- feature_cases$smooth(rep)
  c(lark = length(jumps_of(case, rep)) > 0, pelt = length(pelt(case$data)) > 0)
}

# A feature is right if its interval holds a true one of its kind and sign, and of the least size that was asked for.
verdicts <- function(rep, least = 0.5) {
  set.seed(rep)
  case <- feature_cases$mixed(rep)
  found <- features_of(case, rep, probability = 0.1, size = least, level = 0.99)
  is_right <- function(kind, size, lwr, upr) {
    truth <- case$truth
    any(truth$kind == kind & truth$size * sign(size) >= least & truth$location >= lwr & truth$location <= upr)
  }
  cbind(found, right = as.logical(with(found, Map(is_right, kind, size, location_lwr, location_upr))))
}

calibration <- function(found) {
  bins <- cut(found$probability, c(0.1, 0.3, 0.5, 0.9, 1), include.lowest = TRUE)
  one <- function(rows) c(features = nrow(rows), stated = mean(rows$probability), right = mean(rows$right))
  t(sapply(split(found, list(bins, ifelse(found$kind == "jump", "jumps", "turns")), sep = " "), one))
}

blocks <- list(
  "snr 7" = list(7), "snr 2" = list(2), "snr 1" = list(1), "snr 2, AR(1) 0.6" = list(2, 0.6)
)

# A true jump is found if a call is within 0.005 of it. Any further call is false.
blocks_calls <- function(name, rep) {
  set.seed(rep)
  case <- do.call(blocks_case, blocks[[name]])
  at <- case$truth$location[case$truth$kind == "jump"]
  score <- function(calls) {
    found <- sum(rowSums(abs(outer(at, calls, "-")) <= 0.005) > 0)
    c(found = found, false = length(calls) - found)
  }
  c(lark = score(jumps_of(case, rep)), pelt = score(pelt(case$data)))
}

if (length(chosen("smooth")) > 0) {
  show("The share of fits that call a jump", average("smooth", replicate_count(84), false_calls))
}
if (length(chosen("mixed")) > 0) {
  show("Calibration", calibration(do.call(rbind, lapply(seq_len(replicate_count(108)), verdicts))))
}
if (length(chosen(names(blocks))) > 0) {
  show("Blocks' 11 jumps", average(chosen(names(blocks)), replicate_count(10), blocks_calls))
}
