# The standard scale on which the engine works: a predictor spans [0, 1], the response has mean
# zero and unit variance, and the weights average one.

# Learns the scales from the rows of `frame` that have weight.
learn_scales <- function(frame, predictors) {
  rows <- rownames(frame)
  for (name in names(frame)) {
    refuse_rows(!stats::complete.cases(frame[[name]]), rows, ticked(name), "missing, which `na.action` kept")
  }
  weights <- frame_weights(frame)
  used <- weights > 0
  if (sum(used) < 3) {
    abort("data", "lark needs at least 3 complete rows with weight, and there are ", sum(used), ".")
  }
  input_scale <- function(name) {
    x <- as_numbers(frame[[name]], ticked(name), rows)[used]
    if (min(x) == max(x)) {
      abort("data", ticked(name), " has only one distinct value, so nothing can be learned from it.")
    }
    list(name = name, centre = min(x), scale = max(x) - min(x), prototype = as_class_of(numeric(), frame[[name]]))
  }
  y <- (frame_response(frame) - frame_offset(frame))[used]
  if (min(y) == max(y)) {
    abort("data", "The response ", ticked(names(frame)[1]), " is constant.")
  }
  spread <- max(y) - min(y)
  list(
    response = list(centre = mean(y), scale = spread * stats::sd(y / spread)),
    inputs = lapply(predictors, input_scale),
    weight = mean(weights[used])
  )
}

frame_response <- function(frame) {
  y <- frame[[1]]
  if (column_kind(y) == "duration") y <- as.numeric(y)
  as_numbers(y, paste("The response", ticked(names(frame)[1])), rownames(frame))
}

standardise <- function(values, scale) (values - scale$centre) / scale$scale

restore <- function(values, scale) scale$centre + scale$scale * values

standard_input <- function(frame, scale) {
  x <- frame[[scale$name]]
  what <- ticked(scale$name)
  kinds <- c(column_kind(scale$prototype), column_kind(x))
  if (kinds[1] != kinds[2] && kinds[2] != "text" && !all(is.na(x))) {
    abort("data", what, " was a ", kinds[1], " in training, but is a ", kinds[2], " here. Convert it.")
  }
  standardise(as_numbers(x, what, rownames(frame)), scale)
}

# The engine's view of the rows of a frame. Missing values stay.
new_design <- function(frame, scales, weights = frame_weights(frame)) {
  list(
    inputs = do.call(cbind, lapply(scales$inputs, standard_input, frame = frame)),
    offset = frame_offset(frame) / scales$response$scale,
    weights = weights / scales$weight
  )
}

design_rows <- function(design, rows) {
  lapply(design, function(part) if (is.matrix(part)) part[rows, , drop = FALSE] else part[rows])
}

# The design and the response of the rows with weight, sorted so that their order does not matter.
training_data <- function(fit) {
  data <- new_design(fit$frame, fit$scales)
  data$y <- standardise(frame_response(fit$frame), fit$scales$response)
  sorted <- do.call(order, unname(as.list(as.data.frame(data))))
  merge_copies(design_rows(data, sorted[data$weights[sorted] > 0]))
}

# If rows that share their predictors always share their response too, as in a bootstrap sample,
# they are copies and not replicates. Taken as replicates they would prove the noise to be zero.
# So each set becomes one row, weighted by its size, with the mean weight unchanged.
merge_copies <- function(data) {
  is_tie <- c(FALSE, rowSums(diff(cbind(data$inputs, data$offset)) != 0) == 0)
  if (!any(is_tie) || any(diff(data$y)[is_tie[-1]] != 0)) {
    return(data)
  }
  weights <- as.vector(rowsum(data$weights, cumsum(!is_tie)))
  utils::modifyList(design_rows(data, !is_tie), list(weights = weights / mean(weights)))
}
