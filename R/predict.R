#' Predictions, fitted values and residuals
#'
#' Beyond the range of the data, the atoms that the data cannot see are drawn from the prior, so
#' bands widen. A row's prediction is repeatable and does not depend on the other rows, except
#' that a simultaneous band covers all the rows given.
#'
#' @param object A fit from [lark()].
#' @param newdata A data frame. `NULL` means the training rows. A row with NA gives NA.
#' @param type `"response"` for the expected response, which is a probability for a binary one;
#'   `"link"` for the linear predictor; `"terms"` for each component's part of it, centred on the
#'   training rows; `"class"` for the likeliest class; `"sigma"` for the errors' scale at unit weight.
#' @param interval `"none"`; `"credible"` (or `"confidence"`) for the function at each row;
#'   `"simultaneous"` for the function at all rows at once; `"prediction"` for a new observation.
#' @param level The probability of the interval.
#' @param weights The weights of new observations. By default they are one for `newdata`, and the
#'   fitted weights for the training rows.
#' @param summary `FALSE` gives every draw, and not their mean and interval.
#' @inheritParams lark
#' @return A vector of posterior means; with an interval, a matrix with columns `fit`, `lwr` and
#'   `upr`; with `summary = FALSE`, a matrix with one row for each draw. Terms come as in
#'   [stats::predict.lm()], with their `constant` as an attribute. With more than two classes there
#'   is a column for each class, or a list of such results; residuals are then a matrix too.
#' @examples
#' fit <- lark(dist ~ speed, cars, seed = 1)
#' predict(fit, data.frame(speed = c(10, 20, 30)), interval = "prediction", level = 0.9)
#' plot(fitted(fit), residuals(fit))
#' @export
predict.lark <- function(object, newdata = NULL, type = "response", interval = "none", level = 0.95,
                         weights = NULL, summary = TRUE, cores = getOption("mc.cores", 2L), ...) {
  check_dots(...)
  check_fit(object)
  check_flag(summary)
  type <- check_type(type, object)
  interval <- check_interval(interval, type)
  if (interval == "prediction" && object$family$name == "multiclass" || !summary && type == "class") {
    abort("argument", "Classes have no interval and no draws here. Use `simulate()`, or their probabilities.")
  }
  frame <- if (is.null(newdata)) object$frame else read_new(object$blueprint, newdata)
  design <- if (is.null(newdata)) training_design(object) else new_design(object, frame)
  if (!is.null(weights)) design <- new_design(object, frame, check_new_weights(weights, rownames(frame)))
  options <- list(
    summary = if (summary) intervals[[interval]] else "draws",
    level = check_between(level, 0, 1), cores = check_count(cores)
  )
  if (!summary) check_draws_size(object, frame)
  present <- function(result) {
    rownames(result) <- rownames(frame)
    if (is.null(newdata)) result <- stats::napredict(attr(frame, "na.action"), result)
    switch(options$summary, draws = t(result), mean = stats::setNames(c(result), rownames(result)), result)
  }
  by_class <- function(quantity, rescale = identity) {
    one <- function(which) present(rescale(predict_design(object, design, quantity, c(options, which = which))))
    join_classes(lapply(mean_predictors(object), one), object, options$summary)
  }
  switch(type,
    terms = predict_terms(object, design, options, present),
    class = likeliest_class(object, by_class("mean")),
    link = by_class("link", function(values) restore(values, object$response)),
    sigma = present(sqrt(object$response$weight) * predict_design(object, design, "mean", c(options, which = 2))),
    response = by_class(quantity_for(interval))
  )
}

check_draws_size <- function(fit, frame) {
  check_limit(nrow(frame) * nrow(draw_index(fit)), limits$values, "The number of rows times draws")
}

quantity_for <- function(interval) if (interval == "prediction") "observation" else "mean"

check_type <- function(type, fit) {
  type <- check_choice(type, c("response", "link", "terms", "class", "sigma"))
  if (type == "class" && is.null(fit$family$classes) || type == "sigma" && is.null(traits_of(fit$family)$transform)) {
    abort("argument", "The ", fit$family$name, " family has no `type = \"", type, "\"`.")
  }
  type
}

check_interval <- function(interval, type) {
  interval <- check_choice(interval, names(intervals))
  if (interval == "prediction" && type != "response" || interval != "none" && type == "class") {
    abort("argument", "There is no ", interval, " interval for `type = \"", type, "\"`.")
  }
  interval
}

likeliest_class <- function(fit, probability) {
  if (!is.matrix(probability)) probability <- cbind(1 - probability, probability)
  stats::setNames(fit$family$classes[max.col(probability, "first")], rownames(probability))
}

join_classes <- function(results, fit, summary) {
  if (length(results) == 1) {
    return(results[[1]])
  }
  names(results) <- levels(fit$family$classes)
  if (summary == "mean") do.call(cbind, results) else results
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

# Evaluates a design that may have incomplete rows, which get NA.
predict_design <- function(fit, design, quantity, options) {
  known <- stats::complete.cases(design$inputs, design$offset, design$weights)
  if (quantity %in% c("observation", "replicate")) known <- known & design$weights > 0
  axes <- unlist(lapply(fields_of(fit), axis_place))
  distance <- max(0, abs(design$inputs[known, axes] - 0.5) - 0.5)
  check_limit(distance, limits$distance, "A new row's distance from the data, over their range,")
  values <- do.call(evaluate, c(list(fit, design_rows(design, known), quantity), options))
  result <- values[match(seq_along(known), which(known)), , drop = FALSE]
  if (options$summary %in% c("pointwise", "simultaneous")) colnames(result) <- c("fit", "lwr", "upr")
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
  y <- read_response(frame, object$family)$y
  if (object$family$name == "multiclass") y <- outer(y + 1, mean_predictors(object), "==")
  -stats::fitted(object) + stats::naresid(attr(frame, "na.action"), y)
}
