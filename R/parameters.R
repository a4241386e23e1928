#' The scalar unknowns of a fit
#'
#' @param x,object A fit from [lark()].
#' @param ... Not used.
#' @return `as.data.frame()` gives one row for each draw, in the units of the data: `chain`, `draw`,
#'   the `intercept`, the linear coefficients, the parameters of the [family][families], and for each
#'   field the number of `atoms`, their expected number `mass`, and the hyperparameters of its
#'   [prior][priors]. `coef()` gives the posterior means of the intercept and the linear
#'   coefficients. A wide atom can stand in for the intercept, so that alone means little.
#' @examples
#' fit <- lark(mpg ~ field(hp) + linear(am), mtcars, seed = 1)
#' head(as.data.frame(fit))
#' coef(fit)
#' @export
as.data.frame.lark <- function(x, ...) {
  draws <- cbind(linear_draws(check_fit(x)), linear_draws(x, "variance"), family_draws(x), field_draws(x))
  index <- draw_index(x)
  # A user's column may share a name with a parameter; the parameter keeps it.
  is_slope <- seq_len(ncol(draws)) %in% (1 + seq_len(ncol(linear_draws(x)) - 1))
  names <- make.unique(c(names(index), colnames(draws)[order(is_slope)]))
  colnames(draws)[order(is_slope)] <- names[-seq_along(index)]
  cbind(index, draws)
}

#' @rdname as.data.frame.lark
#' @export
coef.lark <- function(object, ...) {
  means <- colMeans(linear_draws(check_fit(object)))
  stats::setNames(means, c("(Intercept)", names(means)[-1]))
}

draw_index <- function(fit) {
  expand.grid(draw = seq_len(draws_per_chain(fit)), chain = seq_along(fit$chains), KEEP.OUT.ATTRS = FALSE)[2:1]
}

# A matrix with one row for each draw, even if it has no column.
bind_columns <- function(fit, columns) do.call(cbind, c(list(matrix(0, nrow(draw_index(fit)), 0)), columns))

# The intercept and the slopes of the mean or of the log variance, for uncentred predictors.
linear_draws <- function(fit, role = "mean") {
  if (length(components_with(fit, role = role)) == 0) {
    return(NULL)
  }
  response <- fit$response
  is_mean <- role == "mean"
  intercept <- if (is_mean) {
    restore(stored(fit, "intercept1") + response$shift, response)
  } else {
    stored(fit, "intercept2") + log(response$scale^2 * response$weight)
  }
  slopes <- list()
  for (component in components_with(fit, type = "linear", role = role)) {
    for (i in seq_along(component$index)) {
      input <- fit$inputs[[component$inputs[i]]]
      slope <- stored(fit, paste0("slope", component$index[i])) * unit_of(fit, component) / input$scale
      intercept <- intercept - slope * input$centre
      slopes <- c(slopes, stats::setNames(list(slope), input$label))
    }
  }
  draws <- bind_columns(fit, c(list(intercept = intercept), slopes))
  `colnames<-`(draws, paste0(if (!is_mean) "variance: ", colnames(draws)))
}

family_draws <- function(fit) {
  names <- names(traits_of(fit$family)$ranges)
  names <- names[lengths(fit$model$family[names]) == 2]
  weight <- fit$response$weight
  units <- c(sigma = fit$response$scale * sqrt(weight), df = 1, size = 1, shape = 1 / weight)
  bind_columns(fit, lapply(stats::setNames(nm = names), function(name) stored(fit, name) * units[[name]]))
}

# With several fields, a column's name ends in its field's label.
field_draws <- function(fit, wanted = c("atoms", "mass", "epsilon", "shape", "scale", "parameter")) {
  fields <- fields_of(fit)
  names <- colnames(fit$chains[[1]]$draws$parameters)
  one_field <- function(component) {
    prefix <- paste0("field", component$index, ".")
    own <- substring(names[startsWith(names, prefix)], nchar(prefix) + 1)
    shown <- sub("^kernel.*shared$", "parameter", own)
    columns <- lapply(own[shown %in% wanted], function(name) {
      field_stored(fit, component, name) * if (name %in% c("epsilon", "scale")) unit_of(fit, component) else 1
    })
    stats::setNames(columns, paste0(shown[shown %in% wanted], if (length(fields) > 1) paste(" of", component$label)))
  }
  bind_columns(fit, do.call(c, lapply(fields, one_field)))
}

# What is worth summarising and tracing.
identified_draws <- function(fit) {
  slopes <- lapply(c("mean", "variance"), function(role) linear_draws(fit, role)[, -1, drop = FALSE])
  draws <- cbind(family_draws(fit), slopes[[1]], slopes[[2]], field_draws(fit, c("atoms", "epsilon", "scale", "parameter")))
  `colnames<-`(draws, make.unique(colnames(draws)))
}
