# Columns with a class of their own. Each is read by its meaning and not by its storage, or is refused.

# Classes whose stored numbers are the values themselves.
transparent_classes <- c(
  "AsIs", "numeric", "double", "integer", "logical", "matrix", "array", "table", "xtabs", "ts", "mts", "zoo", "zooreg",
  "labelled", "Duration", "pillar_num", "pillar_vctr", "vctrs_vctr", "poly", "bs", "ns", "basis", "rms"
)

# The methods of a class exist only once its package is loaded, which reading saved data does not do.
load_methods <- function(package, what) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("data", what, " can be read only with the ", package, " package. Install it.")
  }
}

# A variable that a formula can compute with: 64-bit integers become doubles, and declared missing codes NA.
computable <- function(x, what) {
  if (inherits(x, "units")) load_methods("units", what)
  if (inherits(x, "integer64") && !isS4(x)) {
    load_methods("bit64", what)
    return(structure(bit64::as.double.integer64(x), dim = dim(x), dimnames = dimnames(x)))
  }
  if (inherits(x, c("haven_labelled_spss", "labelled_spss"))) {
    values <- unclass(x)
    ends <- attr(x, "na_range")
    is_declared <- values %in% attr(x, "na_values")
    if (!is.null(ends)) is_declared <- is_declared | values >= ends[1] & values <= ends[2]
    return(`oldClass<-`(replace(values, which(is_declared), NA), oldClass(x)))
  }
  x
}

# A column as numbers, logicals, text, a factor, dates, times or durations.
plain_column <- function(x, what) {
  x <- computable(x, what)
  if (inherits(x, c("units", "haven_labelled", "labelled_spss"))) {
    return(without_class(x))
  }
  unknown <- setdiff(c(oldClass(x), if (is.complex(x) || is.raw(x)) typeof(x)), transparent_classes)
  if (length(unknown) > 0 && !column_kind(x) %in% c("text", "date", "date-time", "duration")) {
    abort(
      "data", what, " has the class ", quoted(unknown[1]), ", which lark cannot read. ",
      "Give it as plain numbers, a factor, dates or times."
    )
  }
  # Even a harmless class changes how some functions read values, as `I()` does for `%in%` in R 4.5.
  if (is.object(x) && is.atomic(x) && length(unknown) == 0) without_class(x) else x
}

without_class <- function(x) structure(as.vector(unclass(x)), dim = dim(x), dimnames = dimnames(x))

# The variables of some expressions, from the data or else from `env`.
find_variables <- function(expressions, data, env) {
  names <- unique(unlist(lapply(expressions, all.vars)))
  scope <- if (is.environment(data)) data else list2env(as.list(data)[intersect(names, names(data))], parent = env)
  Filter(Negate(is.null), mget(names, scope, ifnotfound = list(NULL), inherits = TRUE))
}

# The data and the environment in which a formula finds those variables in computable form.
computable_scope <- function(variables, data, env) {
  variables <- Filter(is.object, variables)
  values <- Map(computable, variables, lapply(names(variables), ticked))
  values <- values[!as.logical(Map(identical, values, variables))]
  if (length(values) == 0) {
    return(list(data = data, env = env))
  }
  if (is.environment(data)) {
    return(list(data = list2env(values, parent = data), env = env))
  }
  if (is.data.frame(data)) data <- as.data.frame(data)
  is_column <- names(values) %in% names(data)
  for (name in names(values)[is_column]) data[[name]] <- values[[name]]
  list(data = data, env = list2env(values[!is_column], parent = env))
}

# What gives a variable's numbers their meaning: its unit, its time zone, or the names of its columns.
measure_of <- function(x) {
  list(
    unit = if (inherits(x, "units")) attr(x, "units"), duration = if (inherits(x, "difftime")) units(x),
    zone = if (inherits(x, "POSIXct")) attr(x, "tzone"), columns = if (is.matrix(x)) colnames(x)
  )
}

# A new variable in the measure that it had in training. Bare numbers are taken to be in the training unit.
in_measure <- function(x, measure, what) {
  x <- computable(x, what)
  if (inherits(x, "units") || !is.null(measure$unit) && is.numeric(x)) x <- in_unit(x, measure$unit, what)
  if (inherits(x, "difftime") && !is.null(measure$duration)) {
    x <- `units<-`(.difftime(as.numeric(x), units(x)), measure$duration)
  }
  if (inherits(x, "POSIXct") && !is.null(measure$zone)) attr(x, "tzone") <- measure$zone
  if (is.matrix(x)) in_column_order(x, measure$columns) else x
}

in_unit <- function(x, unit, what) {
  if (is.null(unit)) {
    abort("data", what, " has units here, but had none in training. Give it as it was given then.")
  }
  load_methods("units", what)
  tryCatch(units::set_units(x, unit, mode = "standard"), error = function(error) {
    abort("data", what, " was in ", as.character(unit), " in training: ", conditionMessage(error))
  })
}

in_column_order <- function(x, columns) {
  order <- match(columns, colnames(x))
  if (identical(sort(order, na.last = TRUE), seq_len(ncol(x)))) x[, order, drop = FALSE] else x
}

# New data with each variable of the fit in its training measure. One that is `unmeasured` is taken as it comes.
in_training_measures <- function(blueprint, newdata) {
  # A matrix in a plain list is one variable, which `as.data.frame()` would split.
  if (is.list(newdata) && !is.object(newdata)) newdata <- lapply(newdata, function(x) if (is.matrix(x)) I(x) else x)
  newdata <- as.data.frame(newdata, optional = TRUE)
  for (name in intersect(union(blueprint$columns, names(blueprint$measures)), names(newdata))) {
    measure <- if (name %in% blueprint$unmeasured) measure_of(newdata[[name]]) else blueprint$measures[[name]]
    if (is.object(newdata[[name]]) || length(measure) > 0) {
      newdata[[name]] <- in_measure(newdata[[name]], measure, ticked(name))
    }
  }
  newdata
}

measures_of <- function(variables) lapply(variables, function(x) Filter(length, measure_of(x)))

# An offset is added to the response's mean as a bare number, so one in minutes cannot serve a response in hours.
check_offset_unit <- function(offset, response) {
  if (inherits(offset, "units") && inherits(response, "units") && units(offset) != units(response)) {
    units <- c(units::deparse_unit(offset), units::deparse_unit(response))
    if (units::ud_are_convertible(units[1], units[2])) {
      abort("data", "The offset is in ", units[1], " and the response in ", units[2], ". Give them one unit.")
    }
  }
}
