# A Gaussian part of a component: fixed modes with normal weights, whose size is learned and may be zero.
#
# A kind of part has a constructor that calls `new_part()`, and a method of `term_spec()`. The generics below have
# defaults. A component's constructor lists its parts.

# `label` is what users see; no two parts of a component have the same. `size` is the range of the size's log-uniform
# prior, in units of the response's size, and `chance` is the prior probability that the part is present. `inputs` are
# inputs of its own, and NULL means its component's. In a fit, a part has a `name` and `inputs` as a component has.
new_part <- function(kind, label, size, chance, ..., inputs = NULL) {
  part <- list(label = label, size = size, chance = chance, ..., inputs = inputs)
  structure(part, class = c(kind, "lark_part"))
}

gaussian_spec <- function(part, basis) choice("gaussian", list(basis = basis, size = part$size, chance = part$chance))

# Takes a new part's prior to the `scale` of its linear predictor.
scale_part <- function(part, scale) UseMethod("scale_part")

#' @export
scale_part.lark_part <- function(part, scale) {
  `[[<-`(part, "size", part$size * scale$size * c(min(1, scale$fineness), 1))
}

# Its size in each draw, which is zero where it is absent.
part_sizes <- function(part, fit) term_stored(fit, part, "size")

# Whether each draw has it. A floor keeps it there whatever its size.
is_present <- function(part, fit) part_sizes(part, fit) > 0 | isTRUE(part$floor > 0)

# Its weights on the standard scale, with a row for each draw and a column for each mode.
part_weights <- function(part, fit) {
  parameters <- all_draws(fit)$parameters
  stem <- paste0(part$name, ".weight")
  parameters[, paste0(stem, seq_len(sum(startsWith(colnames(parameters), stem)))), drop = FALSE]
}

# Its rows of `lark_atoms()`, if it has any.
part_atoms <- function(part, fit, component, shapes) UseMethod("part_atoms")

#' @export
part_atoms.lark_part <- function(part, fit, component, shapes) NULL
