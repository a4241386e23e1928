#' Plot a spectrum and its peaks
#'
#' Figure 3 of Clyde and Wolpert (2007): the raw spectrum, the fitted intensity, the background, and a rug of
#' the called peaks.
#'
#' @param x A fit from [lark_spectrum()].
#' @param type `"mean"` for the posterior mean; `"best"` for the draw of highest posterior density among 100
#'   evenly spaced ones, with a rug of its own atoms; or a type of [plot.lark()].
#' @param xlim The part of the axis to show.
#' @param fdr The false discovery rate at which the rug's peaks are called.
#' @param ... Arguments for [graphics::plot()].
#' @return `x`, invisibly.
#' @inherit lark_spectrum examples
#' @export
plot.lark_spectrum <- function(x, type = "mean", xlim = NULL, fdr = 0.05, ...) {
  x <- open_fit(x)
  if (!check_choice(type, c("mean", "best", plot_types)) %in% c("mean", "best")) {
    return(NextMethod())
  }
  input <- x$inputs[[1]]
  mz <- input_numbers(x$frame, input)
  ends <- if (is.null(xlim)) range(mz) else as_numbers(xlim, "`xlim`", 1:2)
  rows <- intersect(order(mz), which(mz >= min(ends) & mz <= max(ends)))
  if (length(rows) == 0) {
    abort("argument", "`xlim` holds none of the spectrum, which runs from ", min(mz), " to ", max(mz), ".")
  }
  is_best <- startsWith("best", type)
  draws <- if (is_best) best_draw(x) else some_draws(x, plot_defaults$draws)
  design <- design_rows(training_design(x), rows)
  mean <- evaluate(x, design, "mean", "mean", draws = draws)
  background <- mean - x$response$scale * evaluate(x, design, "terms", "mean", x$components[[2]], draws = draws)
  y <- as.numeric(x$frame[[1]])[rows]
  heights <- range(y, background)
  labels <- list(xlab = if (input$name == "mz") "m/z" else input$name, ylab = names(x$frame)[1], xlim = ends)
  canvas(ends, heights + c(-0.02, 0.12) * diff(heights), labels, ...)
  colours <- c("grey70", ink$line, ink$accent)
  graphics::matlines(mz[rows], cbind(y, mean, background), lty = 1, lwd = c(1, 1.2, 1.5), col = colours)
  peaks <- if (is_best) {
    restore(utils::tail(draws$atoms[, "location"], draws$parameters[, paste0(x$components[[2]]$name, ".atoms")]), input)
  } else {
    lark_peaks(x, fdr)$mz
  }
  graphics::rug(peaks[peaks >= min(ends) & peaks <= max(ends)], quiet = TRUE, lwd = 1)
  entries <- c("raw", if (is_best) "highest posterior draw" else "posterior mean", "background")
  graphics::legend("top", entries, col = colours, lwd = 2, bty = "n", horiz = TRUE, cex = 0.85)
  invisible(x)
}

best_draw <- function(fit) {
  draws <- some_draws(fit, plot_defaults$best_draws)
  data <- training_rows(fit)
  fits <- colSums(data$powers * evaluate(fit, data, "log_likelihood", "draws", draws = draws))
  priors <- unwrap(rust_log_prior(list(model = model_spec(fit), draws = draws)))
  select_draws(draws, which.max(fits + priors))
}
