# From a formula and data to a model frame, for training rows and for new ones.

# Evaluates the data arguments of `call` as `lm()` would. The blueprint holds what is needed to
# do the same for new rows.
read_training <- function(call, parsed, data, env = NULL) {
  data <- as_table(data)
  terms <- stats::terms(parsed$formula)
  arguments <- as.list(call)[intersect(c("weights", "subset", "offset", "na.action"), names(call))]
  if ("na.action" %in% names(arguments)) arguments$na.action <- eval(arguments$na.action, env)
  # The frame reports which rows of the data it kept.
  arguments$row <- call("seq_len", call("NROW", terms[[2]]))
  frame <- as_data_error(do.call(stats::model.frame, c(list(terms, data), arguments)))
  raw <- raw_columns(frame, call, data)
  frame[["(row)"]] <- NULL
  check_limit(nrow(frame), limits$rows, "The number of rows")
  for (name in names(frame)) {
    missing <- !stats::complete.cases(frame[[name]])
    refuse_rows(missing, rownames(frame), ticked(name), "missing, which `na.action` kept")
  }
  list(
    frame = detach_terms(frame), components = locate_components(parsed$components, terms, frame),
    blueprint = c(
      new_blueprint(attr(frame, "terms"), call$offset, data),
      list(label = parsed$label, formula = parsed$given, raw = raw)
    )
  )
}

# The columns behind terms such as `log(x)`, the offset and the weights, at the rows of the frame.
raw_columns <- function(frame, call, data) {
  terms <- attr(frame, "terms")
  value <- function(expression) suppressWarnings(eval(expression, data, environment(terms)))
  expressions <- c(Filter(is.call, as.list(attr(terms, "variables"))[-1]), call$offset, call$weights)
  names <- names_in(as.call(c(quote(list), Filter(is.language, expressions))))$variables
  names <- Filter(function(name) name %in% names(data) || exists(name, environment(terms)), names)
  rows <- NROW(value(terms[[2]]))
  raw <- frame[0]
  for (name in setdiff(names, names(frame))) {
    x <- value(as.name(name))
    if ((is.atomic(x) || inherits(x, "POSIXlt")) && NROW(x) == rows) {
      raw[[name]] <- if (is.matrix(x)) x[frame[["(row)"]], , drop = FALSE] else x[frame[["(row)"]]]
    }
  }
  raw
}

as_table <- function(data) if (is.null(data) || is.list(data) || is.environment(data)) data else as.data.frame(data)

# The terms hold the caller's environment. Without them, offsets need a column of their own.
detach_terms <- function(frame) {
  frame[["(offset)"]] <- as_data_error(stats::model.offset(frame))
  attr(frame, "terms") <- NULL
  frame
}

as_data_error <- function(code) {
  withCallingHandlers(code, simpleError = function(error) {
    abort("data", "The variables could not be read: ", conditionMessage(error))
  })
}

new_blueprint <- function(terms, offset, data) {
  env <- environment(terms)
  predictors <- stats::delete.response(terms)
  needs <- names_in(call("list", attr(predictors, "predvars"), if (is.language(offset)) offset))
  needs$functions <- union(needs$functions, names_in(terms[[2]])$functions)
  rows <- NROW(eval(terms[[2]], data, env))
  is_column <- function(name) NROW(eval(as.name(name), data, env)) == rows
  columns <- Filter(is_column, needs$variables)
  needs$variables <- setdiff(needs$variables, columns)
  environment(terms) <- capture(needs, env)
  values <- lapply(stats::setNames(nm = columns), function(name) eval(as.name(name), data, env))
  list(
    terms = terms, columns = columns, offset = if (is.language(offset)) offset,
    pooled = pooled_terms(attr(predictors, "predvars"), values, environment(terms))
  )
}

# The terms, such as `I(x - mean(x))`, whose value in one row changes when other rows are left out.
pooled_terms <- function(variables, values, env) {
  take <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
  is_pooled <- function(term) {
    whole <- eval(term, values, env)
    rows <- seq(1, max(1, 0.7 * NROW(whole)), by = 2)
    part <- try(eval(term, lapply(values[intersect(all.vars(term), names(values))], take, rows), env), silent = TRUE)
    !isTRUE(all.equal(as.vector(take(whole, rows)), as.vector(part)))
  }
  vapply(Filter(is_pooled, Filter(is.call, as.list(variables)[-1])), deparse1, "")
}

# The frame of new rows. Rows with NA stay in place.
read_new <- function(blueprint, newdata, with_response = FALSE) {
  if (!is.list(newdata) && is.null(colnames(newdata))) {
    abort("argument", "`newdata` must be a data frame.")
  }
  newdata <- as.data.frame(newdata, optional = TRUE)
  absent <- setdiff(c(blueprint$columns, if (with_response) all.vars(blueprint$terms[[2]])), names(newdata))
  if (length(absent) > 0) {
    abort("data", "`newdata` lacks the column ", ticked(absent), ".")
  }
  if (length(blueprint$pooled) > 0) {
    abort(
      "data", ticked(blueprint$pooled), " depends on the other rows, so it has no value for new ones. ",
      "Make it a column of the data, or use `scale()`."
    )
  }
  terms <- if (with_response) blueprint$terms else stats::delete.response(blueprint$terms)
  arguments <- list(terms, newdata, na.action = stats::na.pass)
  arguments$offset <- blueprint$offset
  detach_terms(as_data_error(do.call(stats::model.frame, arguments)))
}

frame_offset <- function(frame) {
  offset <- frame[["(offset)"]]
  if (is.null(offset)) numeric(nrow(frame)) else as_numbers(offset, "The offset", rownames(frame))
}

frame_weights <- function(frame) {
  check_weights(stats::model.weights(frame), rownames(frame))
}

check_weights <- function(weights, rows) {
  if (is.null(weights)) {
    return(rep(1, length(rows)))
  }
  weights <- as_numbers(weights, "`weights`", rows)
  refuse_rows(weights < 0, rows, "`weights`", "below zero")
  weights
}
