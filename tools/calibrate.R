# Simulation-based calibration (Talts et al. 2018) of the path that users take: `lark()` with its defaults, and
# `predict()`. docs/correctness.md gives the method. The argument is the number of data sets for each case, and
# `LARK_CASE` keeps only the cases whose names hold it.

library(lark)
options(mc.cores = 1, width = 120)
most_replicates <- as.numeric(c(commandArgs(TRUE), 500)[1])

# The chance that a calibrated case fails.
false_alarm <- 0.001
# The truth is ranked among this many evenly spaced draws, which are far enough apart to be nearly independent.
ranked_draws <- 20

# Default priors follow the response's mean, standard deviation and range. A data set is kept only if those are
# close to the reference's, so that its fit has nearly the prior that made it. Choosing by the data alone leaves
# every posterior as it was.
has_same_scale <- function(y, reference) {
  is_near <- function(of, margin) abs(log(of(y) / of(reference))) < margin
  abs(mean(y) - mean(reference)) < 0.3 * sd(reference) && is_near(sd, 0.1) && is_near(function(y) diff(range(y)), 0.15)
}

# A binary response sets the prior only through its mean, so here the two priors are the same.
has_same_mean <- function(y, reference) sum(y) == sum(reference)

# Nothing is on the standard scale. The curve's new rows are at an end, in a gap, among the data and beyond them.
set.seed(1)
normal_scores <- 500 + 40 * qnorm(ppoints(40))
curve <- list(
  data = data.frame(x = 1900 + c(0, runif(24, 0, 40), runif(14, 60, 100), 100), y = sample(normal_scores)),
  new = data.frame(x = c(1900, 1950, 1980, 2010)), parameters = c("sigma", "atoms"), keeps = has_same_scale
)
columns <- data.frame(a = runif(43, -5, 0), b = 1e3 * rlnorm(43), group = sample(c("u", "v", "w"), 43, TRUE))
table <- replace(curve, c("data", "new"), list(cbind(columns[1:40, ], y = curve$data$y), columns[41:43, ]))
binary <- list(
  data = transform(curve$data, y = as.numeric(rank(y) > 25)), new = curve$new, parameters = "atoms",
  keeps = has_same_mean, model = list(family = binomial())
)

# A `fault` is an argument that spoils the fit. Those cases must fail, which shows that the test can.
cases <- list(
  curve = curve, table = table, binary = binary,
  "curve, ignoring the data" = c(curve, list(fault = list(prior_only = TRUE))),
  "curve, expecting too few atoms" = c(curve, list(fault = list(prior = levy_cauchy(atoms = 1))))
)

fit_case <- function(case, data, ...) {
  # A fit whose chains disagree is still what the user gets, so it counts.
  suppressWarnings(do.call(lark, c(list(y ~ ., data), case$model, ...)), classes = "lark_warning_convergence")
}

# The quantities that are ranked, with one row for each draw. The misfit depends on the data too, and without such
# a quantity the prior itself would pass (Modrák et al. 2023).
unknowns <- function(fit, case) {
  link <- predict(fit, case$new, type = "link", summary = FALSE)
  colnames(link) <- paste("link at new row", seq_len(ncol(link)))
  cbind(link, as.matrix(as.data.frame(fit)[case$parameters]))
}
misfit <- function(means, y) colSums((t(means) - y)^2)

# Independent draws from the prior, each with a response that the case keeps.
simulate_truths <- function(case, replicates) {
  truths <- list()
  for (attempt in seq_len(replicates)) {
    prior <- fit_case(case, case$data, list(prior_only = TRUE, chains = 1, iter = 10000, warmup = 0))
    responses <- rstantools::posterior_predict(prior)
    values <- unknowns(prior, case)
    means <- fitted(prior, summary = FALSE)
    truths <- c(truths, lapply(which(apply(responses, 1, case$keeps, case$data$y)), function(i) {
      list(y = responses[i, ], values = c(values[i, ], misfit = misfit(means[i, , drop = FALSE], responses[i, ])))
    }))
    if (length(truths) >= replicates) {
      return(unname(truths[seq_len(replicates)]))
    }
  }
  stop("The prior hardly ever makes data like the reference.")
}

# The truth's rank among the posterior's draws, with ties broken at random, as a standard normal score.
rank_scores <- function(truth, seed, case) {
  set.seed(seed)
  fit <- fit_case(case, transform(case$data, y = truth$y), case$fault)
  draws <- cbind(unknowns(fit, case), misfit = misfit(fitted(fit, summary = FALSE), truth$y))
  draws <- t(draws[ceiling(seq_len(ranked_draws) / ranked_draws * nrow(draws)), ])
  ranks <- rowSums(draws < truth$values) + runif(nrow(draws)) * (1 + rowSums(draws == truth$values))
  qnorm(ranks / (ranked_draws + 1))
}

# The scores' mean shows a bias, and their mean square shows intervals that are too short or too long.
is_calibrated <- function(name) {
  case <- cases[[name]]
  set.seed(match(name, names(cases)))
  # The faults show in fewer data sets.
  replicates <- if (is.null(case$fault)) most_replicates else min(most_replicates, 100)
  truths <- simulate_truths(case, replicates)
  scores <- parallel::mcmapply(
    rank_scores, truths, sample.int(1e9, replicates), MoreArgs = list(case = case), mc.cores = 2
  )
  if (!is.numeric(scores)) stop(Find(is.character, scores))
  z <- cbind(
    "z of bias" = rowSums(scores) / sqrt(replicates),
    "z of spread" = qnorm(pchisq(rowSums(scores^2), replicates, lower.tail = FALSE), lower.tail = FALSE)
  )
  critical <- qnorm(false_alarm / (2 * length(z)), lower.tail = FALSE)
  cat("\n", name, ": the largest |z| is ", round(max(abs(z)), 1), ", against ", round(critical, 1), "\n", sep = "")
  print(round(cbind(z, "root mean square" = sqrt(rowMeans(scores^2))), 2))
  max(abs(z)) < critical
}

chosen <- grep(Sys.getenv("LARK_CASE"), names(cases), value = TRUE)
is_sound <- vapply(cases[chosen], function(case) is.null(case$fault), TRUE)
wrong <- chosen[vapply(chosen, is_calibrated, TRUE) != is_sound]
if (length(wrong) > 0) stop("A sound case failed, or a spoilt one passed: ", paste(wrong, collapse = "; "))
