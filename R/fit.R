# The fit: a plain list, described in docs/format.md.

format_version <- 4L

fit_entries <- c(
  "format", "call", "blueprint", "frame", "family", "response", "inputs", "components", "intercept_sd", "control",
  "run", "chains"
)

# Every function that takes a fit from a user begins with this. It gives the fit in the current format.
open_fit <- function(fit) {
  if (!inherits(fit, "lark") || !is.list(fit)) {
    abort("argument", "`fit` must come from `lark()`.")
  }
  if (is_number(fit$format) && fit$format > format_version) {
    abort("fit", "This fit was saved by a newer lark. Update the package to open it.")
  }
  fit <- migrate(fit)
  lost <- setdiff(fit_entries, names(fit))
  if (length(lost) > 0) {
    abort("fit", "This fit is damaged: it has lost ", ticked(lost), ".")
  }
  fit
}

# Columns are matched by name, since their order is not part of the format.
bind_draws <- function(tables) {
  stack <- function(name) {
    matrices <- Filter(Negate(is.null), lapply(tables, `[[`, name))
    do.call(rbind, lapply(matrices, function(matrix) matrix[, colnames(matrices[[1]]), drop = FALSE]))
  }
  table <- list(parameters = stack("parameters"), atoms = stack("atoms"), factors = stack("factors"))
  `[[<-`(table, "effects", do.call(rbind, lapply(tables, `[[`, "effects")))
}

# The sum of some tallies of moves, each of which has a row for each kind of move.
add_tallies <- function(tallies) {
  tallies <- do.call(rbind, tallies)
  rowsum(tallies, rownames(tallies), reorder = FALSE)
}

# The draws of all chains, one chain after another. Their `numbers` go with them into any selection.
all_draws <- function(fit) {
  table <- bind_draws(lapply(fit$chains, `[[`, "draws"))
  c(table, list(numbers = seq_len(nrow(table$parameters))))
}

# Some draws of a table, in the order given.
select_draws <- function(table, draws) {
  counts <- rowSums(table$parameters[, endsWith(colnames(table$parameters), ".atoms"), drop = FALSE])
  atoms <- owned_rows(counts, draws)
  rows <- list(parameters = draws, atoms = atoms, factors = owned_rows(table$atoms[, "factors"], atoms))
  if (!is.null(table$effects)) rows$effects <- draws
  chosen <- Map(function(matrix, rows) matrix[rows, , drop = FALSE], table[names(rows)], rows)
  c(chosen, list(numbers = table$numbers[draws]))
}

# The rows of some owners, when each owner has `counts` rows in turn.
owned_rows <- function(counts, owners) {
  sequence(counts[owners], from = (cumsum(counts) - counts + 1)[owners])
}

draws_per_chain <- function(fit) nrow(fit$chains[[1]]$draws$parameters)

# One stored parameter over all draws, on the standard scale.
stored <- function(fit, name) {
  unlist(lapply(fit$chains, function(chain) unname(chain$draws$parameters[, name])))
}

# The same for a parameter of a component or of a Gaussian part.
term_stored <- function(fit, term, name) stored(fit, paste0(term$name, ".", name))

# The components of one role, predictor or label.
components_with <- function(fit, ...) {
  wanted <- list(...)
  Filter(function(component) identical(component[names(wanted)], wanted), fit$components)
}

fields_of <- function(fit) Filter(function(component) inherits(component, "lark_field"), fit$components)

names_of <- function(terms) vapply(terms, `[[`, "", "name")

labels_of <- function(components) vapply(components, `[[`, "", "label")

# The unit of a component's values: the link's, or one for the log variance and for excess zeros.
unit_of <- function(fit, component) if (component$role == "mean") fit$response$scale else 1

# An even sample of the draws.
some_draws <- function(fit, count) select_draws(all_draws(fit), even_rows(nrow(draw_index(fit)), count))

input_columns <- function(fit) setdiff(unlist(lapply(fit$inputs, `[`, c("name", "partner"))), "(holes)")
