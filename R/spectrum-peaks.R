#' The peaks of a spectrum
#'
#' The atoms of all draws and chains are matched by position: a peak is a place where they gather, and it
#' takes the atoms within 0.45 of a full width at half height. Its probability is the share of draws that
#' have such an atom. Atoms of one draw that lie so close together count as one peak with their joint area, as
#' does an atom within 0.85 of a full width of one twice as high. A ripple that is lower than the tails on which
#' it stands is not called.
#'
#' Peaks are called in order of probability for as long as the expected share of false calls stays within
#' `fdr`. A peak that is less likely than not is never called, unless `fdr` is above a half.
#'
#' @param fit A fit from [lark_spectrum()], or a list of them.
#' @param fdr The false discovery rate. With 1, every candidate is listed.
#' @param level The probability of the intervals.
#' @param peaks A result of `lark_peaks()`.
#' @return `lark_peaks()` gives a data frame with a row for each peak, in order of position: its
#'   `probability`, and the posterior medians of `mz` (the apex), `area` (intensity times m/z), `height`
#'   above the background and `resolution`, each with `_lwr` and `_upr`. These are given that the peak exists. For
#'   a list of fits, a first column names the `spectrum`.
#'
#'   `lark_peak_count()` gives the posterior `probability` of each `count` of peaks. It includes peaks too
#'   faint to place, down to a few standard errors, and so is mostly above the number called.
#'
#'   `as_mass_peaks()` gives a `MassPeaks` object of the MALDIquant package, with heights as intensities, or a
#'   list of them. Its metadata hold the whole table.
#' @inherit lark_spectrum examples
#' @export
lark_peaks <- function(fit, fdr = 0.05, level = 0.95) {
  if (!identical(fdr, 1)) check_between(fdr, 0, 1)
  check_between(level, 0, 1)
  if (is.list(fit) && !inherits(fit, "lark") && length(fit) > 0) {
    tables <- lapply(fit, function(one) lark_peaks(open_spectrum(one), fdr, level))
    names <- make.unique(if (is.null(names(fit))) as.character(seq_along(fit)) else names(fit))
    return(cbind(spectrum = rep(factor(names, names), vapply(tables, nrow, 1)), do.call(rbind, unname(tables))))
  }
  fit <- open_spectrum(fit)
  atoms <- peak_atoms(fit)
  atoms$peak <- match_atoms(atoms$position)
  draws <- merge_atoms(join_tails(atoms[!is.na(atoms$peak), ]))
  probability <- tabulate(draws$peak, max(0, draws$peak)) / nrow(draw_index(fit))
  called <- sort(call_peaks(probability * !is_in_tail(fit, draws, probability), fdr))
  peak <- factor(match(draws$peak, called), seq_along(called))
  describe <- function(name) {
    ends <- vapply(
      split(draws[[name]], peak), stats::quantile, numeric(3), 0.5 + c(0, -0.5, 0.5) * level, names = FALSE
    )
    stats::setNames(as.data.frame(t(unname(ends))), paste0(name, c("", "_lwr", "_upr")))
  }
  do.call(cbind, c(list(probability = probability[called]), lapply(c("mz", "area", "height", "resolution"), describe)))
}

#' @rdname lark_peaks
#' @export
lark_peak_count <- function(fit) {
  fit <- open_spectrum(fit)
  atoms <- peak_atoms(fit)
  atoms <- atoms[order(atoms$draw, atoms$position), ]
  is_apart <- diff(c(0, atoms$draw)) > 0 | diff(c(0, atoms$position)) > spectrum_defaults$matching_reach
  counts <- tabulate(atoms$draw[is_apart], nrow(draw_index(fit)))
  count <- seq(min(counts), max(counts))
  data.frame(count, probability = tabulate(counts - min(counts) + 1) / length(counts))
}

#' @rdname lark_peaks
#' @export
as_mass_peaks <- function(peaks) {
  if (!is.data.frame(peaks) || !all(c("mz", "height") %in% names(peaks))) {
    abort("argument", "`peaks` must come from `lark_peaks()`.")
  }
  if ("spectrum" %in% names(peaks)) {
    return(lapply(split(peaks[names(peaks) != "spectrum"], peaks$spectrum), as_mass_peaks))
  }
  peaks <- peaks[order(peaks$mz), ]
  MALDIquant::createMassPeaks(peaks$mz, peaks$height, metaData = list(lark = peaks))
}

open_spectrum <- function(fit) {
  if (!inherits(fit, "lark_spectrum")) {
    abort("argument", "`fit` must come from `lark_spectrum()`.")
  }
  open_fit(fit)
}

call_peaks <- function(probability, fdr) {
  ranked <- order(-probability)
  false_share <- cumsum(1 - probability[ranked]) / seq_along(ranked)
  ranked[false_share <= fdr & probability[ranked] > min(0.5, 1 - fdr)]
}
