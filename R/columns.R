# Columns as users have them, read as plain numbers.

column_kind <- function(x) {
  if (inherits(x, "Date")) {
    "date"
  } else if (inherits(x, "POSIXt")) {
    "date-time"
  } else if (inherits(x, "difftime")) {
    "duration"
  } else if (is.character(x) || is.factor(x)) {
    "text"
  } else if (is.numeric(x) || is.logical(x)) {
    "number"
  } else {
    class(x)[1]
  }
}

is_categorical <- function(x) NCOL(x) == 1 && (column_kind(x) == "text" || is.logical(x))

# Days for dates, seconds for times and durations. `what` and `rows` serve the messages.
as_numbers <- function(x, what, rows) {
  kind <- column_kind(x)
  if (kind == "text") {
    abort("data", what, " is text, not numbers. ", text_advice(as.character(x)))
  }
  if (NCOL(x) != 1 || !kind %in% c("number", "date", "date-time", "duration")) {
    abort("data", what, " must be one column of numbers, dates or times.")
  }
  values <- if (kind == "duration") as.numeric(x, units = "secs") else as.numeric(x)
  refuse_rows(is.infinite(values), rows, what, "that are infinite, perhaps from `log(0)` or a division by zero")
  values
}

# Says why a column that should be numeric was probably read as text.
text_advice <- function(x) {
  x <- trimws(x[!is.na(x)])
  odd <- x[is.na(suppressWarnings(as.numeric(x)))]
  if (length(odd) == 0) {
    return("Its values look like numbers: convert them with `as.numeric(as.character())`.")
  }
  cause <- if (grepl("^[0-9]{1,4}[-/.][[:alnum:]]{1,3}[-/.][0-9]{1,4}", odd[1])) {
    "is a date: convert the column with `as.Date()` or `as.POSIXct()`."
  } else if (grepl("^-?[0-9.]*,[0-9]", odd[1])) {
    "has a comma: read the file with `dec = \",\"`, or remove the thousands separators."
  } else if (grepl("^[<>]", odd[1])) {
    "marks a detection limit: replace it with a number or NA."
  } else {
    "is not a number: if it marks a missing value, list it in `na.strings`."
  }
  paste("The value", quoted(odd[1]), cause)
}

# Numbers as the class of `prototype`: the inverse of `as_numbers()`.
as_class_of <- function(values, prototype) {
  switch(column_kind(prototype),
    "date" = .Date(values),
    "date-time" = .POSIXct(values, attr(prototype, "tzone")),
    "duration" = `units<-`(.difftime(values, "secs"), units(prototype)),
    values
  )
}

# The levels in use, in an order that does not depend on the locale.
text_levels <- function(x) if (is.factor(x)) levels(droplevels(x)) else sort(unique(x), method = "radix")

# The levels of a predictor, unless it looks like numbers or dates that were read as text.
predictor_levels <- function(x, name) {
  levels <- as.character(text_levels(x))
  looks_numeric <- mean(grepl("^ *[<>=+-]* *[0-9.,]*[0-9][0-9.,:/ eE%+TZ-]*$", levels)) > 0.5
  if (looks_numeric && length(levels) > (if (is.factor(x)) 30 else 10) && !is.ordered(x)) {
    abort("data", ticked(name), " is text, not numbers. ", text_advice(levels))
  }
  if (length(levels) > 30 && length(levels) > 0.9 * length(x)) {
    abort("data", ticked(name), " has a different text in nearly every row. If it is a label, leave it out.")
  }
  check_limit(length(levels), limits$levels, paste("The number of levels of", ticked(name)))
  levels
}
