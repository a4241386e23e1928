# Ordinary coefficients: one for each input, with independent normal priors.

new_linear <- function(inputs) {
  structure(list(inputs = inputs, parts = list()), class = c("lark_linear", "lark_component"))
}

#' @export
with_priors.lark_linear <- function(component, request, scale) {
  `[[<-`(component, "sd", term_defaults$slope_sd * min(1, scale$unit_log))
}

#' @export
term_spec.lark_linear <- function(term) choice("linear", list(sd = term$sd))
