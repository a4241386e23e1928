# The response: as numbers, and on the engine's scale.

response_name <- function(frame) paste("The response", ticked(names(frame)[1]))

# The response as numbers, and the weights. Binomial counts become shares of their trials, and a
# censored reading becomes its limit. `unit` is the size of each row's pollutant.
read_response <- function(frame, family) {
  y <- frame[[1]]
  rows <- rownames(frame)
  weights <- frame_weights(frame)
  if (is.factor(family$classes)) {
    y <- level_codes(frame, list(name = names(frame)[1], levels = as.character(family$classes))) - 1
  } else if (family$name == "binomial" && NCOL(y) == 2) {
    counts <- vapply(1:2, function(i) as_numbers(y[, i], response_name(frame), rows), weights)
    refuse_rows(rowSums(counts < 0 | !is_whole(counts)) > 0, rows, response_name(frame), "that is not a pair of counts")
    weights <- weights * rowSums(counts)
    y <- counts[, 1] / pmax(1, rowSums(counts))
  }
  y <- as_numbers(if (column_kind(y) == "duration") as.numeric(y) else y, response_name(frame), rows)
  group <- group_of(frame, family)
  censoring <- censoring_of(y, group, family$detector)
  y <- ifelse(censoring < 0, family$detector$lower[group], ifelse(censoring > 0, family$detector$upper[group], y))
  traits <- traits_of(family)
  if (!is.null(traits$allows)) {
    refuse_rows(weights > 0 & !traits$allows(y, weights), rows, response_name(frame), traits$cause)
  }
  list(y = y, weights = weights, censoring = censoring, unit = c(family$groups$units, 1)[group])
}

# The link is `centre + scale * eta` for the engine's eta, whose offset includes `shift`. `size` and `spread` are
# about the standard deviation and the range of eta, and `top` is its largest value. Absurd readings set none of
# these, but `reach` is the range with them. `unit_log` is the change in eta that multiplies the mean by e, under a
# log link. `fineness` is one, and less in proportion where the noise is under 1/32 of `size`. `positive` asks
# that eta stay above zero. `columns` names the predictors.
learn_response_scale <- function(frame, family, positive, columns) {
  response <- read_response(frame, family)
  used <- response$weights > 0
  frame <- frame[used, , drop = FALSE]
  y <- (response$y / response$unit)[used]
  weights <- response$weights[used]
  offset <- frame_offset(frame)
  transform <- traits_of(family)$transform
  if (is_constant(if (is.null(transform)) y else transform(y) - offset)) {
    abort("data", response_name(frame), " is constant.")
  }
  scale <- if (is.null(family$classes)) {
    x <- predictor_matrix(frame[columns])
    absurd <- absurd_readings(y, offset, x, family)
    if (!isTRUE(traits_of(family)$expects_outliers)) {
      # Slips are few, and codes repeat. Many different far readings are a feature, such as a daily spike.
      absurd <- absurd & length(unique(response$y[used][absurd])) <= 3
      warn_of_absurd(absurd, frame)
    }
    # Under Student errors such a reading says nothing about the function. Yet it would force the heaviest tails
    # on all other rows, and so shrink sigma. So the sampler does not see it.
    ignored <- if (isTRUE(traits_of(family)$expects_outliers)) list(ignored = unname(which(used)[absurd]))
    c(number_scale(y, weights, offset, x, !absurd, family, positive), ignored)
  } else {
    class_scale(y, weights, offset, family)
  }
  # Only a family with a scale of its own is indifferent to the unit of the weights.
  c(scale, weight = if (!has_scale(family)) 1 else mean(weights * variance_weights(frame)[used]))
}

# A reading that its offset explains is not absurd. A lognormal one may also be absurdly small.
absurd_readings <- function(y, offset, x, family) {
  if (family$link == "identity") {
    return(is_absurd(y - offset, x))
  }
  is_huge <- is_absurd(y, x) & is_absurd(y / exp(offset - mean(offset)), x)
  if (family$name == "lognormal") is_huge | is_absurd(log(y) - offset, x) else is_huge
}

has_scale <- function(family) !is.null(traits_of(family)$transform) || isTRUE(traits_of(family)$scaled)

is_constant <- function(x) min(x) == max(x)

# The scale of a response that is a number, from its `ordinary` rows.
number_scale <- function(y, weights, offset, x, ordinary, family, positive) {
  is_located <- !is.null(traits_of(family)$transform)
  is_log <- family$link == "log"
  rough <- (if (is_log) log(y + if (has_scale(family)) 0 else 0.5 / weights) else y) - offset
  scale <- if (is_located || !is_log) {
    identity_scale(rough[ordinary], positive && !is_log)
  } else {
    log_scale(rough[ordinary], log(stats::weighted.mean(y[ordinary], weights[ordinary])), offset[ordinary])
  }
  if (is_log) scale$unit_log <- 1 / scale$scale
  scale$size <- min(scale$size, scale$unit_log)
  scale$reach <- max(scale$spread, if (!isTRUE(traits_of(family)$expects_outliers)) diff(range(rough)) / scale$scale)
  # Noise that grows with a positive mean has no one size.
  if (is_located || is_log) {
    noise <- pilot_noise(rough[ordinary] / (scale$size * scale$scale), x[ordinary, , drop = FALSE])
    scale$fineness <- min(1, 32 * noise)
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
    centre = 0, scale = 1, shift = level - mean(offset), positive = FALSE, size = max(1e-8, stats::sd(logs)),
    spread = max(diff(range(logs)), 3 * min(1, exp(-level / 2)))
  )
}

# Classes may be all but separated, which takes large coefficients.
class_scale <- function(y, weights, offset, family) {
  link <- stats::make.link(family$link)$linkfun
  level <- if (family$name == "multiclass") 0 else link(stats::weighted.mean(y, weights))
  list(
    centre = 0, scale = 1, shift = level - mean(offset), positive = FALSE, size = link(0.84), spread = 30 * link(0.84)
  )
}

standard_response <- function(y, family, scale) {
  transform <- traits_of(family)$transform
  standardise(if (is.null(transform)) y else suppressWarnings(transform(y)), scale)
}

# The rows of the model frame that have weight.
used_frame <- function(fit) fit$frame[read_response(fit$frame, fit$family)$weights > 0, , drop = FALSE]
