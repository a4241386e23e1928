# Each component's share of a linear predictor. A field's level is not identified apart from the
# intercept, so every draw of a component is centred on the training rows.

# For each draw, the component's mean over the training rows, or over an even sample of many.
term_centres <- function(component, fit, rows) UseMethod("term_centres")

# Its inputs are centred already.
#' @export
term_centres.lark_linear <- function(component, fit, rows) 0

#' @export
term_centres.lark_field <- function(component, fit, rows) {
  design <- design_rows(rows, even_rows(length(rows$y), result_defaults$centring_rows))
  colMeans(evaluate(fit, design, "terms", "draws", which = component) / design_units(fit, design))
}

# The components of a spectrum or a series are amounts, so they stay whole, and the background has the intercept.
component_centres <- function(fit, component, rows = training_rows(fit)) {
  if (is_application(fit)) {
    return(-stored(fit, "intercept1") * (component$label == "background"))
  }
  term_centres(component, fit, rows)
}

is_application <- function(fit) inherits(fit, c("lark_spectrum", "lark_series"))

predict_component <- function(fit, component, design, options, centres = component_centres(fit, component)) {
  options <- c(options, list(which = component, centres = centres))
  unit_of(fit, component) * predict_design(fit, design, "terms", options)
}

# `present()` shapes one component's result as `predict()` would.
predict_terms <- function(fit, design, options, present) {
  components <- components_with(fit, role = "mean")
  centres <- lapply(components, component_centres, fit = fit, rows = training_rows(fit))
  term <- function(component, centres) present(predict_component(fit, component, design, options, centres))
  terms <- Map(term, components, centres)
  names(terms) <- labels_of(components)
  predictors <- vapply(components, `[[`, 1, "predictor")
  level <- function(p) Reduce(`+`, centres[predictors == p], stored(fit, paste0("intercept", p)) + fit$response$shift)
  constant <- restore(bind_columns(fit, lapply(mean_predictors(fit), level)), fit$response)
  gather <- function(take) structure(do.call(cbind, lapply(terms, take)), constant = colMeans(constant))
  switch(options$summary,
    draws = structure(terms, constant = drop(constant)),
    mean = gather(identity),
    lapply(c(fit = "fit", lwr = "lwr", upr = "upr"), function(end) gather(function(band) band[, end]))
  )
}
