# The stored atoms of a field over several predictors.

# The factors of a field's atoms that have a `variable`, with each one's `atom` and `draw`. A ridge's curve has none.
stored_factors <- function(fit, component) {
  stored <- stored_atoms(fit, component)
  atom <- rep(seq_along(stored$draw), stored$atoms[, "factors"])
  factors <- data.frame(variable = unname(stored$factors[, "variable"]), atom = atom, draw = stored$draw[atom])
  factors[factors$variable > 0, ]
}

# For each radial generator: its number, and the draws of lambda per squared standard deviation.
radial_scales <- function(fit, component) {
  labels <- labels_of(table_variables(fit, component))
  lapply(which(names_of(component$generators) == "radial"), function(g) {
    shared <- term_draws(fit, component, owner = paste0("kernel", g), name = c("sharpness", "relevance"))
    relevance <- bind_columns(fit, shared[names(shared) == "relevance"])
    lambda <- shared$sharpness * relevance / pmax(rowSums(relevance), .Machine$double.xmin)
    list(generator = g, lambda = `colnames<-`(lambda, labels))
  })
}

describe_table_atoms <- function(table, fit, component, shapes) {
  labels <- labels_of(table_variables(fit, component))
  factors <- stored_factors(fit, component)
  used <- split(factors$variable, factor(factors$atom, seq_len(nrow(table))))
  table$variables <- vapply(used, function(variables) toString(labels[sort.int(unique(variables))]), "")
  stored <- stored_atoms(fit, component)
  for (scale in radial_scales(fit, component)) {
    is_radial <- stored$atoms[, "generator"] == scale$generator
    by_draw <- apply(scale$lambda > 0, 1, function(kept) toString(labels[kept]))
    table$variables[is_radial] <- by_draw[stored$draw[is_radial]]
  }
  if (shapes) table$shape <- I(atom_expressions(fit, component))
  table
}

# A Gaussian part's rows of `lark_atoms()`, one for each draw in which its `sizes` are not zero. `expressions()`, if
# there is one, gives the shapes.
part_rows <- function(part, fit, component, sizes, expressions) {
  draws <- which(sizes > 0)
  if (length(draws) == 0) {
    return(NULL)
  }
  table <- data.frame(
    draw_index(fit)[draws, ],
    term = component$label, kernel = part$label, coefficient = sizes[draws] * unit_of(fit, component),
    variables = toString(unique(labels_of(fit$inputs[part$inputs])))
  )
  if (!is.null(expressions)) table$shape <- I(expressions(part, fit, component, draws))
  table
}

# The coefficient of a drift or of an additive process is the length of its vector of weights.
weight_lengths <- function(part, fit) sqrt(rowSums(part_weights(part, fit)^2))

#' @export
part_atoms.lark_drift <- function(part, fit, component, shapes) {
  part_rows(part, fit, component, weight_lengths(part, fit), if (shapes) drift_expressions)
}

#' @export
part_atoms.lark_additive <- function(part, fit, component, shapes) {
  part_rows(part, fit, component, weight_lengths(part, fit), if (shapes) additive_expressions)
}
