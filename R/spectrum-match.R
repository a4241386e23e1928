# From the atoms of all draws to candidate peaks.

# The atoms of the peaks' field. `position` counts typical full widths at half height along the axis.
peak_atoms <- function(fit) {
  component <- components_with(fit, label = "peaks")[[1]]
  input <- fit$inputs[[component$inputs]]
  stored <- stored_atoms(fit, component)
  atoms <- as.data.frame(stored$atoms[, c("coefficient", "location", "width", "lorentzian"), drop = FALSE])
  trend <- vapply(term_draws(fit, component, name = "log_width"), mean, 1)
  grid <- seq(0, 1, length.out = 2001)
  widths <- half_height_width * exp(stats::approx(component$space$trend_knots, trend, grid, rule = 2)$y)
  lorentzian_height <- generator_values(component$generators[[1]], 0, c(1, 0))
  amount <- atoms$coefficient * fit$response$scale * component$space$reference
  data.frame(
    draw = stored$draw, position = stats::approx(grid, cumsum(grid[2] / widths), atoms$location)$y,
    mz = restore(atoms$location, input), area = amount * input$scale * sqrt(2 * pi),
    height = amount / atoms$width * (1 + atoms$lorentzian * (lorentzian_height - 1)),
    full_width = half_height_width * atoms$width * input$scale
  )
}

# The number of each atom's peak, or NA. Peaks are the modes of the atoms' density, highest first, that
# are out of each other's reach.
match_atoms <- function(position) {
  steps <- 9
  cell <- 1 + 2 * steps + floor(position * steps / spectrum_defaults$matching_reach)
  counts <- tabulate(cell, max(0, cell) + 4 * steps + 1)
  density <- stats::filter(counts, stats::dnorm(-steps:steps, sd = steps / 2.5))
  modes <- which(diff(sign(diff(density))) < 0) + 1
  is_free <- rep(TRUE, length(counts))
  kept <- logical(length(counts))
  for (mode in modes[order(-density[modes])]) {
    kept[mode] <- is_free[mode] && density[mode] > 0
    if (kept[mode]) is_free[mode + seq(-round(1.4 * steps), round(1.4 * steps))] <- FALSE
  }
  centres <- which(kept)
  nearest <- findInterval(cell, (centres[-1] + centres[-length(centres)]) / 2) + 1
  replace(nearest, abs(cell - centres[nearest]) > steps, NA)
}

# A peak joins its neighbour if it is under half as high and within most of a full width, where it makes no
# shoulder of its own and is only a correction to the neighbour's tail.
join_tails <- function(atoms) {
  sums <- rowsum(cbind(rep(1, nrow(atoms)), atoms$position, atoms$height), atoms$peak)
  peak <- match(atoms$peak, sort(unique(atoms$peak)))
  is_near <- diff(sums[, 2] / sums[, 1]) < spectrum_defaults$tail_reach
  rise <- diff(log2(sums[, 3]))
  shift <- ifelse(c(FALSE, is_near & rise < -1), -1, c(is_near & rise > 1, FALSE))
  owner <- seq_along(shift) + shift
  atoms$peak <- owner[owner][peak]
  atoms
}

# One row for each peak in each draw that has it. The apex of a sum is near the mean of the
# apexes, weighted by their curvatures.
merge_atoms <- function(atoms) {
  sharpness <- atoms$height / atoms$full_width^2
  key <- atoms$peak * (max(0, atoms$draw) + 1) + atoms$draw
  terms <- cbind(sharpness, sharpness * atoms$mz, sharpness * atoms$full_width, atoms$height, atoms$area)
  sums <- rowsum(terms, key, reorder = FALSE)
  dimnames(sums) <- NULL
  data.frame(
    peak = atoms$peak[!duplicated(key)], mz = sums[, 2] / sums[, 1], area = sums[, 5], height = sums[, 4],
    resolution = sums[, 2] / sums[, 3]
  )
}

# Whether each peak is lower than all the others together at its apex, and so just a ripple on their tails.
is_in_tail <- function(fit, draws, probability) {
  means <- rowsum(draws[c("mz", "height")], draws$peak) / tabulate(draws$peak)[probability > 0]
  design <- varied_design(fit, seq_along(fit$inputs), standardise(means$mz, fit$inputs[[1]]))
  peaks <- evaluate(fit, design, "terms", "mean", which = fit$components[[2]], draws = some_draws(fit, 100))
  total <- fit$response$scale * peaks[, 1]
  others <- total - means$height * probability[probability > 0]
  replace(logical(length(probability)), probability > 0, means$height < others)
}
