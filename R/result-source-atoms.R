# The stored draws of a field of sources, in the units of the data.

# Each atom's place, radius and loadings.
describe_sources <- function(fit, component, stored) {
  own <- function(name) own_columns(fit, component, stored$atoms, name = name)
  table <- list2DF(nrow = nrow(stored$atoms))
  if (!is.null(component$reads$at)) {
    place <- own(c("east", "north", "radius"))
    table[c("east", "north")] <- unproject(place$east, place$north, fit$inputs[component$reads$at])
    table$radius <- place$radius
  }
  levels <- marks_of(fit, component)
  if (!is.null(levels)) {
    units <- if (is.null(fit$family$groups)) 1 else fit$family$groups$units
    table[paste("loading", levels)] <- Map(`*`, own("loading"), units)
  }
  table
}

marks_of <- function(fit, component) if (!is.null(component$reads$mark)) fit$inputs[[component$reads$mark]]$levels

# The effects of wind and covariates, and the share of each kind of atom.
#' @export
shared_draws.lark_sources <- function(component, fit) {
  by <- labels_of(fit$inputs[component$reads$by])
  effects <- term_draws(fit, component, name = "effect", index = seq_along(by))
  shares <- kind_shares(fit, component)
  columns <- c(
    stats::setNames(effects, paste("effect of", by, recycle0 = TRUE)), term_draws(fit, component, owner = "plume"),
    stats::setNames(shares, paste("share", names(shares), recycle0 = TRUE))
  )
  stats::setNames(columns, paste(names(columns), "in", component$label, recycle0 = TRUE))
}

# The draws of the share of each kind of atom: those of each pollutant only, and shared ones.
kind_shares <- function(fit, component) {
  levels <- marks_of(fit, component)
  kinds <- if (!is.null(levels)) c(paste(levels, "only"), "shared")
  stats::setNames(term_draws(fit, component, owner = "marks.kind"), kinds)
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
    draws <- kind_shares(fit, component)
    band <- band_of(bind_columns(fit, unname(draws)), check_between(level, 0, 1))
    data.frame(term = component$label, kind = names(draws), share = band[, 1], lwr = band[, 2], upr = band[, 3])
  }
  do.call(rbind, lapply(fields, one_field))
}
