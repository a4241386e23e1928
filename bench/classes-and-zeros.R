# Held-out log scores of ordered classes beside MASS::polr, and of counts with excess zeros beside pscl::zeroinfl.
#   Rscript bench/classes-and-zeros.R

source("bench/common.R")

from_pscl <- function(name) get(data(list = name, package = "pscl"))
with_y <- function(data, name, y = data[[name]]) cbind(y, data[names(data) != name])

# Only two applicants have the third score, which a fold could lack, so they join the second.
admit <- from_pscl("admit")
levels(admit$score)[3] <- levels(admit$score)[2]

# Each case has its rows, with the response `y`, and its family.
cases <- list(
  housing = list(rows = with_y(MASS::housing[rep(1:72, MASS::housing$Freq), 1:4], "Sat"), family = "ordinal"),
  admit = list(rows = with_y(admit, "score"), family = "ordinal"),
  boston = list(
    rows = with_y(MASS::Boston, "medv", cut(MASS::Boston$medv, c(0, 15, 20, 25, 35, 50), ordered_result = TRUE)),
    family = "ordinal"
  ),
  articles_poisson = list(rows = with_y(from_pscl("bioChemists"), "art"), family = "poisson"),
  articles_negbin = list(rows = with_y(from_pscl("bioChemists"), "art"), family = "negative_binomial")
)

# Each method gives the log probabilities of the test rows' responses.
methods <- list(
  lark = function(train, test, family, seed) {
    fit <- timed(lark(y ~ ., train, family = family, zero = if (family != "ordinal") ~., seed = seed))$value
    log(colMeans(exp(rstantools::log_lik(fit, test))))
  },
  peer = function(train, test, family, seed) {
    chances <- if (family == "ordinal") {
      predict(MASS::polr(y ~ ., train), test, type = "probs")
    } else {
      fit <- pscl::zeroinfl(y ~ . | ., train, dist = if (family == "poisson") "poisson" else "negbin")
      predict(fit, test, type = "prob", at = 0:max(test$y))
    }
    log(chances[cbind(seq_along(test$y), as.numeric(test$y) + (family != "ordinal"))])
  }
)

# The mean negative log probability over three folds.
measure <- function(name, seed) {
  rows <- cases[[name]]$rows
  folds <- withr::with_seed(seed, sample(rep_len(1:3, nrow(rows))))
  vapply(methods, function(method) {
    held_out <- function(fold) method(rows[folds != fold, ], rows[folds == fold, ], cases[[name]]$family, seed)
    -mean(unlist(lapply(1:3, held_out)))
  }, 1)
}

print(round(average(chosen(names(cases)), replicate_count(2), measure), 4))
