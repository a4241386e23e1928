#' Which predictors matter
#'
#' @param fit A fit from [lark()].
#' @param pairs Whether to report pairs of predictors that interact, and not single ones.
#' @return A data frame with one row for each predictor, in the order of the formula:
#'   * `term`: its name;
#'   * `probability`: the share of draws in which the function depends on it;
#'   * `importance`: the share of the function's variance, on the link scale, that changes when the
#'     predictor is shuffled (Sobol's total index), from up to 300 rows and 100 draws. Interactions
#'     count for each of their predictors, so the shares can sum to more than one;
#'   * `in_atoms`: the `probability` without a table's [Gaussian process][table_kernels]. That process depends
#'     on all predictors, so where the data want it, this column shows which have an effect beyond it.
#'
#'   With `pairs = TRUE`, one row for each pair that ever shares an atom, likeliest first: `term1`,
#'   `term2`, and the `probability` that some atom depends on both.
#' @examples
#' fit <- lark(Ozone ~ ., airquality, seed = 1)
#' lark_inclusion(fit)
#' head(lark_inclusion(fit, pairs = TRUE))
#' @export
lark_inclusion <- function(fit, pairs = FALSE) {
  fit <- open_fit(fit)
  terms <- mean_columns(fit)
  uses <- do.call(rbind, lapply(components_with(fit, role = "mean"), variable_uses, fit = fit))
  uses$term <- match(uses$name, terms)
  draws <- nrow(draw_index(fit))
  if (check_flag(pairs)) {
    return(interacting_pairs(uses, terms, draws))
  }
  in_atoms <- matrix(FALSE, draws, length(terms))
  in_atoms[cbind(uses$draw, uses$term)] <- TRUE
  in_any <- in_atoms
  for (part in do.call(c, lapply(components_with(fit, role = "mean"), `[[`, "parts"))) {
    in_any[part_sizes(part, fit) > 0, terms %in% names_of(fit$inputs[part$inputs])] <- TRUE
  }
  probability <- colMeans(in_any)
  data.frame(
    term = terms, probability, importance = importance(fit, terms, probability > 0), in_atoms = colMeans(in_atoms)
  )
}

# The frame's columns on which the mean depends.
mean_columns <- function(fit) {
  inputs <- fit$inputs[unlist(lapply(components_with(fit, role = "mean"), `[[`, "inputs"))]
  intersect(names(fit$frame), vapply(inputs, `[[`, "", "name"))
}

# One row for each use of a column in a draw. Rows of the same `draw` and `atom` interact.
variable_uses <- function(component, fit) UseMethod("variable_uses")

new_uses <- function(draw, atom, name) {
  data.frame(draw, atom = rep_len(atom, length(draw)), name = rep_len(name, length(draw)))
}

#' @export
variable_uses.lark_linear <- function(component, fit) {
  names <- names_of(fit$inputs[component$inputs])
  new_uses(rep(seq_len(nrow(draw_index(fit))), each = length(names)), NA, names)
}

#' @export
variable_uses.lark_field <- function(component, fit) {
  draws <- which(term_stored(fit, component, "atoms") > 0)
  do.call(rbind, lapply(unique(names_of(fit$inputs[component$inputs])), new_uses, draw = draws, atom = NA))
}

#' @export
variable_uses.lark_table <- function(component, fit) {
  stored <- stored_atoms(fit, component)
  names <- names_of(table_variables(fit, component))
  factors <- stored_factors(fit, component)
  # A draw's radial atoms all use the same variables, so they count as one.
  radial <- lapply(radial_scales(fit, component), function(scale) {
    is_present <- seq_len(nrow(scale$lambda)) %in% stored$draw[stored$atoms[, "generator"] == scale$generator]
    used <- unname(which(scale$lambda > 0 & is_present, arr.ind = TRUE))
    new_uses(used[, 1], paste(component$name, "radial", scale$generator), names[used[, 2]])
  })
  products <- new_uses(factors$draw, paste(component$name, factors$atom), names[factors$variable])
  do.call(rbind, c(list(products), radial))
}

interacting_pairs <- function(uses, terms, draws) {
  counts <- matrix(0, length(terms), length(terms))
  uses <- uses[!is.na(uses$atom), ]
  for (rows in split(seq_len(nrow(uses)), uses$draw)) {
    present <- sort(unique(uses$term[rows]))
    counts[present, present] <- counts[present, present] + (crossprod(table(uses$atom[rows], uses$term[rows])) > 0)
  }
  pairs <- which(counts > 0 & upper.tri(counts), arr.ind = TRUE)
  pairs <- pairs[order(-counts[pairs]), , drop = FALSE]
  data.frame(term1 = terms[pairs[, 1]], term2 = terms[pairs[, 2]], probability = counts[pairs] / draws)
}

importance <- function(fit, terms, is_used) {
  data <- training_rows(fit)
  design <- design_rows(data, even_rows(length(data$y), result_defaults$importance_rows))
  design$offset[] <- 0
  draws <- some_draws(fit, result_defaults$importance_draws)
  names <- vapply(fit$inputs, `[[`, "", "name")
  link <- function(design) {
    one <- function(predictor) evaluate(fit, design, "link", "draws", which = predictor, draws = draws)
    do.call(cbind, lapply(mean_predictors(fit), one))
  }
  whole <- link(design)
  local_fixed_seed()
  shuffled <- sample.int(nrow(whole))
  change <- function(term) {
    design$inputs[, names == term] <- design$inputs[shuffled, names == term]
    mean((link(design) - whole)^2) / 2
  }
  changes <- replace(numeric(length(terms)), is_used, vapply(terms[is_used], change, 1))
  shares_of(changes, mean(apply(whole, 2, stats::var)))
}

# A function that is flat on the training rows has no variance to share, whatever shuffling does to it.
shares_of <- function(changes, total) if (total > result_defaults$least_variance) changes / total else 0 * changes
