#' Find and measure the peaks of a mass spectrum
#'
#' One model of a raw spectrum, after Example 2 of Clyde and Wolpert (2007): a smooth positive
#' background, plus a Gamma field of peaks whose jumps are their areas, with Gamma errors whose
#' variance is proportional to the mean. Give it raw intensities, neither smoothed nor baseline-corrected.
#'
#' A peak's full width at half height is its position over its *resolution*. Log resolutions are
#' normal around a trend along the axis, which is learned at six knots. A peak is a Gaussian, a
#' Lorentzian, or a skewed mixture of the two, and the data choose how common each is. The axis may be
#' m/z or time of flight, which results then refer to; the resolution in time is twice that in m/z.
#'
#' In [lark_atoms()], a peak is its `coefficient` times a shape of area `sqrt(2 * pi)` in
#' `v = u / (1 + sign(u) * skew)`: `exp(-v^2 / 2)` cut at 5, with a share `lorentzian` of its area given to
#' `1 / (1 + v^2 / log(4))`, lowered to meet zero at 20.
#'
#' Warm-up learns two things from the residuals. Where neighbouring errors have correlation \eqn{r} (at most 0.89), the
#' likelihood is raised to the power \eqn{(1 - r) / (1 + r)}, the share of an independent reading that
#' each is worth for a feature as smooth as a peak. And if the dispersion varies along the axis, as
#' with an electronic offset, rows are weighted to match. A run of 50 or more equal readings at
#' either end is padding, and is left out.
#'
#' @param formula A formula such as `intensity ~ mz`; or a `MassSpectrum` of the MALDIquant package;
#'   or a list of those.
#' @param data A data frame, or a list of data frames with one spectrum each.
#' @param resolution The prior on the trend of the resolution: a range that holds it with probability
#'   0.95, or one number near which it lies. `NULL` is within a factor of four of the tallest peaks'.
#' @param shapes The shapes that peaks may have: any of `"gaussian"`, `"lorentzian"` and `"skewed"`.
#' @param detection_limit Readings below it are left-censored. `NULL` censors those at or below zero and
#'   a pile of over 5% tied at the minimum; the limit is then the next distinct value.
#' @param saturation Readings at or above it are right-censored. `NULL` is the maximum, if three or more
#'   readings are tied at it.
#' @param correlation The correlation of neighbouring errors. `NULL` learns it.
#' @inheritParams lark
#' @return A fit of class `lark_spectrum` and `lark`; for several spectra, a list of fits. With a
#'   `future::plan()`, those are shared among its workers.
#' @seealso [lark_peaks()], [plot.lark_spectrum()]
#' @examples
#' set.seed(1)
#' mz <- seq(2000, 2300, length.out = 600)
#' mean <- 200 * exp(-(mz - 2000) / 400) + 2000 * dnorm(mz, 2100, 3) + 900 * dnorm(mz, 2108, 3)
#' fit <- lark_spectrum(intensity ~ mz, data.frame(mz, intensity = rgamma(600, mean / 2, 1 / 2)))
#' lark_peaks(fit)
#' plot(fit)
#' @export
lark_spectrum <- function(formula, data = NULL, resolution = NULL, shapes = c("gaussian", "lorentzian", "skewed"),
                          detection_limit = NULL, saturation = NULL, correlation = NULL,
                          chains = 4, iter = 150, warmup = 150, cores = getOption("mc.cores", 2L), seed = NULL,
                          prior_only = FALSE, verbose = interactive(), control = lark_control(), ...) {
  check_dots(...)
  plan <- plan_run(chains, iter, warmup, cores, seed, prior_only, verbose, control)
  options <- list(
    resolution = check_resolution(resolution), kernel = peak_kernel(shapes),
    correlation = if (!is.null(correlation)) check_between(correlation, -1e-9, 1),
    detector = list(lower = detection_limit, upper = if (!is.null(saturation)) check_saturation(saturation))
  )
  call <- slim_call(match.call(), "lark_spectrum")
  spectra <- read_spectra(formula, data)
  trainings <- lapply(spectra$data, read_spectrum, formula = spectra$formula)
  if (spectra$is_batch) {
    map_workers(trainings, fit_spectrum, options, call, plan)
  } else {
    fit_spectrum(trainings[[1]], options, call, plan)
  }
}

check_saturation <- function(saturation) if (identical(saturation, Inf)) Inf else check_between(saturation)

check_resolution <- function(resolution) {
  if (length(resolution) == 1) resolution <- check_between(resolution) * spectrum_defaults$given_resolution
  if (!is.null(resolution)) check_range(resolution)
}

fit_spectrum <- function(training, options, call, plan) {
  frame <- training$frame
  y <- as.numeric(frame[[1]])
  detector <- options$detector
  if (is.null(detector$lower)) detector$lower <- default_limit(y)
  if (is.null(detector$upper) && is_pile(y == max(y))) detector$upper <- max(y)
  pilot <- pilot_spectrum(as.numeric(frame[[2]]), pmax(y, detector$lower), options$resolution)
  training$components <- lapply(spectrum_fields(pilot, options$kernel), c, training$components[[1]])
  model <- new_model(training, as_family("intensity", frame), list(), detector)
  model$components[[2]] <- as_peak_field(model$components[[2]], pilot)
  model$noise <- new_noise(options$correlation, pilot$correlation)
  passes <- max(spectrum_defaults$passes[1], spectrum_defaults$points_in_sweep %/% pilot$points)
  passes <- min(spectrum_defaults$passes[2], passes)
  model$effort <- list(passes = passes, moves = spectrum_defaults$moves, founding = TRUE)
  launch(model, call, plan, "lark_spectrum")
}

# Each shape is the engine's line shape, with its Lorentzian share and its skew fixed or free.
peak_kernel <- function(shapes) {
  indices <- list(gaussian = c(0, 0, 0, 0), lorentzian = c(1, 1, 0, 0), skewed = spectrum_defaults$skewed)
  if (length(shapes) == 0) check_choice(shapes, names(indices))
  lapply(unique(vapply(shapes, check_choice, "", names(indices), "shapes")), function(shape) {
    new_kernel("voigt", NULL, label = shape, indices = indices[[shape]], follows_trend = TRUE)
  })
}

# A peak's coefficient is the height that its area would give a Gaussian of the reference width.
spectrum_fields <- function(pilot, kernel) {
  widths <- c(pilot$smooth, diff(pilot$range))
  peaks <- levy_gamma(atoms = spectrum_defaults$peaks)
  peaks$epsilon <- pilot$faintest * spectrum_defaults$peak_epsilon
  peaks$scale <- spectrum_defaults$peak_scale * pilot$faintest
  peaks$scale[2] <- max(peaks$scale[2], spectrum_defaults$over_tallest * pilot$tallest)
  background <- levy_gamma(epsilon = spectrum_defaults$background_epsilon * pilot$level)
  list(
    list(
      name = "background", prior = background, tuning = list(bins = spectrum_defaults$background_bins),
      kernel = list(kernel_gaussian(widths, radius = spectrum_defaults$background_radius), kernel_sigmoid(widths))
    ),
    list(name = "peaks", prior = peaks, kernel = kernel, tuning = list(defers = TRUE))
  )
}
