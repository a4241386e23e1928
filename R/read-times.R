# A `Surv()` response. The frame holds it as a plain matrix of the ends between which each time lies, so a saved fit
# needs no package. An exact time has equal ends, and an open end is infinite.

time_ends <- c("(from)", "(to)")

is_times <- function(x) identical(colnames(x), time_ends)

# The frame, with any such response in that form.
with_plain_times <- function(frame) {
  if (!inherits(frame[[1]], "Surv")) {
    return(frame)
  }
  type <- attr(frame[[1]], "type")
  if (!type %in% c("right", "left", "interval")) {
    abort(
      "data", response_name(frame), " has late entries or several states. lark takes one time for each row, censored ",
      "on the right, on the left or in an interval."
    )
  }
  x <- unclass(frame[[1]])
  time <- as_numbers(x[, 1], response_name(frame), rownames(frame))
  # The codes of intervals are 0 for a time censored on the right, 1 if exact, 2 on the left and 3 on both sides.
  code <- if (type == "left") 2 - x[, "status"] else x[, "status"]
  ends <- cbind(ifelse(code == 2, -Inf, time), ifelse(code == 0, Inf, ifelse(code == 3, x[, 2], time)))
  frame[[1]] <- matrix(ends, ncol = 2, dimnames = list(NULL, time_ends))
  frame
}

# The way back.
as_surv <- function(ends) {
  load_methods("survival", "A censored response")
  is_event <- ends[, 1] == ends[, 2]
  if (all(is_event | ends[, 2] == Inf, na.rm = TRUE)) {
    return(survival::Surv(ends[, 1], is_event))
  }
  survival::Surv(ends[, 1], ends[, 2], type = "interval2")
}
