#' The atoms and the parameters of every draw
#'
#' A draw's fitted value is its intercept, plus any offset, plus the sum over its atoms of
#' `coefficient` times the shape that [kernels] gives.
#'
#' @param fit,x A fit from [lark()].
#' @param ... Not used.
#' @return `lark_atoms()` gives a data frame with one row for each atom of each draw, in the units
#'   of the data: `chain`, `draw` (counted within the chain), `kernel`, `coefficient`, `location`,
#'   `width`, `direction`, and the shape parameters of the kernels in use. A column is NA for a
#'   kernel that has no such parameter.
#'
#'   `as.data.frame()` gives one row for each draw: `chain`, `draw`, `intercept`, `sigma`, the number
#'   of `atoms`, their expected number `mass`, and the prior's scale `epsilon`.
#' @examples
#' fit <- lark(dist ~ speed, cars, seed = 1)
#' head(lark_atoms(fit))
#' head(as.data.frame(fit))
#' @export
lark_atoms <- function(fit) {
  atoms <- all_draws(check_fit(fit))$atoms
  generators <- fit$model$fields[[1]]$generators
  input <- fit$scales$inputs[[1]]
  of_generator <- function(value) unlist(lapply(generators, value))[atoms[, "generator"]]
  table <- draw_index(fit)[rep(seq_along(stored(fit, "intercept")), stored(fit, "field1.atoms")), ]
  table$kernel <- of_generator(function(generator) generator$name)
  table$coefficient <- atoms[, "coefficient"] * fit$scales$response$scale
  table$location <- as_class_of(restore(atoms[, "location"], input), input$prototype)
  table$width <- replace(atoms[, "width"] * input$scale, table$kernel == "step", NA)
  outward <- of_generator(function(generator) generator$outward)
  table$direction <- replace(2 * (atoms[, "location"] >= 0.5) - 1, !outward, NA)
  for (shape in unique(unlist(lapply(generators, function(generator) names(generator$shapes))))) {
    place <- of_generator(function(generator) match(shape, names(generator$shapes)))
    unit <- of_generator(function(generator) input$scale^c(generator$shapes[[shape]], NA)[1])
    table[[shape]] <- unit * atoms[cbind(seq_along(place), match("shape1", colnames(atoms)) + place - 1)]
  }
  rownames(table) <- NULL
  table
}

draw_index <- function(fit) {
  expand.grid(draw = seq_len(draws_per_chain(fit)), chain = seq_along(fit$chains), KEEP.OUT.ATTRS = FALSE)[2:1]
}

# The scalar unknowns in the data's units, one row for each draw.
parameter_draws <- function(fit) {
  response <- fit$scales$response
  cbind(
    intercept = restore(stored(fit, "intercept"), response),
    sigma = stored(fit, "sigma") * response$scale * sqrt(fit$scales$weight),
    atoms = stored(fit, "field1.atoms"),
    mass = stored(fit, "field1.mass"),
    epsilon = stored(fit, "field1.epsilon") * response$scale
  )
}

#' @rdname lark_atoms
#' @export
as.data.frame.lark <- function(x, ...) cbind(draw_index(check_fit(x)), parameter_draws(x))
