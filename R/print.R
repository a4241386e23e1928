#' @rdname summary.lark
#' @export
print.lark <- function(x, digits = 3, ...) {
  draws <- parameter_draws(check_fit(x))
  estimate <- function(name) {
    values <- c(mean(draws[, name]), stats::quantile(draws[, name], c(0.025, 0.975)))
    values <- vapply(values, format, "", digits = digits)
    paste0(values[1], " (95% interval ", values[2], " to ", values[3], ")")
  }
  writeLines(c(describe(x), labelled(c(Sigma = estimate("sigma"), Atoms = estimate("atoms")))))
  invisible(x)
}

labelled <- function(values) paste0(formatC(paste0(names(values), ":"), width = -9), values)

describe <- function(fit) {
  field <- fit$model$fields[[1]]
  missing <- length(attr(fit$frame, "na.action"))
  c("L\u00e9vy adaptive regression kernels", labelled(c(
    Formula = deparse1(stats::formula(fit$blueprint$terms)),
    Family = fit$model$family$name,
    Prior = field$prior$label,
    Kernels = paste(vapply(field$generators, `[[`, "", "name"), collapse = ", "),
    Data = paste0(counted(nrow(fit$frame), "row"), if (missing > 0) paste0(" (", missing, " more left out for NA)")),
    Draws = paste0(
      counted(length(fit$chains), "chain"), " of ", with_commas(draws_per_chain(fit)),
      if (fit$run$prior_only) ", from the prior"
    )
  )))
}
