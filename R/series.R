#' Model air pollution in time and space
#'
#' Example 3 of Clyde and Wolpert (2007). The mean is a sum of fields under Gamma priors, and so is never
#' negative: a slow `background`, a periodic field for each period, and `episodes` that rise fast and then
#' decay. The background follows the first period's clock too, and the episodes' size follows any weather.
#' Errors are Gamma, with a constant coefficient of variation. Times may be uneven, and hours may be missing.
#'
#' [predict()] at later times forecasts: episodes under way decay, and new ones are drawn from the prior at
#' each draw's own rate and sizes. `type = "terms"` gives the fields, which sum to the mean.
#'
#' With `space`, every atom is a point source with a plume, a further field of steady sources sets the
#' `sites` apart, and `predict()` takes any place in the region. With several pollutants, an atom is
#' shared or belongs to one: see [lark_shares()]. [sources] has the details, and builds other such models
#' with [lark()].
#'
#' @param formula `pm10 ~ time`, or `cbind(pm10, co) ~ time` for several pollutants. The time is a
#'   date-time, a date or a number.
#' @param data A data frame.
#' @param period One or more periods, as in [formulas], or `NULL` for none. The default is dropped if the
#'   times are plain numbers or are a day or more apart.
#' @param space Two coordinates, as in `~ lon + lat`.
#' @param lonlat Whether those are degrees. `NULL` goes by whether their names begin with "lon" and "lat".
#' @param weather Covariates that act on the size of episodes, as in `~ temperature + rain`.
#' @param wind The wind's speed and its direction in degrees, as in `~ ws + wd`.
#' @param family `"Gamma"`, or `"poisson"` for counts. The link is the identity.
#' @param detection_limit One value for each pollutant, below which readings are left-censored. `NULL`
#'   censors those at or below zero and a pile of over 5% tied at the minimum; the limit is then the next
#'   distinct value.
#' @inheritParams lark
#' @param object A fit from `lark_series()`.
#' @param newdata A data frame of times, with any places and weather. `NULL` means the training rows.
#' @param ... For `predict()`, the arguments of [predict.lark()].
#' @return A fit of class `lark_series` and `lark`. For several pollutants it has one row for each reading,
#'   with a column `pollutant`. Unless `newdata` has that column too, `predict()` then gives a column of means
#'   for each pollutant, or a list of results.
#' @seealso [plot.lark_series()], [lark_exceedance()], `vignette("pollution")`, `vignette("space")`
#' @examples
#' road <- read.csv(system.file("extdata", "marylebone.csv", package = "lark"))
#' road$time <- as.POSIXct(road$time, tz = "GMT")
#' fit <- lark_series(pm10 ~ time, road[1:336, ], period = "1 day", chains = 2, seed = 1)
#' plot(fit, newdata = road[337:408, ])
#' lark_exceedance(fit, road[337:408, ], limit = 50, daily = TRUE)
#' @export
lark_series <- function(formula, data = NULL, period = "1 day", space = NULL, lonlat = NULL, weather = NULL,
                        wind = NULL, family = "Gamma", detection_limit = NULL,
                        chains = 4, iter = 250, warmup = 200, cores = getOption("mc.cores", 2L), seed = NULL,
                        prior_only = FALSE, verbose = interactive(), control = lark_control(), ...) {
  check_dots(...)
  plan <- plan_run(chains, iter, warmup, cores, seed, prior_only, verbose, control)
  family <- named_family(check_choice(family_name(family), c("Gamma", "poisson"), "family"), "identity")
  extras <- Map(read_side, list(at = space, wind = wind, by = weather), c("space", "wind", "weather"))
  training <- read_series(formula, as_table(data), extras)
  frame <- training$frame
  time <- frame[[training$components[[1]]$columns]]
  spacing <- pilot_time(time, names(frame)[2])
  has_no_clock <- column_kind(time) %in% c("number", "date") || spacing$step >= series_defaults$daily_step
  if (missing(period) && has_no_clock) period <- NULL
  training$components <- series_fields(c(training$components[[1]], list(lonlat = lonlat)), spacing, period)
  if (is.null(detection_limit) && family$takes_limits) {
    y <- as_numbers(frame[[1]], response_name(frame), rownames(frame))
    mark <- training$components[[1]]$extras$mark
    detection_limit <- unname(vapply(split(y, if (is.null(mark)) 1 else frame[[mark]], drop = TRUE), default_limit, 1))
  }
  model <- new_model(training, family, list(), list(lower = detection_limit))
  model$effort <- series_defaults$effort
  launch(model, slim_call(match.call(), "lark_series"), plan, "lark_series")
}

