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
#' `period` makes a field periodic. It is a number in the predictor's units (days for dates, seconds
#' for times), a `difftime`, or words such as `"1 day"`, `"12 hours"` or `"year"`. Words follow the
#' local clock of the training data, through changes to and from daylight saving time.
#'
#' @examples
#' road <- data.frame(Seatbelts, month = seq_len(192))
#' fit <- lark(front ~ field(month) + field(month, period = 12) + linear(law), road, iter = 100, seed = 1)
#' coef(fit)
#' plot(fit)
#' @name formulas
#' @aliases field linear
NULL

# Everything of a fit that is fixed before sampling. `model` is the engine's part.
new_model <- function(training, family, defaults) {
  frame <- training$frame
  components <- lapply(training$components, complete_component, defaults = defaults)
  roles <- vapply(components, `[[`, "", "role")
  positive <- all(vapply(components[roles == "mean"], function(component) isTRUE(component$prior$positive), NA))
  check_combination(family, components, positive, frame)
  fit <- list(
    blueprint = training$blueprint, frame = frame, family = family,
    response = learn_response_scale(frame, family, positive), inputs = list(), components = list(),
    model = list(linear = list(), fields = list())
  )
  used <- frame[read_response(frame, family)$weights > 0, , drop = FALSE]
  for (component in components) {
    fit <- if (component$type == "field") add_field(fit, component, used) else add_linear(fit, component, used)
  }
  fit$components <- Map(`[[<-`, fit$components, "label", make.unique(labels_of(fit$components)))
  fit$model$family <- family_settings(family, fit$response, training_data(fit), "variance" %in% roles)
  fit
}

# The log variance is harder to learn than the mean, so its default dictionary is plainer.
complete_component <- function(component, defaults) {
  if (component$type == "linear") {
    return(component)
  }
  if (component$role == "variance") defaults <- list(prior = "cauchy", kernel = "auto")
  component <- c(component, defaults[setdiff(names(defaults), names(component))])
  component$prior <- as_prior(component$prior)
  c(component[c("type", "role", "columns", "prior")], read_kernel(component))
}

check_combination <- function(family, components, positive, frame) {
  if ("variance" %in% lapply(components, `[[`, "role") && is.null(traits_of(family)$transform)) {
    abort("argument", "The ", family$name, " family sets its own variance, so it takes no `variance` formula.")
  }
  if (family$name == "Gamma" && family$link == "identity") {
    generators <- do.call(c, lapply(components, `[[`, "generators"))
    if (!positive || any(vapply(generators, `[[`, NA, "signed")) || any(frame_offset(frame) < 0)) {
      abort(
        "argument", "The Gamma family's identity link needs a mean that cannot be negative: give every field ",
        "`prior = \"gamma\"` and non-negative kernels, with no `linear()` term and no negative offset."
      )
    }
  }
}

# Records a component and its inputs. `index` is its place among the engine's fields or slopes.
add_component <- function(fit, component, inputs, index) {
  label <- paste0(
    if (component$role == "variance") "variance: ", component$type, "(",
    if (length(component$columns) > 3) counted(length(component$columns), "predictor") else toString(component$columns),
    if (!is.null(component$period)) paste0(", period = ", format(component$period)), ")"
  )
  places <- length(fit$inputs) + seq_along(inputs)
  fit$inputs <- c(fit$inputs, inputs)
  record <- c(component[c("type", "role")], list(label = label, inputs = places, index = index))
  fit$components <- c(fit$components, list(record))
  fit
}

predictor_of <- function(component) as.numeric(component$role == "variance")

add_linear <- function(fit, component, frame) {
  inputs <- do.call(c, lapply(component$columns, linear_inputs, frame = frame))
  slopes <- lapply(length(fit$inputs) + seq_along(inputs), function(input) {
    list(name = "linear", predictor = predictor_of(component), input = input - 1, sd = 3)
  })
  fit <- add_component(fit, component, inputs, length(fit$model$linear) + seq_along(inputs))
  fit$model$linear <- c(fit$model$linear, slopes)
  fit
}

add_field <- function(fit, component, frame) {
  input <- axis_input(frame, component$columns, component$period)
  axis <- new_axis(encode(frame, input), input)
  scale <- if (component$role == "variance") list(scale = 1, size = 1, spread = 5) else fit$response
  field <- list(
    axis = list(
      name = "axis", predictor = predictor_of(component), input = length(fit$inputs), knots = axis$knots,
      periodic = axis$periodic
    ),
    generators = lapply(component$generators, generator_settings, axis = axis),
    prior = levy_settings(component$prior, scale)
  )
  fit$model$fields <- c(fit$model$fields, list(field))
  add_component(fit, component, list(input), length(fit$model$fields))
}
