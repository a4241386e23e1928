# A Gaussian copula of some predictors, which says what a missing value is likely to be given the rest of its row.
#
# Each variable has a margin, which takes its values to normal scores. The scores are jointly normal, with a `mean` and
# a sparse `precision`. The response is no part of it, so a row is treated alike in training and in prediction.

new_copula <- function(frame, columns) {
  margins <- do.call(c, lapply(columns, column_margins, frame = frame))
  scores <- copula_scores(margins, frame)
  rows <- order_rows(scores)[even_rows(nrow(scores), hole_defaults$rows)]
  c(list(margins = margins), fit_normal(scores[rows, , drop = FALSE]))
}

# Whether a column's values can be put on a line, so that something lies between two of them.
has_order <- function(x) !is_categorical(x) || is.ordered(x) || length(text_levels(x)) <= 2

# A factor with no order has a margin for each of its commonest levels but one. A constant has none.
column_margins <- function(frame, name) {
  x <- frame[[name]]
  input <- new_input(frame, name)
  if (is_categorical(x)) input$levels <- as.character(text_levels(x))
  inputs <- if (has_order(x)) {
    split_matrix(input, x)
  } else {
    common <- order(-tabulate(level_codes(frame, input)))[seq_len(min(hole_defaults$levels, length(input$levels) - 1))]
    lapply(input$levels[common], function(level) c(input[names(input) != "levels"], only = level))
  }
  Filter(function(margin) length(margin$values) > 1, lapply(inputs, new_margin, frame = frame))
}

# A level that training did not have is unknown.
margin_numbers <- function(frame, margin) {
  if (!is.null(margin$only)) {
    return(as.numeric(as.character(frame[[margin$name]]) == margin$only))
  }
  if (is.null(margin$levels)) given_numbers(frame, margin) else match(as.character(frame[[margin$name]]), margin$levels)
}

# The values fall into bins of about equal counts. Each bin has its mean value, and the standardised normal score of its
# middle. `cuts` are the scores at which one bin gives way to the next.
new_margin <- function(input, frame) {
  x <- sort(margin_numbers(frame, input))
  bins <- unname(split(x, ceiling(hole_defaults$bins * (rank(x) - 0.5) / length(x))))
  shares <- lengths(bins) / length(x)
  scores <- stats::qnorm(cumsum(shares) - shares / 2)
  scores <- scores - sum(shares * scores)
  c(input, list(
    values = vapply(bins, mean, 1), scores = scores / sqrt(sum(shares * scores^2)),
    cuts = stats::qnorm(cumsum(shares)[-length(shares)])
  ))
}

# One column for each margin. Rounding makes the scores the same in any units.
copula_scores <- function(margins, frame) {
  score <- function(margin) stats::approx(margin$values, margin$scores, margin_numbers(frame, margin), rule = 2)$y
  matrix(round(as.numeric(unlist(lapply(margins, score))), hole_defaults$digits), nrow(frame), length(margins))
}

# The expected value of a variable whose score is normal. It is the lowest value, plus each rise times its chance.
expected_value <- function(margin, mean, sd) {
  rises <- diff(margin$values)
  add_rise <- function(sum, bin) sum + rises[bin] * stats::pnorm(mean, margin$cuts[bin], sd)
  Reduce(add_rise, seq_along(rises), margin$values[1])
}

# The values of margin `j` in a frame, with those expectations in its holes. `given` is from `condition_scores()`.
filled_numbers <- function(j, margins, frame, given) {
  x <- margin_numbers(frame, margins[[j]])
  replace(x, is.na(x), expected_value(margins[[j]], given$mean[is.na(x), j], sqrt(given$variance[is.na(x), j])))
}

