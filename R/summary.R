#' Summarise a fit
#'
#' @param object,x A fit from [lark()], or its summary.
#' @param digits The significant digits to print.
#' @param ... Not used.
#' @return `summary()` gives a list of class `summary.lark`:
#'   * `parameters` and `curve`: the posterior mean, standard deviation and central 95% interval of
#'     the scalar unknowns, and of the function at a spread of training rows, with R-hat and the
#'     effective sample sizes of the posterior package;
#'   * `kernels`: each generator's mean number of atoms, and the share of draws that use it;
#'   * `moves`: the sampler's proposals after warm-up. `unsound` ones were rejected for rounding error.
#' @examples
#' summary(lark(dist ~ speed, cars, seed = 1))
#' @export
summary.lark <- function(object, ...) {
  data <- training_data(check_fit(object))
  design <- design_rows(data, spread_rows(data, 10))
  input <- object$scales$inputs[[1]]
  curve <- cbind(
    stats::setNames(data.frame(as_class_of(restore(design$inputs[, 1], input), input$prototype)), input$name),
    summarise_columns(t(predict_design(object, design, "mean", "draws")), object)
  )
  parameters <- parameter_draws(object)[, c("sigma", "atoms", "epsilon"), drop = FALSE]
  structure(
    list(
      description = describe(object), parameters = summarise_columns(parameters, object), curve = curve,
      kernels = kernel_use(object), moves = Reduce(`+`, lapply(object$chains, `[[`, "moves"))
    ),
    class = "summary.lark"
  )
}

kernel_use <- function(fit) {
  counts <- stored(fit, "field1.atoms")
  generator <- all_draws(fit)$atoms[, "generator"]
  draw <- rep(seq_along(counts), counts)
  names <- vapply(fit$model$fields[[1]]$generators, `[[`, "", "name")
  use <- data.frame(
    kernel = names,
    atoms = tabulate(generator, length(names)) / length(counts),
    used = vapply(seq_along(names), function(g) length(unique(draw[generator == g])), 1) / length(counts)
  )
  use[order(-use$atoms), ]
}

#' @rdname summary.lark
#' @export
print.summary.lark <- function(x, digits = 3, ...) {
  show <- function(title, table, ...) {
    cat("\n", title, ":\n", sep = "")
    print(table, digits = digits, ...)
  }
  diagnosed <- function(table) {
    last <- ncol(table) - 2:0
    table[last] <- Map(formatC, table[last], digits = c(2, 0, 0), format = "f")
    table
  }
  writeLines(x$description)
  show("Parameters, with 95% intervals", diagnosed(x$parameters))
  show("The function at a spread of points", diagnosed(x$curve), row.names = FALSE)
  show("Kernels that the data chose", cbind(x$kernels[1], round(x$kernels[-1], 2)), row.names = FALSE)
  if (sum(x$moves) > 0) {
    accepted <- round(100 * x$moves[, "accepted"] / rowSums(x$moves))
    cat("\nAccepted moves: ", paste0(names(accepted), " ", accepted, "%", collapse = ", "), "\n", sep = "")
    cat("Rejected for rounding error: ", with_commas(sum(x$moves[, "unsound"])), "\n", sep = "")
  }
  invisible(x)
}
