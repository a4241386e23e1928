# Every error has class `lark_error` and one that says whose fault it is: `argument`, `data`,
# `limit`, `fit`, `engine` or `worker`. Messages are pasted, never formatted, since they hold users' text.

abort <- function(kind, ..., data = list()) {
  class <- c(paste0("lark_error_", kind), "lark_error")
  stop(do.call(errorCondition, c(list(paste0(...), class = class), data), quote = TRUE))
}

warn <- function(kind, ...) {
  warning(warningCondition(paste0(...), class = c(paste0("lark_warning_", kind), "lark_warning")))
}

ticked <- function(names) paste0("`", names, "`", collapse = ", ")

quoted <- function(values) paste0("\"", values, "\"", collapse = ", ")

with_commas <- function(number) format(number, big.mark = ",", scientific = FALSE, trim = TRUE)

counted <- function(count, noun) paste0(with_commas(count), " ", noun, if (count != 1) "s")

# Refuses the rows where `bad` is true, giving their count and the first one's name.
refuse_rows <- function(bad, rows, what, cause) {
  bad <- which(bad)
  if (length(bad) > 0) {
    abort(
      "data", what, " has ", counted(length(bad), "value"), " ", cause,
      "; the first is in row ", rows[bad[1]], "."
    )
  }
}
