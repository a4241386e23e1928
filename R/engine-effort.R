# How much work makes a sweep, where `lark_control()` leaves that open. An application has its own
# `effort`: its fewest passes, and its moves.

choose_effort <- function(fit, rows) {
  fit$run$passes <- c(fit$control$passes, fewest_passes(fit))[1]
  fit$run$block_size <- c(fit$control$block_size, default_block_size(fit, rows))[1]
  fit$run$moves <- c(fit$control$moves, fit$effort$moves, default_moves(fit, rows))[1]
  fit
}

is_table <- function(component) inherits(component, "lark_table")

has_table <- function(fit) any(vapply(fit$components, is_table, NA))

# A move of a table's atom touches every row, so a long table gets fewer.
default_moves <- function(fit, data) if (has_table(fit)) min(8, 250 / sqrt(length(data$y))) else 8

# A table's columns cover every row, and a block is fast only while they fit in the cache. A move
# shifts all of its block's coefficients, so where these must stay positive a small block accepts more.
default_block_size <- function(fit, data) {
  if (fit$response$positive) {
    return(8)
  }
  # A process adds as many modes to a block as it may have atoms.
  columns <- 1 + any(lengths(lapply(fit$components, `[[`, "parts")) > 0)
  if (has_table(fit)) min(48, max(12, 1.2e5 %/% (columns * length(data$y)))) else 48
}

# The passes in a sweep double if the chains disagree and drop if they agree with room to spare, so easy
# data take little time and hard data get more.
choose_passes <- function(fit, data, cores) {
  curve <- evaluate(fit, design_rows(data, spread_rows(data, 100)), "mean", "draws", cores = cores)
  # A curve is judged near its worst points. A table always has some outlying rows, which no effort settles.
  spreads <- between_over_within(t(curve), max(2, length(fit$chains)))
  spread <- stats::quantile(spreads, if (has_table(fit)) 0.7 else 0.95, na.rm = TRUE)
  factor <- if (isTRUE(spread > 0.35)) 2 else if (isTRUE(spread < 0.15)) 0.25 else 1
  work <- sum(vapply(fields_of(fit), field_work, 1, fit = fit, data = data))
  max(fewest_passes(fit), floor(min(fit$run$passes * factor, 16, 2.8e6 / (fit$run$moves * work))))
}

# Births try variables at random, so a wide table needs more passes for each to get its turn.
fewest_passes <- function(fit) {
  variables <- vapply(Filter(is_table, fit$components), function(table) length(table_variables(fit, table)), 1)
  max(fit$effort$passes, ceiling(max(1, variables) / 100))
}

# The cost of a pass. Each atom's moves cost in proportion to the rows under it and to the size of
# its block, and twice as much if they need correcting. A table's atoms cover every row and gain
# less from further passes, so its rows count for more.
field_work <- function(component, fit, data) {
  atoms <- mean(term_stored(fit, component, "mass")) + 2 + process_work(fit, component)
  sites <- if (is_table(component)) 32 * length(data$y) else count_sites(data, component)
  is_corrected <- length(unlist(fit$chains[[1]]$last$anchors)) > 0 ||
    !component$prior$name %in% c("normal", "smooth_stable")
  atoms * (sites + 200 + 20 * min(atoms, fit$run$block_size)) * (1 + is_corrected)
}

# While a process is present, a dozen of its modes cost about as much as an atom.
process_work <- function(fit, component) {
  sum(vapply(component$parts, function(part) mean(part_sizes(part, fit) > 0) * ncol(process_modes(part)) / 12, 1))
}

count_sites <- function(data, component) {
  if (inherits(component, "lark_sources")) length(data$y) else length(unique(data$inputs[, component$inputs]))
}

# For each column, the variance between the means of equal runs of rows over that within them.
between_over_within <- function(draws, runs) {
  run <- ceiling(seq_len(nrow(draws)) * runs / nrow(draws))
  means <- rowsum(draws, run) / tabulate(run)
  between <- colSums(sweep(means, 2, colMeans(means))^2) / (runs - 1)
  between / colMeans((draws - means[run, , drop = FALSE])^2)
}
