# Held-out concordance and Brier score of censored times, beside coxph and ranger.
#   Rscript bench/survival.R

source("bench/common.R")
library(survival)

cases <- list(
  lung = transform(na.omit(lung[setdiff(names(lung), c("inst", "meal.cal"))]), status = status - 1),
  veteran = veteran,
  gbsg = transform(gbsg, time = rfstime, rfstime = NULL, pid = NULL)
)

# Each method gives a matrix of the chances that the test rows outlast the times.
methods <- list(
  lark = function(train, test, times, seed) {
    predict(timed(lark(Surv(time, status) ~ ., train, seed = seed))$value, test, type = "survival", times = times)
  },
  coxph = function(train, test, times, seed) {
    fit <- coxph(Surv(time, status) ~ ., train, model = TRUE)
    t(summary(survfit(fit, test, se.fit = FALSE), times, extend = TRUE)$surv)
  },
  ranger = function(train, test, times, seed) {
    found <- predict(ranger::ranger(Surv(time, status) ~ ., train, num.threads = 1, seed = seed), test, num.threads = 1)
    cbind(1, found$survival)[, 1 + findInterval(times, found$unique.death.times)]
  }
)

# The score of Graf et al. (1999), averaged over the times. Rows are weighted by their chance of being uncensored.
brier <- function(data, chances, times) {
  censoring <- survfit(Surv(time, 1 - status) ~ 1, data)
  uncensored <- function(time, ...) c(1, censoring$surv)[1 + findInterval(time, censoring$time, ...)]
  is_alive <- outer(data$time, times, ">")
  died <- (!is_alive) * data$status / uncensored(data$time, left.open = TRUE)
  mean(died * chances^2 + sweep(is_alive * (1 - chances)^2, 2, uncensored(times), "/"))
}

# Five folds, at the deciles of the events' times. Rows are ranked by their mean chance, within each fold.
measure <- function(name, seed) {
  data <- cases[[name]]
  times <- quantile(data$time[data$status == 1], 1:9 / 10, names = FALSE)
  folds <- withr::with_seed(seed, sample(rep_len(1:5, nrow(data))))
  score <- function(method) {
    chances <- matrix(0, nrow(data), length(times))
    for (fold in 1:5) chances[folds == fold, ] <- method(data[folds != fold, ], data[folds == fold, ], times, seed)
    ranked <- concordance(Surv(time, status) ~ rowMeans(chances) + strata(folds), data)
    c(concordance = ranked$concordance, brier = brier(data, chances, times))
  }
  unlist(lapply(methods, score))
}

print(round(average(chosen(names(cases)), replicate_count(3), measure), 4))
