# The families of classes: binomial, multiclass and ordinal. Their `classes` are a factor if the response is read as
# text.

response_classes <- function(frame) {
  classes <- predictor_levels(frame[[1]], names(frame)[1])
  factor(classes, classes)
}

# Classes count from zero.
#' @export
response_numbers.lark_categorical <- function(family, frame) {
  if (!is.factor(family$classes)) {
    return(NextMethod())
  }
  weights <- frame_weights(frame)
  list(y = level_codes(frame, list(name = names(frame)[1], levels = levels(family$classes))) - 1, weights = weights)
}

#' @export
predictor_scale.lark_categorical <- function(family, rows, positive) {
  link <- stats::make.link(family$link)$linkfun
  level <- class_level(family, rows, link)
  size <- link(family_defaults$class_probability) - link(0.5)
  list(
    centre = 0, scale = 1, shift = level - mean(rows$offset), positive = FALSE, size = size,
    spread = family_defaults$class_spread * size
  )
}

# The linear predictor that fits the `rows` on the whole.
class_level <- function(family, rows, link) UseMethod("class_level")

#' @export
class_level.lark_binomial <- function(family, rows, link) link(stats::weighted.mean(rows$y, rows$weights))

#' @export
class_level.lark_multiclass <- function(family, rows, link) 0

#' @export
unit_variance.lark_categorical <- function(family, mu, fit) mu * (1 - mu)

# Several classes are taken in the order of their levels. Any order gives uniform probabilities if the model is right.
#' @export
response_cdf.lark_categorical <- function(family, fit, design, draws) {
  classes <- seq_along(family$classes)
  chances <- lapply(classes, function(class) evaluate(fit, design, "mean", "draws", which = class, draws = draws))
  function(y, lower, strictly) {
    Reduce(`+`, Map(function(chance, class) chance * ((class - 1 <= y - strictly) == lower), chances, classes))
  }
}

family_binomial <- function() new_family(c("lark_binomial", "lark_categorical"), c("probit", "logit", "cloglog"))

#' @export
with_response.lark_binomial <- function(family, frame) {
  y <- frame[[1]]
  coded <- if (is.logical(y)) c(FALSE, TRUE) else c(0, 1)
  family$classes <- if (column_kind(y) == "text") response_classes(frame) else coded
  if (length(family$classes) > 2) {
    abort("data", response_name(frame), " has ", length(family$classes), " classes, and the binomial family takes two.")
  }
  # The probit's latent normals need every row to be one trial.
  response <- response_numbers(family, frame)
  is_trial <- response$weights == 0 | response$weights == 1 & response$y %in% 0:1
  family$frequencies <- NCOL(y) == 1 && !all(is_trial) && all(response$weights == 0 | response$y %in% 0:1)
  `[[<-`(family, "latent", family$link == "probit" && all(is_trial))
}

# Successes and failures become shares of their trials.
#' @export
response_numbers.lark_binomial <- function(family, frame) {
  if (is.factor(family$classes) || NCOL(frame[[1]]) != 2) {
    return(NextMethod())
  }
  rows <- rownames(frame)
  weights <- frame_weights(frame)
  counts <- matrix(vapply(1:2, function(i) as_numbers(frame[[1]][, i], response_name(frame), rows), weights), ncol = 2)
  refuse_rows(rowSums(counts < 0 | !is_whole(counts)) > 0, rows, response_name(frame), "that is not a pair of counts")
  list(y = counts[, 1] / pmax(1, rowSums(counts)), weights = weights * rowSums(counts))
}

#' @export
check_response.lark_binomial <- function(family, y, weights, refuse) {
  refuse(!(y %in% 0:1 | y >= 0 & y <= 1 & is_whole(y * weights)), "not 0, 1 or a share of `weights` trials")
}

#' @export
family_spec.lark_binomial <- function(family, scale) {
  settings <- list(link = family$link, latent = family$latent, frequencies = has_frequencies(family))
  choice("binomial", settings)
}

#' @export
unit_deviance.lark_binomial <- function(family, y, mu, weights, fit) {
  2 * weights * (divergence(y, mu) + divergence(1 - y, 1 - mu))
}

#' @export
response_cdf.lark_binomial <- function(family, fit, design, draws) {
  trials <- pmax(1, round(reading_weights(family, design)))
  cdf_by_mean(fit, design, draws, function(y, mu, lower, strictly) {
    stats::pbinom(round(y * trials) - strictly, trials, mu, lower)
  })
}

#' @export
describe_mean.lark_binomial <- function(family, frame) {
  y <- frame[[1]]
  name <- ticked(names(frame)[1])
  shown <- if (is.factor(family$classes)) vapply(levels(family$classes), quoted, "") else family$classes
  line <- if (NCOL(y) == 2 || is.numeric(y) && !all(y %in% 0:1)) {
    paste0("the probability of a success, as ", name, " counts them", if (NCOL(y) == 2) " in its first column")
  } else {
    paste0("the probability that ", name, " is ", shown[2], ", and not ", shown[1])
  }
  list(line = line, label = "probability")
}

family_multiclass <- function() new_family(c("lark_multiclass", "lark_categorical"), "logit")

# Coefficients are reported as contrasts with the `reference` class.
#' @export
with_response.lark_multiclass <- function(family, frame) {
  if (any(frame_offset(frame) != 0)) {
    abort("argument", "An offset would shift every class alike, so the multiclass family takes none.")
  }
  family[c("classes", "reference", "frequencies")] <- list(response_classes(frame), 1, TRUE)
  family
}

#' @export
family_spec.lark_multiclass <- function(family, scale) choice("multiclass", list(classes = length(family$classes)))

#' @export
location_count.lark_multiclass <- function(family) length(family$classes)

#' @export
unit_deviance.lark_multiclass <- function(family, y, mu, weights, fit) {
  structure(2 * weights * rowSums(divergence(y, mu)), signs = 1)
}

#' @export
mean_labels.lark_multiclass <- function(family) levels(family$classes)

#' @export
mean_target.lark_multiclass <- function(family, y, number) y + 1 == number

#' @export
as_readings.lark_multiclass <- function(family, y) y + 1

#' @export
describe_mean.lark_multiclass <- function(family, frame) {
  line <- paste0("the probabilities of ", length(family$classes), " classes of ", ticked(names(frame)[1]))
  c(NextMethod(), line = paste0(line, if (is.ordered(frame[[1]])) ", ignoring their order"))
}