read_side <- function(formula, name) {
  if (!is.null(formula) && (!inherits(formula, "formula") || length(formula) != 2)) {
    abort("argument", ticked(name), " must be a formula with no response, such as `~ a + b`.")
  }
  listed_variables(formula)
}

# The frame has one row for each reading, so several pollutants are stacked.
read_series <- function(formula, data, extras) {
  component <- list(
    type = "field", role = "mean", variables = sole_predictor(formula, data, "pm10 ~ time"), extras = extras
  )
  parsed <- flatten_formula(formula, list(component))
  measures <- list()
  if (is_call_to(formula[[2]], "cbind") && length(formula[[2]]) > 2) {
    measures <- measures_of(find_variables(list(formula[[2]]), data, environment(formula)))
    data <- stack_pollutants(parsed$formula, data, needs_each = TRUE)
    added <- lapply(utils::tail(names(data), 2), as.name)
    formula[[2]] <- added[[2]]
    component$extras$mark <- added[1]
    parsed <- c(flatten_formula(formula, list(component))[c("formula", "components")], parsed[c("label", "given")])
  }
  training <- read_training(list(), parsed, data)
  training$blueprint$measures[names(measures)] <- measures
  training
}

# The typical step and the span of the times, in the units of `as_numbers()`.
pilot_time <- function(time, name) {
  time <- sort(unique(as_numbers(time, ticked(name), seq_along(time))))
  if (length(time) < 3) {
    abort(
      "data", "A series needs complete rows at 3 or more distinct times, and ", ticked(name), " has ", length(time), "."
    )
  }
  list(step = stats::median(diff(time)), span = diff(range(time)))
}

series_fields <- function(base, spacing, period) {
  is_spatial <- !is.null(base$extras$at)
  atoms <- if (is_spatial) series_defaults$spatial_atoms else series_defaults$atoms
  epsilon <- if (is_spatial) series_defaults$spatial_epsilon else series_defaults$epsilon
  plain <- base
  plain$extras <- base$extras[intersect(c("at", "mark"), names(base$extras))]
  field <- function(name, base, standard = NULL, ...) {
    c(list(name = name, prior = `[[<-`(levy_gamma(atoms = atoms), "standard", standard), ...), base)
  }
  periods <- lapply(seq_along(period), function(i) period[[i]])
  periodic <- function(one) {
    field(paste0("periodic (", format(one), ")"), plain, period = one, kernel = c("gaussian", "episode"))
  }
  least <- min(series_defaults$background_steps * spacing$step, spacing$span / series_defaults$background_bumps)
  slow <- kernel_gaussian(c(least, spacing$span))
  scale <- series_defaults$background_scale
  fast <- kernel_episode(series_defaults$episode_steps * spacing$step)
  c(
    list(field("background", plain, list(scale = scale), kernel = slow, cycle = periods[1][[1]])),
    lapply(periods, periodic),
    list(field("episodes", base, list(epsilon = epsilon), kernel = fast)),
    if (is_spatial) list(field("sites", utils::modifyList(plain, list(columns = character()))))
  )
}

#' @rdname lark_series
#' @export
predict.lark_series <- function(object, newdata = NULL, ...) {
  object <- open_fit(object)
  results <- by_pollutant(object, newdata, function(newdata) predict.lark(object, newdata, ...))
  if (lacks_pollutant(object, newdata) && is.vector(results[[1]], "numeric")) do.call(cbind, results) else results
}
