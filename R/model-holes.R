# What a model learns of the holes in its training rows: how to fill them, and how much less their rows then tell.
#
# A frame keeps its NA, and gains two columns. "(fills)" has the expected values of each variable that had holes in
# training. "(holes)" is log(1 + V / noise), where V is the variance that a row's holes leave in the link.

# `columns` are those of the tables. The result is NULL if none has a hole.
learn_holes <- function(frame, columns, family) {
  if (!any(vapply(frame[columns], anyNA, NA))) {
    return(NULL)
  }
  copula <- new_copula(frame, columns)
  scores <- copula_scores(copula$margins, frame)
  targets <- pilot_targets(frame, family)
  rows <- order_rows(cbind(scores, targets))[even_rows(nrow(scores), hole_defaults$rows)]
  given <- condition_scores(copula, scores[rows, , drop = FALSE])
  pilots <- apply(targets[rows, , drop = FALSE], 2, hole_pilot, given = given, simplify = FALSE)
  is_holed <- colSums(is.na(scores)) > 0
  noise <- hole_defaults$noise_share * mean(vapply(pilots, `[[`, 1, "noise"))
  holes <- list(copula = copula, is_holed = is_holed, pilots = pilots, noise = noise)
  # What a hole of each variable leaves open, were it alone in its row, as a share of the targets' variance.
  alone <- over_pilots(holes, function(pilot) left_open(pilot, 1 / diag(copula$precision)))
  whole <- max(holes$noise, mean(apply(targets, 2, stats::var)))
  holes$effects <- sqrt((alone + hole_defaults$least_effect * holes$noise) / whole)
  holes$least_effect <- sqrt(hole_defaults$least_effect * holes$noise / whole)
  holes
}

over_pilots <- function(holes, measure) Reduce(`+`, lapply(holes$pilots, measure)) / length(holes$pilots)

# The response roughly on the link scale, with a column for each mean. Its extremes are pulled in.
pilot_targets <- function(frame, family) {
  response <- read_response(frame, family)
  half <- if (family$has_scale) 0 else model_defaults$half_count / response$weights
  target <- function(number) {
    y <- as.numeric(mean_target(family, response$y, number))
    if (family$link == "log") {
      y <- log(y + half)
    } else if (family$link != "identity" && all(y >= 0 & y <= 1)) {
      y <- stats::make.link(family$link)$linkfun((y + half) / (1 + 2 * half))
    }
    y <- y - frame_offset(frame)
    clipped <- ceiling(hole_defaults$clipped * length(y))
    ends <- sort(y)[c(1 + clipped, length(y) - clipped)]
    if (ends[1] < ends[2]) pmin(ends[2], pmax(ends[1], y)) else y
  }
  matrix(vapply(seq_len(max(1, length(mean_labels(family)))), target, numeric(nrow(frame))), nrow(frame))
}

# An additive regression on the first three Hermite polynomials of each score, with a hole's polynomials at their
# expectations. It gives each score's `slopes`, the variance of its `bends`, and the `noise` of a complete row. Rows are
# weighted by their variances in the round before.
hole_pilot <- function(y, given) {
  excess <- given$mean^2 + given$variance - 1
  x <- cbind(given$mean, excess / sqrt(2), given$mean * (excess + 2 * given$variance - 2) / sqrt(6))
  unit <- if (is_constant(y)) 1 else stats::sd(y)
  y <- round((y - mean(y)) / unit, hole_defaults$digits)
  weights <- rep(1, length(y))
  for (round in seq_len(hole_defaults$pilot_rounds)) {
    centred <- scale(cbind(y, x), colSums(weights * cbind(y, x)) / sum(weights), FALSE)
    products <- function(k) c(crossprod(centred, weights * centred[, k + 1]))[-1]
    squares <- colSums(weights * centred^2) + hole_defaults$least_share
    found <- select_forward(products, squares[-1], products(0), squares[1], length(y))
    slopes <- replace(numeric(ncol(x)), found$chosen, found$slopes)
    errors <- c(centred %*% c(1, -slopes))^2
    slopes <- matrix(slopes, ncol = 3)
    pilot <- list(slopes = slopes[, 1], bends = rowSums(slopes[, -1, drop = FALSE]^2))
    added <- added_variance(pilot, given)
    deviance <- function(noise) sum(log(noise + added) + errors / (noise + added))
    noise <- hole_defaults$noises[which.min(vapply(hole_defaults$noises, deviance, 1))]
    weights <- 1 / (noise + added)
  }
  list(slopes = unit * pilot$slopes, bends = unit^2 * pilot$bends, noise = unit^2 * noise)
}

# The variance of each score's effect, when that score has some `variance` left.
left_open <- function(pilot, variance, slopes = pilot$slopes) {
  slopes^2 * variance + pilot$bends * (1 - pmax(0, 1 - variance)^2)
}

