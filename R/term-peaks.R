# The peaks of a spectrum: a field along an axis, whose atoms' widths follow a learned trend and whose
# coefficients are areas.

as_peak_field <- function(field, pilot) {
  field$space <- c(field$space, peak_space(pilot))
  structure(field, class = c("lark_peak_field", class(field)))
}

peak_space <- function(pilot) {
  defaults <- spectrum_defaults
  span <- diff(pilot$range)
  window <- max(defaults$window_points, defaults$window_widths * stats::median(pilot$widths / pilot$spacings))
  list(
    trend_knots = (pilot$knots - pilot$range[1]) / span, means = log(pilot$widths / span),
    floors = log(pilot$spacings / span), sd = pilot$sd, spread = defaults$width_spread,
    reference = pilot$reference / span, window = window / pilot$points,
    ceiling = log(max(pilot$smooth / defaults$narrower, 2 * pilot$spacings) / span)
  )
}

#' @export
dictionary_spec.lark_peak_field <- function(field) {
  space <- field$space
  choice("equal_area", list(
    axis = axis_spec(field), reference = space$reference, window = space$window,
    trend = c(list(knots = space$trend_knots), space[c("means", "floors", "sd", "ceiling", "spread")])
  ))
}
