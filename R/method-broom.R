# Tidy tables, for broom.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @rdname toolchain
#' @exportS3Method generics::tidy
tidy.lark <- function(x, conf.int = TRUE, conf.level = 0.95, ...) {
  draws <- identified_draws(check_fit(x))
  band <- unname(band_of(draws, check_between(conf.level, 0, 1)))
  table <- tibble::tibble(
    term = colnames(draws), estimate = band[, 1], std.error = unname(apply(draws, 2, stats::sd)),
    conf.low = band[, 2], conf.high = band[, 3]
  )
  if (check_flag(conf.int)) table else table[1:3]
}

#' @rdname toolchain
#' @exportS3Method generics::glance
glance.lark <- function(x, ...) {
  tibble::tibble(
    nobs = stats::nobs(x), chains = length(x$chains), draws = nrow(draw_index(x)),
    atoms = mean(rowSums(field_draws(x, "atoms"))),
    sigma = if ("sigma" %in% colnames(family_draws(x))) stats::sigma(x) else NA_real_,
    rhat = typical_rhat(x, sampler_data(x), default_cores())
  )
}

#' @rdname toolchain
#' @exportS3Method generics::augment
augment.lark <- function(x, data = stats::model.frame(x), newdata = NULL, interval = "none",
                         conf.level = 0.95, ...) {
  # Rows that `na.exclude` left out stay out, so that results line up with the model frame.
  x$frame <- structure(check_fit(x)$frame, na.action = NULL)
  rows <- if (!is.null(newdata)) newdata else if (nrow(data) == nrow(x$frame)) data else data[rownames(x$frame), ]
  result <- stats::predict(x, newdata, interval = interval, level = conf.level)
  is_plural <- is.list(result) || check_interval(interval, "response") == "none" && is.matrix(result)
  if (is_plural && !is.list(result)) result <- as.data.frame(result, optional = TRUE)
  columns <- function(values, suffix) {
    values <- as.matrix(values)
    stats::setNames(as.data.frame(values), paste0(c(".fitted", ".lower", ".upper")[seq_len(ncol(values))], suffix))
  }
  added <- if (is_plural) Map(columns, result, paste0("_", names(result))) else list(columns(result, ""))
  added <- do.call(cbind, unname(added))
  if (is.null(newdata) && !is_plural) added$.resid <- read_response(x$frame, x$family)$y - added$.fitted
  if (!is.null(x$family$classes)) added$.class <- unname(stats::predict(x, newdata, type = "class"))
  tibble::as_tibble(cbind(as.data.frame(rows, optional = TRUE), added), .name_repair = "minimal")
}

# nolint end
