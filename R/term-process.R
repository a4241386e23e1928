# The Gaussian process that stands for the small jumps of a field over several predictors.

# The process is asked for as a kernel, but has no atoms.
split_process <- function(generators, prior) {
  is_process <- vapply(generators, `[[`, "", "name") == "process"
  if (all(is_process)) {
    abort("argument", "The kernel \"process\" has no atoms. Mix it with \"product\", \"ridge\" or \"radial\".")
  }
  if (any(is_process) && isTRUE(prior$positive)) {
    abort("argument", "The kernel \"process\" can be negative, so it cannot have a positive prior.")
  }
  list(generators = generators[!is_process], is_table = TRUE, has_process = any(is_process))
}

# A table's process, from the sorted rows `x` of the variables on their own scales.
new_process <- function(x, levels, family) {
  has_classes <- !is.null(family$classes)
  mean_square <- function(v) if (levels[v] > 0) 1 - sum(proportions(table(x[, v]))^2) else 2 * stats::var(x[, v])
  # Modes that are centred on the training rows vary more there than elsewhere. They could then pose as
  # noise, and leave new rows too little of it. Classes have no such noise to learn.
  count <- term_defaults$process_centres
  centres <- if (has_classes) x[spaced_rows(list(inputs = x), count), , drop = FALSE] else crossed_rows(x, count)
  process <- new_part("lark_process", "process",
    size = if (has_classes) term_defaults$class_process_size else term_defaults$process_size,
    chance = 1 / (2 * ncol(x)), levels = levels,
    rates = 1 / (ncol(x) * vapply(seq_along(levels), mean_square, 1)), centres = c(t(centres))
  )
  process$modes <- unwrap(rust_modes(list(covariance = covariance_spec(process), rank = term_defaults$process_modes)))
  process
}

#' @export
term_spec.lark_process <- function(term) {
  gaussian_spec(term, choice("table", list(covariance = covariance_spec(term), modes = term$modes)))
}

covariance_spec <- function(process) {
  list(rates = process$rates, categorical = process$levels > 0, centres = process$centres)
}

# New rows, each of which takes its values from a few of the given ones.
crossed_rows <- function(x, count) {
  local_fixed_seed()
  parents <- matrix(sample.int(nrow(x), term_defaults$process_parents * count, TRUE), count)
  cross <- function(column) column[parents[cbind(seq_len(count), sample.int(ncol(parents), count, TRUE))]]
  apply(x, 2, cross)
}

# One row for each centre, one column for each mode.
process_modes <- function(process) matrix(process$modes, length(process$centres) / length(process$rates))

#' @export
part_atoms.lark_process <- function(part, fit, component, shapes) {
  part_rows(part, fit, component, part_sizes(part, fit), if (shapes) process_expressions)
}

# The process that can leave variables out. A factor of over two levels has no order, and so no smooth effect.
additive_process <- function(request, x, levels) {
  values <- apply(x, 2, function(column) length(unique(column)))
  frequencies <- ifelse(levels > 2, 0, pmin(values - 1, part_defaults$additive_frequencies))
  if (has_parts(request) && request$role == "mean" && sum(frequencies > 0) %in% seq_len(part_defaults$additive_modes)) {
    new_part("lark_additive", "additive", part_defaults$additive_size, part_defaults$additive_chance,
      frequencies = as.integer(frequencies), rank = part_defaults$additive_modes
    )
  }
}

#' @export
term_spec.lark_additive <- function(term) gaussian_spec(term, choice("additive", term[c("frequencies", "rank")]))
