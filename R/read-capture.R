# Keeps a fit free of its caller's workspace, yet able to predict in a new session.

# An environment that holds only the objects that `names` refer to in `env`. `open` lists the
# functions whose copy is under way, so that recursive ones end.
capture <- function(names, env, open = list(), parent = baseenv()) {
  kept <- new.env(parent = parent)
  found <- function(names, mode) mget(names, env, mode, ifnotfound = list(NULL), inherits = TRUE)
  objects <- c(found(names$variables, "any"), found(names$functions, "function"))
  for (name in unique(names(objects))) {
    known <- c(list(NULL, get0(name, baseenv())), open)
    if (!any(vapply(known, identical, NA, objects[[name]]))) {
      kept[[name]] <- detach_function(objects[[name]], open, kept)
    }
  }
  kept
}

# A user's function, with only what it needs of its environment. Anything else stays as it is.
detach_function <- function(object, open, parent) {
  if (typeof(object) != "closure" || isNamespace(environment(object))) {
    return(object)
  }
  needs <- codetools::findGlobals(object, merge = FALSE)
  copy <- utils::removeSource(object)
  environment(copy) <- capture(needs, environment(object), c(open, object), parent)
  copy
}

# The functions and variables that an expression names.
names_in <- function(expression) {
  codetools::findGlobals(as.function(list(expression), envir = baseenv()), merge = FALSE)
}

# `do.call()` puts whole objects into a call. Each gives way to its argument's name.
slim_call <- function(call, name) {
  slim <- function(value, argument) {
    if (inherits(value, "formula")) attributes(value) <- NULL
    is_small <- is.language(value) || !is.recursive(value) && length(value) <= 1
    if (is_small) value else as.name(argument)
  }
  as.call(c(as.name(name), Map(slim, as.list(call)[-1], names(call)[-1])))
}
