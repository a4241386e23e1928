# Warm-up runs in rounds. After each, the passes in a sweep double if the chains disagree and drop
# if they agree with room to spare, so easy data take little time and hard data get more. Nothing
# adapts after warm-up.

warm_up <- function(fit, data, cores, report) {
  fit$run$passes <- if (is.null(fit$control$passes)) 1 else fit$control$passes
  rounds <- diff(round(seq(0, fit$run$warmup, length.out = 6)))
  for (sweeps in rounds[rounds > 0]) {
    fit <- advance(fit, data, sweeps, fit$run$sweeps, ceiling(sweeps / 100), cores, report)
    if (is.null(fit$control$passes) && !fit$run$prior_only && sweeps >= 10) {
      fit$run$passes <- choose_passes(fit, data, cores)
    }
  }
  fit
}

choose_passes <- function(fit, data, cores) {
  curve <- evaluate(fit, design_rows(data, spread_rows(data, 100)), "link", "draws", cores = cores)
  spread <- stats::quantile(between_over_within(t(curve), max(2, length(fit$chains))), 0.95, na.rm = TRUE)
  factor <- if (isTRUE(spread > 0.2)) 2 else if (isTRUE(spread < 0.1)) 0.25 else 1
  # Each atom's moves cost in proportion to the rows under it and to the size of its block.
  atoms <- mean(stored(fit, "field1.mass")) + 2
  work <- atoms * (length(unique(data$inputs[, 1])) + 200 + 20 * min(atoms, fit$control$block_size))
  max(1, floor(min(fit$run$passes * factor, 16, 3.5e5 / work)))
}

# For each column, the variance between the means of equal runs of rows over that within them.
between_over_within <- function(draws, runs) {
  run <- ceiling(seq_len(nrow(draws)) * runs / nrow(draws))
  means <- rowsum(draws, run) / tabulate(run)
  between <- colSums(sweep(means, 2, colMeans(means))^2) / (runs - 1)
  between / colMeans((draws - means[run, , drop = FALSE])^2)
}
