# Each atom as an R expression of the model frame's columns, whose value is g(x). It is built from
# calls, so names and levels stay text.
atom_expressions <- function(fit, component) {
  atoms <- stored_atoms(fit, component)
  space <- component$space
  inputs <- fit$inputs[component$inputs]
  values <- lapply(inputs, input_expression)
  factors <- stored_factors(fit, component)
  rows <- split(seq_len(nrow(factors)), factor(factors$atom, seq_along(atoms$draw)))
  factors <- as.matrix(factors)
  scales <- radial_scales(fit, component)
  generators <- component$generators
  lapply(seq_along(rows), function(i) {
    atom <- atoms$atoms[i, ]
    own <- lapply(rows[[i]], function(row) as.list(factors[row, ]))
    switch(generators[[atom[["generator"]]]]$name,
      product = fold_calls("*", lapply(own, factor_expression, values = values, inputs = inputs)),
      ridge = ridge_expression(own, values, inputs, space),
      radial = radial_expression(atom, atoms$draw[i], scales, generators, values, space)
    )
  })
}

# What `encode()` does, as an expression.
input_expression <- function(input) {
  x <- as.name(input$name)
  if (!is.null(input$column)) x <- bquote(.(x)[, .(input$column)])
  x <- if (!is.null(input$levels)) bquote(match(.(x), .(input$levels))) else bquote(as.numeric(.(x)))
  if (column_kind(input$prototype) == "duration") x$units <- "secs"
  x <- bquote((.(x) - .(input$centre)) / .(input$scale))
  if (input$kind == "bounded") x <- bquote(pmin(1.5, pmax(-0.5, .(x))))
  toward_ranks_call(x, input)
}

curve_expression <- function(factor, x) {
  d <- bquote(.(1 - 2 * factor$flipped) * (.(x) - .(factor$location)))
  switch(1 + factor$shape,
    bquote(exp(-(.(d) / .(factor$width))^2 / 2)),
    bquote(stats::plogis(2 * .(d) / .(factor$width))),
    bquote(.(d) + sqrt((.(d))^2 + .(factor$width^2))),
    bquote(2 * .(d))
  )
}

factor_expression <- function(factor, values, inputs) {
  input <- inputs[[2 * factor$variable]]
  if (input$kind != "code") {
    return(curve_expression(factor, values[[2 * factor$variable - 1 + factor$ranked]]))
  }
  bits <- c(factor$levels1 %/% 2^(0:49), factor$levels2 %/% 2^(0:49)) %% 2
  bquote((.(as.name(input$name)) %in% .(input$levels[bits[seq_along(input$levels)] == 1])))
}

ridge_expression <- function(factors, values, inputs, space) {
  members <- factors[-1]
  norm <- 5 * sqrt(sum(vapply(members, `[[`, 1, "weight")^2))
  member <- function(factor) {
    v <- factor$variable
    if (space$levels[v] > 0) {
      bquote(.(factor$weight / norm) * (2 * .(factor_expression(factor, values, inputs)) - 1))
    } else {
      bquote(.(factor$weight / norm / space$sds[v]) * (.(values[[2 * v]]) - .(space$means[v])))
    }
  }
  curve_expression(factors[[1]], fold_calls("+", c(0.5, lapply(members, member))))
}

radial_expression <- function(atom, draw, scales, generators, values, space) {
  g <- atom[["generator"]]
  lambda <- Find(function(scale) scale$generator == g, scales)$lambda[draw, ] / atom[["width"]]^2
  centre <- generators[[g]]$centres[atom[["location"]] * length(lambda) + seq_along(lambda)]
  distance <- function(v) {
    if (space$levels[v] > 0) {
      bquote(.(2 * lambda[[v]]) * (.(values[[2 * v]]) != .(centre[v])))
    } else {
      bquote(.(lambda[[v]] / space$sds[v]^2) * (.(values[[2 * v]]) - .(centre[v]))^2)
    }
  }
  bquote(exp(-.(fold_calls("+", c(0, lapply(unname(which(lambda > 0)), distance))))))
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
  weights <- lapply(paste0("weight", seq_len(ncol(modes))), term_stored, fit = fit, term = process)
  weights <- tcrossprod(do.call(cbind, weights)[draws, , drop = FALSE], modes) / part_sizes(process, fit)[draws]
  lapply(asplit(weights, 1), function(weights) bquote(drop((1 / .(total)) %*% .(c(weights)))))
}