# The normal law of scores with holes, by EM (Dempster, Laird and Rubin 1977).
fit_normal <- function(scores) {
  count <- ncol(scores)
  pairs <- crossprod(!is.na(scores))
  law <- list(mean = numeric(count), precision = diag(count))
  for (step in seq_len(if (count == 0) 0 else if (anyNA(scores)) hole_defaults$steps else 1)) {
    given <- condition_scores(law, scores)
    mean <- colMeans(given$mean)
    squares <- crossprod(sweep(given$mean, 2, mean)) + diag(hole_defaults$ridge * nrow(scores), count)
    for (set in given$sets) {
      squares[set$holes, set$holes] <- squares[set$holes, set$holes] + length(set$rows) * set$covariance
    }
    law <- list(mean = mean, precision = sparse_precision(squares / nrow(scores), pairs))
  }
  law
}

# The scores' `mean` and `variance` given the known ones of their rows. Each of the `sets` has the `rows` that share
# some `holes`, and the `covariance` of those. With the precision P, it is the inverse of P[holes, holes].
condition_scores <- function(law, scores) {
  is_hole <- is.na(scores)
  gaps <- replace(sweep(scores, 2, law$mean), is_hole, 0)
  variance <- 0 * gaps
  cells <- which(is_hole, arr.ind = TRUE)
  holes <- split(unname(cells[, 2]), cells[, 1])
  keys <- vapply(holes, paste, "", collapse = " ")
  sets <- lapply(unname(split(seq_along(holes), match(keys, keys))), function(places) {
    own <- holes[[places[1]]]
    covariance <- chol2inv(chol(law$precision[own, own, drop = FALSE]))
    list(rows = as.integer(names(holes)[places]), holes = own, covariance = covariance)
  })
  for (set in sets) {
    pulls <- gaps[set$rows, , drop = FALSE] %*% law$precision[, set$holes, drop = FALSE]
    gaps[set$rows, set$holes] <- -pulls %*% set$covariance
    variance[set$rows, set$holes] <- rep(diag(set$covariance), each = length(set$rows))
  }
  list(mean = round(sweep(gaps, 2, law$mean, "+"), hole_defaults$digits), variance = variance, sets = sets)
}

# Each variable is regressed on those earlier ones that help. Unrelated columns then add no noise to a filled value,
# while a close pair is not shrunk. `pairs` counts the rows that have both of two variables.
sparse_precision <- function(covariance, pairs) {
  precision <- 0 * covariance
  variances <- diag(covariance)
  for (j in seq_along(variances)) {
    earlier <- seq_len(j - 1)
    among <- function(k) covariance[earlier, k]
    found <- select_forward(among, variances[earlier], among(j), variances[j], pairs[earlier, j])
    used <- c(found$chosen, j)
    precision[used, used] <- precision[used, used] + tcrossprod(c(-found$slopes, 1)) / found$left
  }
  precision
}

# Forward selection of regressors, from their `variances`, their covariances `among()` each other and `with_target`,
# and the target's variance, of which some is `left` at the end. One is `chosen` if twice the gain in log likelihood
# over its `rows` passes both the BIC's margin and what the best of so many would gain by chance.
select_forward <- function(among, variances, with_target, left, rows) {
  chosen <- integer()
  steps <- numeric()
  root <- matrix(0, length(variances), 0)
  least <- hole_defaults$least_share * variances
  margin <- 2 * log(length(variances) + 1)
  while (length(chosen) < min(length(variances), hole_defaults$regressors)) {
    shares <- pmin(1 - hole_defaults$least_share, ifelse(variances > least, with_target^2 / (variances * left), 0))
    gains <- -pmax(0, rows - length(chosen) - 2) * log1p(-shares) - pmax(margin, log(rows + 1))
    best <- which.max(gains)
    if (gains[best] <= 0) break
    # This is one step of a Cholesky factorisation.
    column <- c(among(best) - root %*% root[best, ]) / sqrt(variances[best])
    step <- with_target[best] / sqrt(variances[best])
    root <- cbind(root, column)
    chosen <- c(chosen, best)
    steps <- c(steps, step)
    with_target <- with_target - step * column
    variances <- variances - column^2
    left <- left * (1 - shares[best])
  }
  slopes <- if (length(chosen) > 0) backsolve(t(root[chosen, , drop = FALSE]), steps) else numeric()
  list(chosen = chosen, slopes = slopes, left = left)
}
