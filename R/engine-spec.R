# The typed specification of a fit's model, as the core reads it. It is made afresh for every call and never
# stored. A choice, such as a family, is a list of one entry: its name, and its settings.

choice <- function(name, settings = NULL) stats::setNames(list(settings), name)

model_spec <- function(fit) {
  family <- fit$model$family
  list(
    family = family_spec(family), intercept_sd = family$intercept_sd, positive = family$positive,
    group_input = family$group_input, terms = do.call(c, lapply(fit$components, term_specs))
  )
}

family_spec <- function(family) {
  unit <- family$units[2]
  switch(family$name,
    binomial = choice("binomial", family[c("logit", "latent")]),
    multiclass = choice("multiclass", family["classes"]),
    poisson = choice("poisson", list(unit = if (family$identity) unit)),
    negative_binomial = choice("negative_binomial", family["size"]),
    Gamma = choice("gamma", list(
      shape = family$shape, log = !family$identity, groups = max(1, family[["groups"]]), unit = unit
    )),
    intensity = choice("intensity", list(dispersion = family$dispersion, unit = unit)),
    choice("normal", list(
      sigma = family$sigma, df = family$df, variance_floor = family$variance_floor, units = family$units,
      variance_ceiling = family$variance_ceiling, log = family$name == "lognormal"
    ))
  )
}

# A component is adjacent terms of the core: its own, and then its Gaussian parts.
core_terms <- function(component) c(list(component), component$parts)

# The core counts predictors and inputs from zero.
term_specs <- function(component) {
  lapply(core_terms(component), function(term) {
    inputs <- list(start = min(term$inputs) - 1, end = max(term$inputs))
    list(name = term$name, predictor = component$predictor - 1, inputs = inputs, term = term_spec(term))
  })
}

# Where a component's terms are among all of the core's.
term_places <- function(fit, component) {
  counts <- vapply(fit$components, function(component) length(core_terms(component)), 1)
  place <- match(component$name, names_of(fit$components))
  list(first = sum(counts[seq_len(place - 1)]), count = counts[place])
}

levy_spec <- function(prior) {
  choice(prior$name, prior[switch(prior$name,
    normal = c("scale", "width_power"),
    smooth_gamma = c("shape", "scale", "positive"),
    truncated_gamma = c("epsilon", "scale", "positive"),
    c("alpha", "epsilon", "bound")
  )])
}

entry_spec <- function(generator) {
  lambda <- if (!is.null(generator$lambda_shape)) {
    list(shape = generator$lambda_shape, rate = generator$lambda_rate, power = generator$lambda_power)
  }
  list(
    generator = generator_spec(generator), indices = as.numeric(generator$indices), shared = isTRUE(generator$shared),
    widths = list(range = generator$width, lambda = lambda, follows_trend = isTRUE(generator$follows_trend))
  )
}

generator_spec <- function(generator) {
  settings <- stats::setNames(nm = names(described(generator)$settings))
  choice(generator$name, if (length(settings) > 0) lapply(settings, function(name) generator[[name]]))
}

table_generator_spec <- function(generator) {
  choice(generator$name, if (generator$name == "radial") {
    list(centres = generator$centres, widths = generator$width, spread = generator$spread, dense = generator$dense)
  })
}
