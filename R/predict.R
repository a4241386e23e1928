#' Predictions, fitted values and residuals
#'
#' Beyond the range of the data, the atoms that the data cannot see are drawn from the prior, so
#' bands widen. A row's prediction is repeatable and does not depend on the other rows, except
#' that a simultaneous band covers all the rows given.
#'
#' @param object A fit from [lark()].
#' @param newdata A data frame. `NULL` means the training rows. A row with NA gives NA.
#' @param type `"response"` or `"link"`.
#' @param interval `"none"`; `"credible"` (or `"confidence"`) for the function at each row;
#'   `"simultaneous"` for the function at all rows at once; `"prediction"` for a new observation.
#' @param level The probability of the interval.
#' @param weights The weights of new observations. By default they are one for `newdata`, and the
#'   fitted weights for the training rows.
#' @param summary `FALSE` gives every draw, and not their mean and interval.
#' @inheritParams lark
#' @return A vector of posterior means; with an interval, a matrix with columns `fit`, `lwr` and
#'   `upr`; with `summary = FALSE`, a matrix with one row for each draw.
#' @examples
#' fit <- lark(dist ~ speed, cars, seed = 1)
#' predict(fit, data.frame(speed = c(10, 20, 30)), interval = "prediction", level = 0.9)
#' plot(fitted(fit), residuals(fit))
#' @export
predict.lark <- function(object, newdata = NULL, type = "response", interval = "none", level = 0.95,
                         weights = NULL, summary = TRUE, cores = getOption("mc.cores", 2L), ...) {
  check_dots(...)
  check_fit(object)
  check_choice(type, c("response", "link"))
  interval <- check_choice(interval, names(intervals))
  frame <- if (is.null(newdata)) object$frame else read_new(object$blueprint, newdata)
  if (!is.null(weights)) frame[["(weights)"]] <- check_new_weights(weights, rownames(frame))
  result <- predict_design(
    object, new_design(frame, object$scales),
    quantity = if (interval == "prediction") "observation" else "mean",
    summary = if (check_flag(summary)) intervals[[interval]] else "draws",
    level = check_between(level, 0, 1), cores = check_count(cores)
  )
  rownames(result) <- rownames(frame)
  if (is.null(newdata)) result <- stats::napredict(attr(frame, "na.action"), result)
  if (!summary) t(result) else if (interval == "none") stats::setNames(c(result), rownames(result)) else result
}

intervals <- c(
  none = "mean", credible = "pointwise", confidence = "pointwise", simultaneous = "simultaneous",
  prediction = "pointwise"
)

check_new_weights <- function(weights, rows) {
  if (!length(weights) %in% c(1, length(rows))) {
    abort("argument", "`weights` must have one value, or one for each row.")
  }
  check_weights(rep_len(weights, length(rows)), rows)
}

# Predicts in the data's units, with NA at incomplete rows.
predict_design <- function(fit, design, quantity, summary, ...) {
  known <- stats::complete.cases(design$inputs, design$offset, design$weights)
  if (quantity == "observation") known <- known & design$weights > 0
  distance <- max(0, abs(design$inputs[known, ] - 0.5) - 0.5)
  check_limit(distance, limits$distance, "A new row's distance from the data, over their range,")
  values <- restore(evaluate(fit, design_rows(design, known), quantity, summary, ...), fit$scales$response)
  result <- values[match(seq_along(known), which(known)), , drop = FALSE]
  if (summary %in% c("pointwise", "simultaneous")) colnames(result) <- c("fit", "lwr", "upr")
  result
}

#' @rdname predict.lark
#' @export
fitted.lark <- function(object, summary = TRUE, ...) {
  check_dots(...)
  stats::predict(object, summary = summary)
}

#' @rdname predict.lark
#' @export
residuals.lark <- function(object, ...) {
  check_dots(...)
  frame <- check_fit(object)$frame
  -stats::fitted(object) + stats::naresid(attr(frame, "na.action"), frame_response(frame))
}
