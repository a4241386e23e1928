# The typed specification of a fit's model, as the core reads it. It is made afresh for every call and never
# stored. A choice, such as a family, is a list of one entry: its name, and its settings.

choice <- function(name, settings = NULL) stats::setNames(list(settings), name)

model_spec <- function(fit) {
  family <- fit$model$family
  list(
    family = family_spec(family), intercept_sd = family$intercept_sd, positive = family$positive,
    group_input = family$group_input, terms = do.call(c, lapply(fit$components, term_specs, fit = fit))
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

# The core's terms of one component. The core counts predictors and inputs from zero.
term_specs <- function(component, fit) {
  placed <- function(name, term, inputs = component$inputs) {
    inputs <- list(start = min(inputs) - 1, end = max(inputs))
    list(name = name, predictor = component$predictor - 1, inputs = inputs, term = term)
  }
  if (component$type == "linear") {
    slope <- function(index, input) placed(paste0("slope", index), choice("linear", fit$model$linear[[index]]["sd"]), input)
    return(Map(slope, component$index, component$inputs))
  }
  field <- fit$model$fields[[component$index]]
  c(
    list(placed(paste0("field", component$index), choice("field", field_spec(field)))),
    if (!is.null(field$process)) list(placed(paste0("process", component$index), process_spec(field$process)))
  )
}

# Where a component's terms are among all of the core's.
term_places <- function(fit, component) {
  counts <- vapply(fit$components, function(component) length(term_specs(component, fit)), 1)
  place <- match(component$label, labels_of(fit$components))
  list(first = sum(counts[seq_len(place - 1)]), count = counts[place])
}

field_spec <- function(field) {
  list(
    dictionary = dictionary_spec(field$space, field$generators), levy = levy_spec(field$prior),
    mass = field$prior[c("size", "mean")], most_atoms = field$prior$most_atoms,
    defers = isTRUE(field$space$defers), bins = max(0, field$space$bins)
  )
}

levy_spec <- function(prior) {
  choice(prior$name, prior[switch(prior$name,
    normal = c("scale", "width_power"),
    smooth_gamma = c("shape", "scale", "positive"),
    truncated_gamma = c("epsilon", "scale", "positive"),
    c("alpha", "epsilon", "bound")
  )])
}

dictionary_spec <- function(space, generators) {
  axis <- if (!is.null(space[["knots"]])) {
    list(
      knots = space$knots, generators = lapply(generators, entry_spec), guide = as.numeric(space$hints),
      periodic = isTRUE(space$periodic)
    )
  }
  choice(space$name, switch(space$name,
    axis = axis,
    spectrum = list(
      axis = axis, reference = space$reference, window = space$window,
      trend = c(list(knots = space$trend_knots), space[c("means", "floors", "sd", "ceiling", "spread")])
    ),
    sources = list(time = axis, plume = plume_spec(space), pollutants = space$pollutants, effects = space$effects),
    table = list(
      variables = unname(Map(list, levels = space$levels, mean = space$means, sd = space$sds)),
      generators = lapply(generators, table_generator_spec), positive = space$positive,
      directions = as.numeric(space$directions)
    )
  ))
}

plume_spec <- function(space) {
  if (!is.null(space$region)) {
    wind <- if (!is.null(space$carry)) list(space$carry, space$stretch)
    list(region = space$region, radii = space$radius, disperses = space$disperses, wind = wind)
  }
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
  choice(generator$name, switch(generator$name,
    gaussian = generator["radius"],
    gabor = generator["top_frequency"],
    custom = generator[c("support", "values")],
    wavelet = c(generator[c("taps", "filters")], list(indices = c(generator$indices, 0, 0)[1:2]))
  ))
}

# Fits of format 1 have neither a spread nor a dense part.
table_generator_spec <- function(generator) {
  choice(generator$name, if (generator$name == "radial") {
    list(
      centres = generator$centres, widths = generator$width, spread = c(generator$spread, 1)[1],
      dense = max(0, generator$dense)
    )
  })
}

covariance_spec <- function(process) {
  list(rates = process$rates, categorical = process$levels > 0, centres = process$centres)
}

process_spec <- function(process) {
  basis <- choice("table", list(covariance = covariance_spec(process), modes = process$modes))
  choice("gaussian", list(basis = basis, size = process$size, chance = process$chance))
}

# The core's names of stored parameters, and the way back.
to_core <- function(draws) {
  rename_parameters(draws, c(
    "^(slope[0-9]+)$" = "\\1.weight1", "^field([0-9]+)[.]process$" = "process\\1.size",
    "^field([0-9]+)[.]tilt$" = "process\\1.tilt", "^field([0-9]+)[.]mode" = "process\\1.weight"
  ))
}

from_core <- function(draws) {
  rename_parameters(draws, c(
    "^(slope[0-9]+)[.]weight1$" = "\\1", "^process([0-9]+)[.]size$" = "field\\1.process",
    "^process([0-9]+)[.]tilt$" = "field\\1.tilt", "^process([0-9]+)[.]weight" = "field\\1.mode"
  ))
}

rename_parameters <- function(draws, changes) {
  for (old in names(changes)) colnames(draws$parameters) <- sub(old, changes[[old]], colnames(draws$parameters))
  draws
}
