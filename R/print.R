#' @rdname summary.lark
#' @export
print.lark <- function(x, digits = 3, ...) {
  check_other_dots(names(formals(print.default)), ...)
  draws <- cbind(family_draws(check_fit(x)), slope_draws(x), field_draws(x, "atoms"))
  estimate <- function(values) {
    values <- vapply(c(mean(values), stats::quantile(values, c(0.025, 0.975))), format, "", digits = digits)
    paste0(values[1], " (95% interval ", values[2], " to ", values[3], ")")
  }
  writeLines(c(describe(x), "", labelled(apply(draws, 2, estimate))))
  invisible(x)
}

labelled <- function(values) paste(format(paste0(names(values), ":")), values)

describe <- function(fit) {
  missing <- length(attr(fit$frame, "na.action"))
  fields <- vapply(fields_of(fit), function(component) {
    field <- fit$model$fields[[component$index]]
    kernels <- c(labels_of(field$generators), field$process$name)
    paste0(component$label, ", ", field$prior$label, " prior over ", toString(kernels))
  }, "")
  c("L\u00e9vy adaptive regression kernels", labelled(c(
    Formula = fit$blueprint$label,
    Family = paste0(fit$family$name, ", ", fit$family$link, " link"),
    stats::setNames(fields, rep("Field", length(fields))),
    Data = paste0(counted(nrow(fit$frame), "row"), if (missing > 0) paste0(" (", missing, " more left out for NA)")),
    Censored = describe_censoring(fit),
    Noise = if (!is.null(fit$noise)) describe_noise(fit$noise),
    Draws = paste0(
      counted(length(fit$chains), "chain"), " of ", with_commas(draws_per_chain(fit)),
      if (fit$run$prior_only) ", from the prior"
    )
  )))
}
