# Stored draws by the names, and in the units, that the core's terms declare.

# Two tables: of the `parameters` of a draw, and of those that the `atoms` of each `generator` have of their own. A
# row has a `name` and perhaps an `index`, its `term` and its `owner` within that, where it is `shown`, and the
# `unit` that takes it to the scale of the data. A parameter is stored under its `column`, and an atom's under its
# `path`.
declared <- function(fit) {
  links <- rep(fit$response$scale, max(all_predictors(fit), mean_predictors(fit)))
  for (component in core_components(fit)) links[component$predictor] <- unit_of(fit, component)
  scales <- list(links = links, weight = fit$response$weight, inputs = vapply(fit$inputs, `[[`, 1, "scale"))
  found <- unwrap(rust_parameters(list(model = model_spec(fit), scales = scales)))
  list(parameters = list2DF(found$parameters), atoms = list2DF(c(found$atoms, list(generator = found$generators))))
}

# The rows of such a table whose columns each have one of the given values.
rows_with <- function(table, ...) table[Reduce(`&`, Map(`%in%`, table[names(list(...))], list(...))), ]

# The draws of some rows of declared parameters, as a list of named columns.
declared_draws <- function(fit, rows) {
  stats::setNames(Map(function(column, unit) stored(fit, column) * unit, rows$column, rows$unit), rows$name)
}

# The same for those parameters of a component or a Gaussian part that `...` picks.
term_draws <- function(fit, term, ...) declared_draws(fit, rows_with(declared(fit)$parameters, term = term$name, ...))

# What a field's stored `atoms` have of their own, as a list of named columns. An atom is NA where its generator
# lacks the parameter.
own_columns <- function(fit, component, atoms, ...) {
  rows <- rows_with(declared(fit)$atoms, term = component$name, ...)
  lapply(split(rows, factor(rows$path, unique(rows$path))), function(own) {
    unname(atoms[, own$path[1]]) * own$unit[match(atoms[, "generator"], own$generator)]
  })
}
