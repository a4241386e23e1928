# The response: as numbers, and on the engine's scale.

response_name <- function(frame) paste("The response", ticked(names(frame)[1]))

# The response as numbers, and the weights. A censored reading becomes its limit, and `upper` is the most that it can
# be. `unit` is the size of each row's pollutant.
read_response <- function(frame, family) {
  response <- response_numbers(family, frame)
  group <- group_of(frame, family)
  censoring <- censoring_of(response$y, group, family$detector)
  limits <- family$detector
  y <- ifelse(censoring < 0, limits$lower[group], ifelse(censoring > 0, limits$upper[group], response$y))
  check_response(family, y, response$weights, function(is_bad, reason) {
    cause <- paste0("that this family cannot have (", reason, ")")
    refuse_rows(response$weights > 0 & is_bad, rownames(frame), response_name(frame), cause)
  })
  if (!has_times(family)) response[c("y", "censoring", "upper")] <- list(y, censoring, replace(y, censoring > 0, Inf))
  c(response, list(unit = c(family$groups$units, 1)[group]))
}

# The link is `centre + scale * eta` for the engine's eta, whose offset includes `shift`. `size` and `spread` are
# about the standard deviation and the range of eta, and `top` is its largest value. Absurd readings set none of
# these, but `reach` is the range with them. `unit_log` is the change in eta that multiplies the mean by e, under a
# log link. `noise` is the pilot estimate of sigma, and `fineness` is one, or less in proportion where that is far
# below `size`. `positive` asks that eta stay above zero. `columns` names the predictors.
learn_response_scale <- function(frame, family, positive, columns) {
  response <- read_response(frame, family)
  used <- response$weights > 0
  frame <- frame[used, , drop = FALSE]
  rows <- list(
    y = (response$y / response$unit)[used], readings = response$y[used], weights = response$weights[used],
    censoring = response$censoring[used], upper = response$upper[used], offset = frame_offset(frame), frame = frame,
    columns = columns
  )
  if (is_constant(modelled_response(family, rows$y) - if (family$is_located) rows$offset else 0)) {
    abort("data", response_name(frame), " is constant.")
  }
  weight <- if (family$has_scale) mean(rows$weights * variance_weights(frame)) else 1
  c(predictor_scale(family, rows, positive), weight = weight, rows = sum(used))
}

#' @export
predictor_scale.lark_family <- function(family, rows, positive) {
  x <- predictor_matrix(rows$frame[rows$columns])
  absurd <- absurd_readings(rows$y, rows$offset, x, family)
  if (!family$expects_outliers) {
    absurd <- absurd & length(unique(rows$readings[absurd])) <= read_defaults$far_values
    warn_of_absurd(absurd, rows$frame)
  }
  # Under Student errors such a reading says nothing about the function. Yet it would force the heaviest tails
  # on all other rows, and so shrink sigma. So the sampler does not see it. Names find its row in any fold.
  ignored <- if (family$expects_outliers) list(ignored = rownames(rows$frame)[absurd])
  c(number_scale(rows$y, rows$weights, rows$offset, x, !absurd, family, positive), ignored)
}

# A reading that its offset explains is not absurd. One whose logarithm has the errors may also be absurdly small.
absurd_readings <- function(y, offset, x, family) {
  if (family$link == "identity") {
    return(is_absurd(y - offset, x))
  }
  is_huge <- is_absurd(y, x) & is_absurd(y / exp(offset - mean(offset)), x)
  if (family$is_located) is_huge | is_absurd(log(y) - offset, x) else is_huge
}

is_constant <- function(x) min(x) == max(x)

# The scale of a response that is a number, from its `ordinary` rows.
number_scale <- function(y, weights, offset, x, ordinary, family, positive) {
  is_log <- family$link == "log"
  rough <- (if (is_log) log(y + if (family$has_scale) 0 else model_defaults$half_count / weights) else y) - offset
  scale <- if (family$is_located || !is_log) {
    identity_scale(rough[ordinary], positive && !is_log)
  } else {
    log_scale(rough[ordinary], log(stats::weighted.mean(y[ordinary], weights[ordinary])), offset[ordinary])
  }
  if (is_log) scale$unit_log <- 1 / scale$scale
  scale$size <- min(scale$size, scale$unit_log)
  scale$reach <- max(scale$spread, if (!family$expects_outliers) diff(range(rough)) / scale$scale)
  # Noise that grows with a positive mean has no one size.
  if (family$is_located || is_log) {
    noise <- pilot_noise(rough[ordinary] / (scale$size * scale$scale), x[ordinary, , drop = FALSE])
    scale$noise <- noise * scale$size
    scale$fineness <- min(1, noise / model_defaults$fine_noise)
  }
  c(scale, top = max(abs(y[ordinary])) / scale$scale)
}

identity_scale <- function(y, positive) {
  if (positive && mean(y) <= 0) {
    abort("data", "A positive prior makes the mean positive, but the response averages below zero.")
  }
  spread <- max(y) - min(y)
  scale <- spread * stats::sd(y / spread)
  centre <- if (positive) 0 else mean(y)
  list(centre = centre, scale = scale, shift = 0, size = 1, spread = spread / scale, positive = positive)
}

log_scale <- function(logs, level, offset) {
  list(
    centre = 0, scale = 1, shift = level - mean(offset), positive = FALSE,
    size = max(model_defaults$least_log_size, stats::sd(logs)),
    spread = max(diff(range(logs)), model_defaults$sparse_spread * min(1, exp(-level / 2)))
  )
}

# The rows of the model frame that have weight.
used_frame <- function(fit) fit$frame[read_response(fit$frame, fit$family)$weights > 0, , drop = FALSE]
