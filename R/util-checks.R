# Checks of arguments. Each returns the value, and names the argument when it fails.

is_number <- function(value) is.numeric(value) && length(value) == 1 && is.finite(value)

check_count <- function(value, least = 1, most = Inf, name = deparse(substitute(value))) {
  if (!is_number(value) || value != round(value) || value < least) {
    abort("argument", ticked(name), " must be a whole number of at least ", least, ".")
  }
  check_limit(value, most, ticked(name))
  as.numeric(value)
}

check_between <- function(value, lower = 0, upper = Inf, name = deparse(substitute(value))) {
  if (!is_number(value) || value <= lower || value >= upper) {
    bounds <- paste0("above ", lower, if (is.finite(upper)) paste(" and below", upper))
    abort("argument", ticked(name), " must be one number ", bounds, ".")
  }
  as.numeric(value)
}

is_interval <- function(value) is.numeric(value) && is_number(diff(value)) && diff(value) > 0

check_range <- function(value, name = deparse(substitute(value))) {
  if (!is_interval(value) || value[1] <= 0) {
    abort("argument", ticked(name), " must be two positive numbers, the smaller first.")
  }
  as.numeric(value)
}

check_flag <- function(value, name = deparse(substitute(value))) {
  if (!isTRUE(value) && !isFALSE(value)) {
    abort("argument", ticked(name), " must be TRUE or FALSE.")
  }
  value
}

# As with `match.arg()`, a unique abbreviation will do.
check_choice <- function(value, choices, name = deparse(substitute(value))) {
  is_text <- is.character(value) && length(value) == 1
  if (!is_text || is.na(pmatch(value, choices))) {
    abort(
      "argument", ticked(name), " must be one of ", quoted(choices),
      if (is_text) paste0(", not ", quoted(value)), "."
    )
  }
  choices[pmatch(value, choices)]
}

# For a generic whose callers pass on arguments that have no bearing on a fit: refuses all but those.
check_other_dots <- function(harmless, ...) {
  given <- setdiff(c(...names(), character(...length()))[seq_len(...length())], harmless)
  if (length(given) > 0) {
    abort("argument", if (all(nzchar(given))) paste("Unknown argument", ticked(given)) else "Too many arguments", ".")
  }
}

# Refuses whatever reached the calling function's dots, and lists the arguments that it has.
check_dots <- function(...) {
  if (...length() > 0) {
    given <- setdiff(...names(), c("", NA))
    known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
    abort(
      "argument",
      if (length(given) > 0) paste("Unknown argument", ticked(given)) else "Too many arguments",
      ". The arguments are ", ticked(known), "."
    )
  }
}

is_whole <- function(x) abs(x - round(x)) < 1e-6
