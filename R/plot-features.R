# Marks for the features of a curve.

check_features <- function(features) {
  is_table <- is.data.frame(features) && all(c("term", "kind", "probability", location_columns) %in% names(features))
  if (!is_table && !isTRUE(features) && !isFALSE(features)) {
    abort("argument", "`features` must be TRUE, FALSE, or some rows of `lark_features()`.")
  }
  if (!isFALSE(features)) features
}

# The `limits` of a vertical axis, with room above and below for any marks.
with_room <- function(limits, features) if (is.null(features)) limits else grDevices::extendrange(limits, f = 0.1)

# The features that belong in an effect's panel. A predictor's panel also takes those of its fields, cycles aside.
shown_features <- function(effect, fit, options) {
  features <- options$features
  label <- if (length(effect$columns) == 1) effect$component$label
  if (isTRUE(features)) {
    features <- lark_features(fit, c(label, effect$name)[1], level = options$level)
  }
  is_along <- function(field) identical(read_columns(fit, field), effect$name) && is.null(phase_input(fit, field))
  terms <- if (is.null(label)) c(effect$name, labels_of(Filter(is_along, fit$components))) else label
  is_own <- features$term %in% terms
  if (!is.null(features$class)) is_own <- is_own & features$class %in% c(effect$class, NA)
  features[is_own, , drop = FALSE]
}

# A jump is a vertical line in the shade of its interval. A peak is a triangle at the top and a trough one at the
# bottom, each on a bar of its interval. The numbers are their probabilities.
draw_features <- function(effect, fit, options) {
  features <- if (!is.null(options$features)) shown_features(effect, fit, options)
  if (NROW(features) == 0) {
    return(invisible())
  }
  x <- lapply(features[location_columns], as.numeric)
  if (!is.null(effect$phase)) {
    x <- lapply(features[location_columns], as_numbers, "", NULL)
    shifts <- phase_of(x$location, effect$phase) * effect$phase$scale - x$location
    x <- lapply(x, function(x) (x + shifts) / phase_unit(effect$phase)$size)
  }
  is_jump <- features$kind == "jump"
  y <- graphics::grconvertY(c(jump = 0.88, peak = 0.98, trough = 0.045)[features$kind], "npc")
  if (any(is_jump)) {
    ends <- graphics::grconvertY(0:1, "npc")
    shade <- grDevices::adjustcolor(ink$accent, 0.2)
    graphics::rect(x$location_lwr[is_jump], ends[1], x$location_upr[is_jump], ends[2], col = shade, border = NA)
    graphics::abline(v = x$location[is_jump], col = ink$accent, lty = 2)
  }
  turns <- replace(y, is_jump, NA)
  graphics::segments(x$location_lwr, turns, x$location_upr, turns, col = ink$accent)
  graphics::points(x$location, turns, pch = ifelse(features$kind == "peak", 24, 25), col = ink$accent, bg = ink$accent)
  sides <- c(jump = 4, peak = 1, trough = 3)[features$kind]
  graphics::text(x$location, y, sprintf("%.2f", features$probability), pos = sides, cex = 0.7, col = ink$accent)
}
