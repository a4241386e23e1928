# Tidy tables, for broom.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @rdname toolchain
#' @exportS3Method generics::tidy
tidy.lark <- function(x, conf.int = TRUE, conf.level = 0.95, exponentiate = FALSE, ...) {
  check_dots(...)
  x <- open_fit(x)
  draws <- identified_draws(x)
  band <- unname(band_of(draws, check_between(conf.level, 0, 1)))
  if (check_flag(exponentiate)) {
    slopes <- ncol(family_draws(x)) + seq_len(ncol(slope_draws(x)))
    if (length(slopes) == 0) abort("argument", "`exponentiate` acts on `linear()` terms, and this fit has none.")
    band[slopes, ] <- exp(band[slopes, ])
  }
  table <- tibble::tibble(
    term = colnames(draws), estimate = band[, 1], std.error = unname(column_sds(draws)),
    conf.low = band[, 2], conf.high = band[, 3]
  )
  if (check_flag(conf.int)) table else table[1:3]
}

#' @rdname toolchain
#' @exportS3Method generics::glance
glance.lark <- function(x, ...) {
  check_dots(...)
  x <- open_fit(x)
  tibble::tibble(
    nobs = stats::nobs(x), chains = length(x$chains), draws = nrow(draw_index(x)),
    atoms = mean(rowSums(atom_counts(x))),
    sigma = if (takes_variance(x$family)) stats::sigma(x) else NA_real_,
    rhat = typical_rhat(x, training_rows(x), default_cores())
  )
}

#' @rdname toolchain
#' @exportS3Method generics::augment
augment.lark <- function(x, data = stats::model.frame(x), newdata = NULL, interval = "none",
                         conf.level = 0.95, type.predict = "response", type.residuals = "response", se_fit = FALSE,
                         ...) {
  check_dots(...)
  x <- open_fit(x)
  type <- check_choice(type.predict, c("response", "link"))
  if (all(!is.null(newdata), !missing(type.residuals))) {
    abort("argument", "`type.residuals` is for the training rows, so it cannot go with `newdata`.")
  }
  rows <- as.data.frame(if (is.null(newdata)) data else newdata, optional = TRUE)
  if (is.null(newdata) && !keeps_gaps(x, rows)) {
    x <- without_gaps(x)
    rows <- fitted_rows(x, rows)
  }
  exclude <- if (is.null(newdata)) "serial"
  result <- stats::predict(x, newdata, type = type, interval = interval, level = conf.level, exclude = exclude)
  has_band <- check_interval(interval, type) != "none"
  added <- added_columns(result, c(".fitted", if (has_band) c(".lower", ".upper")))
  if (check_flag(se_fit)) added <- cbind(added, added_columns(standard_errors(x, newdata, type), ".se.fit"))
  if (is.null(newdata) && (!has_several_means(x$family) || !missing(type.residuals))) {
    added <- cbind(added, added_columns(stats::residuals(x, type.residuals), ".resid"))
  }
  if (!is.null(x$family$classes)) {
    added$.class <- unname(warned_already(stats::predict(x, newdata, type = "class", exclude = exclude)))
  }
  rows <- rows[!names(rows) %in% c(names(added), "(fills)", "(holes)")]
  tibble::as_tibble(cbind(rows, added), .name_repair = "minimal")
}

# Under `na.exclude`, the whole data keep their incomplete rows.
keeps_gaps <- function(fit, data) {
  omitted <- stats::na.action(fit)
  inherits(omitted, "exclude") && nrow(data) == nrow(fit$frame) + length(omitted)
}

# The rows of `data` that the fit used.
fitted_rows <- function(fit, data) {
  if (nrow(data) == nrow(fit$frame)) {
    return(data)
  }
  rows <- match(rownames(fit$frame), rownames(data))
  if (anyNA(rows)) abort("argument", "`data` must hold the training rows. Give other rows as `newdata`.")
  data[rows, , drop = FALSE]
}

# A result of `predict()` as columns with these names. Each of several classes or pollutants adds its own to them.
added_columns <- function(result, names) {
  if (is.matrix(result) && length(names) == 1) result <- as.data.frame(result, optional = TRUE)
  columns <- function(values, suffix) stats::setNames(as.data.frame(unname(as.matrix(values))), paste0(names, suffix))
  if (is.list(result)) do.call(cbind, unname(Map(columns, result, paste0("_", names(result))))) else columns(result, "")
}

# nolint end
