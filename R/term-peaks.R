# The peaks of a spectrum: a field along an axis, whose atoms' widths follow a learned trend and whose
# coefficients are areas.

as_peak_field <- function(field, survey) {
  field$space <- c(field$space, peak_space(survey))
  structure(field, class = c("lark_peak_field", class(field)))
}

peak_space <- function(survey) {
  span <- diff(survey$range)
  list(
    trend_knots = (survey$knots - survey$range[1]) / span, means = log(survey$widths / span),
    floors = log(survey$spacings / span), sd = survey$sd, spread = c(0.05, 0.4), reference = survey$reference / span,
    ceiling = log(max(survey$smooth / 3, 2 * survey$spacings) / span),
    window = max(400, 100 * stats::median(survey$widths / survey$spacings)) / survey$points
  )
}

#' @export
dictionary_spec.lark_peak_field <- function(field) {
  space <- field$space
  choice("spectrum", list(
    axis = axis_spec(field), reference = space$reference, window = space$window,
    trend = c(list(knots = space$trend_knots), space[c("means", "floors", "sd", "ceiling", "spread")])
  ))
}