# The same for all the holes of each row together.
added_variance <- function(pilot, given) {
  added <- colSums(left_open(pilot, t(given$variance), slopes = 0))
  for (set in given$sets) {
    added[set$rows] <- added[set$rows] + sum(tcrossprod(pilot$slopes[set$holes]) * set$covariance)
  }
  added
}

# The frame with its two columns. A hole of a kind that training did not have is left to `new_imputations()`.
with_fills <- function(frame, holes) {
  if (is.null(holes)) {
    return(frame)
  }
  margins <- holes$copula$margins
  given <- condition_scores(holes$copula, copula_scores(margins, frame))
  filled <- filled_margins(holes)
  fills <- lapply(filled, filled_numbers, margins = margins, frame = frame, given = given)
  if (length(filled) > 0) frame[["(fills)"]] <- matrix(unlist(fills), nrow(frame), length(filled))
  of_holed <- function(pilot) lapply(pilot[c("slopes", "bends")], `*`, holes$is_holed)
  added <- over_pilots(holes, function(pilot) added_variance(of_holed(pilot), given))
  `[[<-`(frame, "(holes)", value = round(log1p(added / holes$noise), hole_defaults$digits))
}

filled_margins <- function(holes) {
  which(holes$is_holed & vapply(holes$copula$margins, function(margin) is.null(margin$only), NA))
}

is_same_variable <- function(a, b) a$name == b$name && identical(a$column, b$column)

# A variable's input, which takes its holes' values from its place among the fills, if it has one.
with_fill <- function(input, holes) {
  is_own <- vapply(holes$copula$margins[filled_margins(holes)], is_same_variable, NA, input)
  if (any(is_own)) c(input, fill = which(is_own)) else input
}

# The inputs that say whether each variable of a column is missing. A factor with no order has a level for that.
hole_inputs <- function(frame, name) {
  x <- frame[[name]]
  if (!anyNA(x) || !has_order(x)) {
    return(list())
  }
  inputs <- split_matrix(utils::modifyList(new_input(frame, name), list(kind = "hole")), x)
  inputs <- Filter(function(input) !is_constant(encode(frame, input)), inputs)
  lapply(inputs, function(input) `[[<-`(input, "label", paste0("is.na(", input$label, ")")))
}

hole_numbers <- function(frame, input) {
  if (input$name == "(holes)") {
    return(hole_excess(frame))
  }
  x <- frame[[input$name]]
  as.numeric(is.na(if (is.null(input$column)) x else x[, input$column]))
}

hole_excess <- function(frame) if (is.null(frame[["(holes)"]])) numeric(nrow(frame)) else frame[["(holes)"]]

# The part that gives each kind of hole an effect. In the mean, a value that is missing for a reason differs from its
# fill by about its own uncertainty, so the effect's prior is in proportion to what the hole leaves open. In the log
# variance the part corrects the pilot, as a whole and for each variable.
hole_part <- function(request, indicators, holes) {
  if (length(indicators) == 0 || !has_parts(request)) {
    return(NULL)
  }
  effect <- function(input) {
    own <- holes$effects[vapply(holes$copula$margins, is_same_variable, NA, input)]
    if (request$role == "mean") c(own, holes$least_effect)[1] else hole_defaults$own_spread
  }
  inputs <- lapply(indicators, function(input) `[[<-`(input, "scale", 1 / signif(effect(input), 3)))
  if (request$role != "mean") {
    inputs <- c(inputs, list(list(kind = "hole", name = "(holes)", label = "(holes)", centre = 0, scale = 1)))
  }
  # A drift shares its size among its inputs, while here each has the whole.
  size <- hole_defaults$size[[if (request$role == "mean") "mean" else "variance"]] * sqrt(length(inputs))
  new_part("lark_drift", "holes", size, 1, levels = numeric(length(inputs)), floor = 0, inputs = inputs)
}

# The design as it would be if no row had a hole, and the fills were true.
as_complete <- function(design, fit) {
  design$inputs[, vapply(fit$inputs, `[[`, "", "kind") == "hole"] <- 0
  design
}

# Poisson counts and shares of trials have no spread to take up what a hole leaves open, so there it is a normal noise
# on the link. This gives each row's "(holes)" where that holds, and zero elsewhere. A single trial cannot vary more.
count_excess <- function(fit, frame) {
  is_count <- inherits(fit$family, "lark_counts") && fit$family$link == "log" || has_trials(fit)
  hole_excess(frame) * (is_count && !takes_variance(fit$family))
}

# The mean and the standard deviation of that noise. Under a log link it leaves the expected count as it is.
link_noise <- function(fit, excess) {
  variance <- if (any(excess > 0)) fit$blueprint$holes$noise * expm1(excess) else numeric()
  list(means = -variance / 2 * (fit$family$link == "log"), sds = sqrt(variance))
}
