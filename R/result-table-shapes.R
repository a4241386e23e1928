# Each atom as an R expression of the model frame's columns, whose value is g(x). The core writes it over placeholders,
# which are then replaced by calls, so names and levels are never parsed.
atom_expressions <- function(fit, component) {
  inputs <- fit$inputs[component$inputs]
  values <- numbered_calls(lapply(inputs, input_expression), "x")
  indicator <- function(set) {
    input <- inputs[[set$input]]
    if (input$kind == "hole") {
      return(bquote((.(input_expression(input)) %in% .(set$levels - 1))))
    }
    bquote((.(as.name(input$name)) %in% .(input$levels[set$levels])))
  }
  formulas <- unwrap(rust_formulas(list(model = model_spec(fit), draws = all_draws(fit), term = component$name)))
  lapply(formulas, function(formula) {
    sets <- numbered_calls(lapply(formula$sets, indicator), "set")
    do.call(substitute, list(str2lang(formula$text), c(values, sets)))
  })
}

# What `encode()` does, as an expression.
input_expression <- function(input) {
  x <- as.name(input$name)
  if (!is.null(input$column)) x <- bquote(.(x)[, .(input$column)])
  if (input$kind == "hole") {
    return(bquote(.(if (input$name == "(holes)") x else call("is.na", x)) / .(input$scale)))
  }
  x <- if (!is.null(input$levels)) bquote(match(.(x), .(input$levels))) else bquote(as.numeric(.(x)))
  if (column_kind(input$prototype) == "duration") x$units <- "secs"
  if (!is.null(input$fill)) x <- bquote(ifelse(is.na(.(x)), .(as.name("(fills)"))[, .(input$fill)], .(x)))
  x <- bquote((.(x) - .(input$centre)) / .(input$scale))
  if (input$kind == "bounded") x <- bquote(pmin(1.5, pmax(-0.5, .(x))))
  toward_ranks_call(x, input)
}

# The process over its size, in some draws that have it: the covariances with the centres, times a weight for each.
process_expressions <- function(process, fit, component, draws) {
  centres <- matrix(process$centres, length(process$rates))
  square <- function(input, v) {
    gaps <- bquote(outer(.(input_expression(input)), .(centres[v, ]), "-"))
    bquote(.(process$rates[v]) * .(if (process$levels[v] > 0) bquote((.(gaps) != 0)) else bquote(.(gaps)^2)))
  }
  total <- fold_calls("+", c(1, Map(square, table_variables(fit, component), seq_along(process$rates))))
  modes <- process_modes(process)
  weights <- tcrossprod(part_weights(process, fit)[draws, , drop = FALSE], modes) / part_sizes(process, fit)[draws]
  lapply(asplit(weights, 1), function(weights) bquote(drop((1 / .(total)) %*% .(c(weights)))))
}

# The drift over its coefficient: a weighted sum of the standardised numbers and the centred indicators of levels.
drift_expressions <- function(drift, fit, component, draws) {
  columns <- function(input, levels) {
    x <- input_expression(input)
    if (levels == 0) {
      return(x)
    }
    height <- if (levels > 2) sqrt(2) else 2
    bquote(.(height) * (outer(.(x), .(if (levels > 2) seq_len(levels) - 1 else 0), "==") - .(1 / levels)))
  }
  weighted_modes(Map(columns, fit$inputs[drift$inputs], drift$levels), drift, fit, draws)
}

additive_expressions <- function(part, fit, component, draws) {
  values <- numbered_calls(lapply(fit$inputs[part$inputs], input_expression), "x")
  formulas <- unwrap(rust_mode_formulas(list(basis = term_spec(part)$gaussian$basis)))
  modes <- lapply(formulas, function(text) do.call(substitute, list(str2lang(text), values)))
  weighted_modes(modes, part, fit, draws)
}

# For each draw, the sum of a part's `modes` with weights of unit length.
weighted_modes <- function(modes, part, fit, draws) {
  modes <- as.call(c(quote(cbind), modes))
  weights <- unname(part_weights(part, fit) / weight_lengths(part, fit))[draws, , drop = FALSE]
  lapply(asplit(weights, 1), function(weights) call("drop", call("%*%", modes, c(weights))))
}

numbered_calls <- function(calls, prefix) stats::setNames(calls, paste0(prefix, seq_along(calls), recycle0 = TRUE))
