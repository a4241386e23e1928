#' Formulas
#'
#' The plain terms of a formula make one field. Two special terms add further components, which
#' are summed with an intercept on the link scale:
#'
#' * `field(..., kernel, prior, period)` is a Lévy random field of its own. Its `kernel` and `prior`
#'   default to those of the call to [lark()].
#' * `linear(...)` gives ordinary coefficients, with weak normal priors. A factor gets one for each
#'   level but the first.
#'
#' `.` stands for the columns of `data` that no other term of its formula names, so `y ~ linear(treat) + .` keeps
#' `treat` out of the field. `field(.)` and `linear(.)` work too.
#'
#' `period` makes a field periodic. It is a number in the predictor's units (days for dates, seconds
#' for times), a `difftime`, or words such as `"1 day"`, `"12 hours"` or `"year"`. Words follow the
#' local clock of the training data, through changes to and from daylight saving time.
#'
#' `name` labels a field. Its further arguments `at`, `wind`, `mark`, `by` and `cycle` spread its atoms
#' over space and pollutants: see [sources].
#'
#' @examples
#' road <- data.frame(Seatbelts, month = seq_len(192))
#' fit <- lark(front ~ field(month) + field(month, period = 12) + linear(law), road, iter = 100)
#' coef(fit)
#' plot(fit)
#' @name formulas
#' @aliases field linear
NULL

# Everything of a fit that is fixed before sampling. `model` is the engine's part.
new_model <- function(training, family, defaults, detector = list()) {
  frame <- training$frame
  family <- with_detector(with_groups(family, training), frame, detector)
  used <- frame[read_response(frame, family)$weights > 0, , drop = FALSE]
  if (nrow(used) < 3) {
    abort("data", "lark needs at least 3 complete rows with weight, and there are ", nrow(used), ".")
  }
  components <- lapply(training$components, complete_component, defaults = defaults, frame = used)
  roles <- vapply(components, `[[`, "", "role")
  positive <- all(vapply(components[roles == "mean"], function(component) isTRUE(component$prior$positive), NA))
  check_combination(family, components, positive, frame)
  fit <- list(
    blueprint = training$blueprint, frame = frame, family = family,
    response = learn_response_scale(frame, family, positive, unique(unlist(lapply(components, `[[`, "columns")))),
    inputs = list(), components = list(), model = list(linear = list(), fields = list())
  )
  for (component in components) fit <- add_component(fit, component, used)
  fit$components <- Map(`[[<-`, fit$components, "label", make.unique(labels_of(fit$components)))
  fit$model$family <- c(
    family_settings(family, fit$response, read_response(used, family), "variance" %in% roles), group_settings(fit)
  )
  fit
}

# The log variance is harder to learn than the mean, so its default dictionary is plainer.
complete_component <- function(component, defaults, frame) {
  if (component$type == "linear") {
    return(`[[<-`(component, "columns", varying_columns(frame[component$columns])))
  }
  if (length(component$extras) == 0) component$extras <- NULL
  if (component$role == "variance") defaults <- list(prior = "cauchy", kernel = "auto")
  component <- c(component, defaults[setdiff(names(defaults), names(component))])
  component$prior <- as_prior(component$prior)
  if (length(c(component$extras, component$cycle)) > 0) {
    return(complete_sources(component, frame))
  }
  component$columns <- varying_columns(frame[component$columns])
  x <- frame[[component$columns[1]]]
  component$is_table <- length(component$columns) > 1 || NCOL(x) > 1 || is_categorical(x)
  utils::modifyList(component, read_kernel(component))
}

varying_columns <- function(frame) {
  is_flat <- vapply(frame, function(x) NROW(unique(x)) == 1, NA)
  if (all(is_flat)) {
    abort("data", ticked(names(frame)), " has only one distinct value, so nothing can be learned from it.")
  }
  if (any(is_flat)) warn("constant", "Dropped for having only one value: ", ticked(names(frame)[is_flat]), ".")
  names(frame)[!is_flat]
}

check_combination <- function(family, components, positive, frame) {
  has_variance <- "variance" %in% lapply(components, `[[`, "role") || "(variance offset)" %in% names(frame)
  if (has_variance && is.null(traits_of(family)$transform)) {
    abort("argument", "The ", family$name, " family sets its own variance, so it takes no `variance` formula.")
  }
  if (family$link == "identity" && is.null(traits_of(family)$transform)) {
    generators <- do.call(c, lapply(components, `[[`, "generators"))
    if (!positive || any(vapply(generators, `[[`, NA, "signed")) || any(frame_offset(frame) < 0)) {
      abort(
        "argument", "The ", family$name,
        " family's identity link needs a mean that cannot be negative: give every field ",
        "`prior = \"gamma\"` and non-negative kernels, with no `linear()` term and no negative offset."
      )
    }
  }
}

# The linear predictors of the mean: one, or one for each class. The log variance is the second.
mean_predictors <- function(fit) if (fit$family$name == "multiclass") as.numeric(seq_along(fit$family$classes)) else 1

predictor_prefix <- function(fit, predictor) {
  if (fit$family$name == "multiclass") paste0(fit$family$classes[predictor], ": ") else c("", "variance: ")[predictor]
}

component_label <- function(component) {
  if (!is.null(component$name)) {
    return(as.character(component$name)[1])
  }
  columns <- c(component$columns, component$extras$at)
  paste0(
    component$type, "(",
    if (length(columns) > 3) counted(length(columns), "predictor") else toString(columns),
    if (!is.null(component$period)) paste0(", period = ", format(component$period)), ")"
  )
}

# Adds a component's inputs, and a copy of it to each of its linear predictors. A copy's `index` is
# its place among the engine's fields, or its places among the slopes.
add_component <- function(fit, component, frame) {
  built <- if (component$type == "linear") {
    list(inputs = do.call(c, lapply(component$columns, linear_inputs, frame = frame)))
  } else if (!is.null(component$extras)) {
    new_sources(component, frame)
  } else if (component$is_table) {
    new_table(component, frame, fit$family)
  } else {
    new_axis(component, frame)
  }
  places <- length(fit$inputs) + seq_along(built$inputs)
  fit$inputs <- c(fit$inputs, built$inputs)
  part <- if (component$type == "linear") "linear" else "fields"
  for (predictor in if (component$role == "variance") 2 else mean_predictors(fit)) {
    terms <- engine_terms(component, built, predictor, places, fit$response)
    record <- list(
      label = paste0(predictor_prefix(fit, predictor), component_label(component)), predictor = predictor,
      inputs = places, index = length(fit$model[[part]]) + seq_along(terms)
    )
    record$parts <- if (!is.null(built$parts)) split(places, built$parts)
    fit$components <- c(fit$components, list(c(component[c("type", "role")], record)))
    fit$model[[part]] <- c(fit$model[[part]], terms)
  }
  fit
}

# The engine counts predictors and inputs from zero.
engine_terms <- function(component, built, predictor, places, response) {
  if (component$type == "linear") {
    sd <- 3 * min(1, if (component$role == "mean") response$unit_log)
    return(lapply(places, function(place) list(name = "linear", predictor = predictor - 1, input = place - 1, sd = sd)))
  }
  if (component$role == "variance") response <- list(scale = 1, size = 1, spread = 5, unit_log = 2)
  field <- list(
    space = c(built$space, component$tuning, predictor = predictor - 1, input = places[1] - 1),
    generators = built$generators,
    prior = levy_settings(component$prior, response)
  )
  field$process <- built$process
  if (!is.null(built$process)) field$process$size <- built$process$size * response$size
  list(field)
}
