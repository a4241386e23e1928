#' @rdname summary.lark
#' @export
print.lark <- function(x, digits = 3, ...) {
  check_other_dots(names(formals(print.default)), ...)
  x <- open_fit(x)
  fit <- with_spread_draws(x)
  # Serial noise is told in words, and only if it was found.
  family <- family_draws(fit)
  family <- family[, setdiff(colnames(family), c("serial", "serial range")), drop = FALSE]
  draws <- cbind(family, slope_draws(x), group_draws(x), atom_counts(x))
  estimate <- function(values) {
    values <- vapply(c(mean(values), stats::quantile(values, result_defaults$interval)), format, "", digits = digits)
    paste0(values[1], " (95% interval ", values[2], " to ", values[3], ")")
  }
  writeLines(c(describe(fit), "", labelled(apply(draws, 2, estimate))))
  invisible(x)
}

labelled <- function(values) paste(format(paste0(names(values), ":")), values)

describe <- function(fit) {
  findings <- describe_findings(fit)
  fields <- vapply(fields_of(fit), function(component) {
    kernels <- labels_of(c(component$generators, component$parts))
    paste0(component$label, ", ", describe_shape(component), component$prior$label, " prior over ", toString(kernels))
  }, "")
  c("L\u00e9vy adaptive regression kernels", labelled(c(
    Formula = fit$blueprint$label,
    Family = paste0(fit$family$name, ", ", fit$family$link, " link", if (has_zeros(fit$family)) ", excess zeros"),
    Response = describe_mean(fit$family, fit$frame)$line,
    stats::setNames(fields, rep("Field", length(fields))),
    Ordered = describe_ordered(fit),
    Data = describe_rows(fit),
    Groups = describe_groups(fit),
    Censored = describe_censoring(fit),
    Noise = if (!is.null(fit$noise)) describe_noise(fit$noise),
    Draws = paste0(
      counted(length(fit$chains), "chain"), " of ", with_commas(draws_per_chain(fit)),
      if (fit$run$prior_only) ", from the prior"
    ),
    Warning = fit$run$disagreement
  )), if (length(findings) > 0) c("", labelled(findings)))
}

# The ordered factors that a table takes as numbers.
describe_ordered <- function(fit) {
  inputs <- Filter(function(input) input$kind == "bounded" && is.ordered(fit$frame[[input$name]]), fit$inputs)
  describe <- function(input) paste0(ticked(input$name), " is taken in the order ", in_order(input$levels))
  if (length(inputs) > 0) paste(unique(vapply(inputs, describe, "")), collapse = "; ")
}

in_order <- function(levels) {
  paste(if (length(levels) > 6) c(levels[1:3], "...", levels[length(levels)]) else levels, collapse = " < ")
}
