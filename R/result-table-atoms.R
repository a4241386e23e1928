# The stored atoms of a field over several predictors.

# The factors of a field's atoms, with each one's `atom` and `draw`. A ridge's first factor is its
# curve, which has no variable.
stored_factors <- function(fit, component) {
  stored <- stored_atoms(fit, component)
  counts <- stored$atoms[, "factors"]
  factors <- as.data.frame(stored$factors)
  factors$atom <- rep(seq_along(counts), counts)
  factors$draw <- stored$draw[factors$atom]
  factors$in_ridge <- generator_names(fit, component)[stored$atoms[factors$atom, "generator"]] == "ridge"
  factors$variable[factors$in_ridge & sequence(counts) == 1] <- NA
  factors
}

generator_names <- function(fit, component) vapply(component$generators, `[[`, "", "name")

# For each radial generator: its number, and the draws of lambda per squared standard deviation.
radial_scales <- function(fit, component) {
  labels <- labels_of(table_variables(fit, component))
  lapply(which(generator_names(fit, component) == "radial"), function(g) {
    columns <- paste0(component$name, ".kernel", g, ".shared", seq_len(1 + length(labels)))
    shared <- do.call(rbind, lapply(fit$chains, function(chain) chain$draws$parameters[, columns, drop = FALSE]))
    relevance <- shared[, -1, drop = FALSE]
    list(generator = g, lambda = `colnames<-`(shared[, 1] * relevance / pmax(rowSums(relevance), 1e-300), labels))
  })
}

describe_table_atoms <- function(table, fit, component, shapes) {
  labels <- labels_of(table_variables(fit, component))
  factors <- stored_factors(fit, component)
  factors <- factors[!is.na(factors$variable), ]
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
