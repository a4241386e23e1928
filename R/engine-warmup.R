# Warm-up runs in rounds, and whatever adapts does so between them. Nothing adapts after warm-up.

# `rows` are the training rows, before any are merged into bins.
warm_up <- function(fit, rows, cores, report) {
  fit <- choose_effort(fit, rows)
  founding <- if (inherits(fit, "lark_spectrum")) fit$run$warmup %/% 15 else 0
  if (founding > 0) fit <- advance(fit, rows, founding, "founding", founding, 1, cores, report)
  rounds <- diff(round(seq(founding, fit$run$warmup, length.out = 6)))
  for (round in which(rounds > 0)) {
    phase <- if (fit$run$sweeps == founding) "settling" else "adapting"
    fit <- run_round(fit, rows, round, rounds[round], phase, cores, report)
    if (fit$run$prior_only || fit$run$sweeps == fit$run$warmup) next
    if (!is.null(fit$bins)) fit$bins <- refine_bins(fit, rows, cores)
    if (!is.null(fit$noise)) {
      fit <- learn_noise(fit, rows, cores)
      rows <- training_rows(fit)
    }
  }
  fit
}

# A round on fewer rows makes more moves.
run_round <- function(fit, rows, round, sweeps, phase, cores, report) {
  data <- round_data(fit, rows, round)
  effort <- if (has_table(fit)) sqrt(length(rows$y) / length(data$y)) else 1
  fit <- advance(fit, data, sweeps, phase, fit$run$sweeps, ceiling(sweeps / 100), cores, report, effort = effort)
  if (is.null(fit$control$passes) && !fit$run$prior_only && sweeps >= 10) {
    fit$run$passes <- choose_passes(fit, data, cores)
  }
  fit
}

# A large table warms up on a sample of its rows that grows to all of them. Atoms are then found while
# moves are cheap, and while the posterior is too wide to trap them.
round_data <- function(fit, rows, round) {
  count <- length(rows$y)
  if (!has_table(fit) || count <= 2000 || round == 5) {
    return(sampler_data(fit, rows))
  }
  local_fixed_seed()
  design_rows(rows, sort(sample.int(count)[seq_len(1000 * (count / 1000)^((round - 1) / 4))]))
}
