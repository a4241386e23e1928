# From what users give `lark_spectrum()` to a model frame for each spectrum.

# One formula, and a data frame for each spectrum.
read_spectra <- function(formula, data) {
  is_spectrum <- function(x) isS4(x) && inherits(x, "MassSpectrum")
  spectra <- if (is_spectrum(formula)) list(formula) else formula
  if (is.list(spectra) && length(spectra) > 0 && all(vapply(spectra, is_spectrum, NA))) {
    as_frame <- function(x) data.frame(mz = MALDIquant::mass(x), intensity = MALDIquant::intensity(x))
    plain <- stats::as.formula("intensity ~ mz", baseenv())
    return(list(formula = plain, data = lapply(spectra, as_frame), is_batch = is.list(formula)))
  }
  is_batch <- is.list(data) && length(data) > 0 && all(vapply(data, is.data.frame, NA))
  list(formula = check_formula(formula), data = if (is_batch) data else list(data), is_batch = is_batch)
}

read_spectrum <- function(data, formula) {
  component <- list(type = "field", role = "mean", variables = sole_predictor(formula, data, "intensity ~ mz"))
  training <- read_training(list(), flatten_formula(formula, list(component)), data)
  frame <- training$frame
  mz <- as_numbers(frame[[2]], ticked(names(frame)[2]), rownames(frame))
  refuse_rows(mz < 0, rownames(frame), ticked(names(frame)[2]), "below zero, which no mass or time of flight is")
  y <- as_numbers(frame[[1]], response_name(frame), rownames(frame))
  training$frame <- frame[!is_padding(y[order(mz)])[order(order(mz))], ]
  if (length(unique(training$frame[[2]])) < spectrum_defaults$least_points) {
    abort(
      "data", "A spectrum needs readings at ", spectrum_defaults$least_points,
      " or more distinct points, not all of them equal."
    )
  }
  training
}

is_padding <- function(y) {
  runs <- rle(y)$lengths
  rep(runs >= spectrum_defaults$padding & seq_along(runs) %in% c(1, length(runs)), runs)
}
