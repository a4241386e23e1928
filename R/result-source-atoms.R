# The stored draws of a field of sources, in the units of the data.

# Each atom's place, radius and loadings.
describe_sources <- function(fit, component, stored) {
  counts <- stored$atoms[, "factors"]
  is_place <- sequence(counts) == 1 & !is.null(component$reads$at)
  table <- list2DF(nrow = length(counts))
  if (!is.null(component$reads$at)) {
    places <- stored$factors[is_place, , drop = FALSE]
    plane <- fit$inputs[component$reads$at]
    table[c("east", "north")] <- unproject(places[, "location"], places[, "weight"], plane)
    table$radius <- places[, "width"] * plane[[1]]$scale
  }
  levels <- marks_of(fit, component)
  if (!is.null(levels)) {
    loadings <- matrix(0, length(counts), length(levels))
    loadings[cbind(rep(seq_along(counts), counts), stored$factors[, "variable"])[!is_place, , drop = FALSE]] <-
      stored$factors[!is_place, "weight"]
    units <- if (is.null(fit$family$groups)) rep(1, length(levels)) else fit$family$groups$units
    table[paste("loading", levels)] <- as.data.frame(loadings * rep(units, each = length(counts)))
  }
  table
}

marks_of <- function(fit, component) if (!is.null(component$reads$mark)) fit$inputs[[component$reads$mark]]$levels

# The effects of wind and covariates, and the share of each kind of atom.
#' @export
shared_draws.lark_sources <- function(component, fit) {
  own <- function(name) term_stored(fit, component, name)
  by <- fit$inputs[component$reads$by]
  columns <- lapply(seq_along(by), function(i) own(paste0("common", i)) / by[[i]]$scale)
  names(columns) <- vapply(by, function(input) paste("effect of", input$label), "")
  if (!is.null(component$reads$wind)) {
    scale <- function(part) fit$inputs[[component$reads[[part]][1]]]$scale
    columns$carry <- own("part1.shared1") * scale("at") / (scale("wind") * scale("time"))
    columns$stretch <- own("part1.shared2") / scale("wind")
  }
  kinds <- mark_kinds(fit, component)
  columns[paste("share", kinds, recycle0 = TRUE)] <- lapply(
    seq_along(kinds), function(i) own(paste0("part2.trait1.cell", i))
  )
  stats::setNames(columns, paste(names(columns), "in", component$label, recycle0 = TRUE))
}

mark_kinds <- function(fit, component) {
  levels <- marks_of(fit, component)
  if (!is.null(levels)) c(paste(levels, "only"), "shared")
}

#' Which atoms the pollutants share
#'
#' @param fit A fit of several pollutants from [lark_series()], or any fit whose fields have a `mark`.
#' @param level The probability of the intervals.
#' @return A data frame with a row for each field (`term`) and each `kind` of atom: those of one
#'   pollutant only, and shared ones. `share` is the posterior mean of that kind's share of the field's
#'   atoms, and `lwr` and `upr` are its interval.
#' @examples
#' air <- data.frame(airquality, day = 1:153)
#' fit <- lark_series(cbind(Ozone, Temp) ~ day, air, chains = 2, iter = 100, seed = 1)
#' lark_shares(fit)
#' @export
lark_shares <- function(fit, level = 0.95) {
  fit <- open_fit(fit)
  fields <- Filter(function(component) !is.null(component$reads$mark), fit$components)
  if (length(fields) == 0) {
    abort("argument", "This fit has one pollutant. Fit several with `cbind(pm10, co) ~ time`.")
  }
  one_field <- function(component) {
    kinds <- mark_kinds(fit, component)
    draws <- lapply(paste0("part2.trait1.cell", seq_along(kinds)), term_stored, fit = fit, term = component)
    band <- band_of(bind_columns(fit, draws), check_between(level, 0, 1))
    data.frame(term = component$label, kind = kinds, share = band[, 1], lwr = band[, 2], upr = band[, 3])
  }
  do.call(rbind, lapply(fields, one_field))
}
