# The noise beyond its family: a spread that varies, and serial correlation.

# With `variance = NULL`, the log variance is a field over the mean's predictors, which is as likely as not to have no
# atoms. It is kept apart from the components that the user wrote.
with_spread <- function(fit, requests, frame) {
  columns <- unique(unlist(lapply(requests, function(request) c(request$columns, request$extras$at))))
  request <- list(type = "field", role = "variance", columns = columns, atoms = part_defaults$spread_atoms)
  stated <- fit$components
  fit <- add_component(fit, complete_component(request, list(), frame), frame)
  fit$spread <- fit$components[-seq_along(stated)]
  `[[<-`(fit, "components", stated)
}

# All that the core gets.
core_components <- function(fit) c(fit$components, fit$spread)

has_variance_predictor <- function(fit) "variance" %in% lapply(core_components(fit), `[[`, "role")

# The variables of a `serial` formula, as a request of the formula's reader.
read_serial <- function(serial) {
  if (is.null(serial) || isFALSE(serial)) {
    return(list())
  }
  side <- if (inherits(serial, "formula") && length(serial) == 2) serial[[2]]
  variables <- if (is_call_to(side, "|")) as.list(side)[-1] else list(side)
  if (is.null(side) || any(vapply(variables, is_call_to, NA, c("+", "-", "*", "/", ":", "|"))) || anyDuplicated(variables)) {
    abort("argument", "`serial` must be NULL, FALSE, or a formula such as `~ time` or `~ time | subject`.")
  }
  list(list(type = "serial", role = "serial", variables = variables))
}

# A mean that must stay positive cannot have noise added to it, and several classes would each need their own.
takes_serial <- function(family) !has_several_means(family) && (family$is_located || family$link != "identity")

# The predictor along which all fields lie, if there is one and it has enough values to tell noise from signal.
default_serial <- function(fit, frame) {
  fields <- Filter(function(field) field$role == "mean", fields_of(fit))
  column <- unique(vapply(fit$inputs[unlist(lapply(fields, `[[`, "inputs"))], `[[`, "", "name"))
  is_axis <- all(vapply(fields, inherits, NA, "lark_axis")) && length(column) == 1
  if (is_axis && takes_serial(fit$family) && length(unique(frame[[column]])) >= part_defaults$serial_values) column
}

# `columns` are the axis and any subject.
with_serial <- function(fit, columns, frame) {
  if (!takes_serial(fit$family)) {
    abort("argument", "The ", fit$family$name, " family with the ", fit$family$link, " link takes no `serial` noise.")
  }
  varying_columns(frame[columns[1]])
  inputs <- list(axis_input(frame, columns[1], NULL))
  if (length(columns) == 2) {
    levels <- as.character(text_levels(frame[[columns[2]]]))
    inputs[[2]] <- utils::modifyList(new_input(frame, columns[2]), list(kind = "subject", levels = levels))
  }
  x <- sort(unique(encode(frame, inputs[[1]])))
  spacing <- pilot_axis(x, inputs[[1]])$spacing
  longest <- max(part_defaults$serial_spacings[2] * spacing, if (length(columns) == 2) 1 else part_defaults$range[1])
  longest <- min(longest, part_defaults$serial_spacings[3] * spacing)
  # An odd number of steps fills the commonest gap, so evenly spaced rows lie exactly on the grid.
  finest <- longest / part_defaults$serial_steps
  gap <- max(finest, stats::median(diff(x)))
  places <- integer()
  for (input in inputs) {
    fit <- with_inputs(fit, list(input))
    places <- c(places, input_places(fit, list(input)))
  }
  fit$serial <- list(
    inputs = places, step = gap / (2 * (gap / finest) %/% 2 + 1), range = c(part_defaults$serial_spacings[1] * spacing, longest),
    size = if (fit$family$is_located) part_defaults$serial_ratio else part_defaults$serial_size * fit$response$size,
    chance = part_defaults$serial_chance
  )
  # Latent normals would hide from predictions how much the rows say about the noise.
  if (isTRUE(fit$family$latent)) fit$family$latent <- FALSE
  fit
}

serial_spec <- function(serial) {
  if (!is.null(serial)) {
    subject <- if (length(serial$inputs) == 2) serial$inputs[2] - 1
    c(list(axis = serial$inputs[1] - 1, subject = subject), serial[c("step", "size", "range", "chance")])
  }
}

# Each subject's number. One that training did not have gets a new number, and so noise of its own.
subject_codes <- function(frame, input) {
  subjects <- as.character(frame[[input$name]])
  match(subjects, union(input$levels, subjects[!is.na(subjects)]))
}
