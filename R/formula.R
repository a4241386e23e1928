# Reads a formula as a list of components: fields and linear terms.

# `y ~ a + b + field(c) + linear(d)` has three components. `formula` in the result names every
# variable plainly, for `model.frame()`, and each component's `variables` are expressions of it.
read_formula <- function(formula, variance, data) {
  data <- as_table(data)
  terms <- read_terms(check_formula(formula), data)
  components <- read_components(terms, "mean")
  if (!is.null(variance)) {
    if (!inherits(variance, "formula") || length(variance) != 2) {
      abort("argument", "`variance` must be a formula with no response, such as `~ x`.")
    }
    variance <- stats::as.formula(call("~", formula[[2]], variance[[2]]), environment(variance))
    components <- c(components, read_components(read_terms(variance, data), "variance"))
  }
  parsed <- flatten_formula(formula, components, as.list(attr(terms, "variables"))[1 + attr(terms, "offset")])
  `[[<-`(parsed, "given", `attributes<-`(terms, NULL))
}

check_formula <- function(formula) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort("argument", "`formula` must be a formula with a response, such as `y ~ x`.")
  }
  formula
}

# The one predictor of an application's formula.
sole_predictor <- function(formula, data, example) {
  parsed <- read_formula(formula, NULL, data)
  predictor <- parsed$components[[1]]$variables
  if (length(predictor) != 1 || !identical(parsed$formula[[3]], predictor[[1]])) {
    abort("argument", "`formula` takes one predictor here, as in `", example, "`.")
  }
  predictor
}

flatten_formula <- function(formula, components, offsets = NULL) {
  own <- function(component) c(component$variables, unlist(component$extras, use.names = FALSE))
  variables <- c(unique(do.call(c, lapply(components, own))), offsets)
  if (any(vapply(variables, identical, NA, formula[[2]]))) {
    abort("argument", "The response cannot also be a predictor.")
  }
  check_limit(length(variables), limits$predictors, "The number of predictors")
  given <- `attributes<-`(formula, NULL)
  formula[[3]] <- fold_calls("+", variables)
  list(formula = formula, components = components, label = deparse1(given), given = given)
}

read_terms <- function(formula, data) {
  terms <- as_data_error(stats::terms(formula, specials = c("s", "te", "ti"), data = data))
  if (any(attr(terms, "order") > 1) || !is.null(unlist(attr(terms, "specials")))) {
    abort(
      "argument", "lark finds shapes and interactions itself, so a formula has no `:`, `*` or `s()`. ",
      "Write `y ~ a + b` for one function of both, or `y ~ field(a) + field(b)` for a sum of two."
    )
  }
  if (attr(terms, "intercept") == 0) {
    abort("argument", "The model always has an intercept. Remove `0 +` or `- 1` from the formula.")
  }
  if (length(attr(terms, "term.labels")) == 0) {
    abort("argument", "The formula needs a predictor, as in `y ~ x`.")
  }
  terms
}

# `role` says whether the components belong to the mean or to the log variance.
read_components <- function(terms, role) {
  expressions <- as.list(attr(terms, "variables"))[1 + which(rowSums(attr(terms, "factors")) > 0)]
  is_special <- vapply(expressions, function(term) is_call_to(term, c("field", "linear")), NA)
  components <- lapply(expressions[is_special], read_special, env = environment(terms))
  if (!all(is_special)) {
    components <- c(list(list(type = "field", variables = expressions[!is_special])), components)
  }
  lapply(components, c, role = role)
}

is_call_to <- function(expression, names) is.call(expression) && deparse1(expression[[1]]) %in% names

# The arguments of `field()`: those that are values, and those that name variables.
field_options <- c("kernel", "prior", "period", "name", "lonlat", "cycle")
field_extras <- c("at", "wind", "mark", "by")

# `c(a, b)`, `cbind(a, b)` or `a + b` as a list of variables.
listed_variables <- function(expression) {
  if (!is_call_to(expression, c("c", "cbind", "list", "+", "~"))) {
    return(if (!is.null(expression)) list(expression))
  }
  do.call(c, unname(lapply(as.list(expression)[-1], listed_variables)))
}

read_special <- function(term, env) {
  type <- as.character(term[[1]])
  arguments <- as.list(term)[-1]
  is_option <- nzchar(c(names(arguments), character(length(arguments)))[seq_along(arguments)])
  known <- if (type == "field") c(field_options, field_extras)
  unknown <- setdiff(names(arguments)[is_option], known)
  if (length(unknown) > 0) {
    abort(
      "argument", "Unknown argument ", ticked(unknown), " in `", type, "()`.",
      if (type == "field") paste0(" The arguments are ", ticked(known), ".")
    )
  }
  variables <- unname(arguments[!is_option])
  is_operator <- vapply(variables, is_call_to, NA, c("+", "-", "*", "/", ":", "^", "%in%", "(", "offset"))
  extras <- lapply(arguments[intersect(field_extras, names(arguments))], listed_variables)
  if (length(c(variables, extras$at)) == 0 || any(is_operator) || "." %in% unlist(lapply(variables, all.vars))) {
    abort("argument", "List the variables of `", type, "()` with commas, and put arithmetic inside `I()`.")
  }
  options <- lapply(arguments[intersect(field_options, names(arguments))], eval, envir = env)
  c(list(type = type, variables = unique(variables), extras = extras), options)
}

# Gives each component the names of its columns in the frame, in place of its expressions.
locate_components <- function(components, terms, frame) {
  variables <- as.list(attr(terms, "variables"))[-1]
  lapply(components, function(component) {
    columns <- function(expressions) names(frame)[match(expressions, variables)]
    component$columns <- columns(component$variables)
    component$extras <- Filter(length, lapply(component$extras, columns))
    component[names(component) != "variables"]
  })
}

fold_calls <- function(operator, calls) Reduce(function(left, right) call(operator, left, right), calls)
