# Survival curves, and their check against the data.

check_times <- function(times, type, fit) {
  if (type != "survival") {
    if (!is.null(times)) abort("argument", "`times` goes with `type = \"survival\"`.")
    return(NULL)
  }
  least <- if (fit$family$link == "log") 0 else -Inf
  if (!is.vector(times, "numeric") || length(times) == 0 || !all(is.finite(times) & times >= least)) {
    abort("argument", "`times` must be numbers in the unit of the response", if (least == 0) ", zero or above", ".")
  }
  times
}

# The chance that each row of a design outlasts each time, which is the likelihood of being censored there. It is a list
# with a result of `predict_design()` for each time.
predict_survival <- function(fit, design, times, options, places = integer()) {
  count <- length(design$weights)
  check_limit(count * length(times), limits$rows, "The number of rows times `times`")
  design <- design_rows(design, rep(seq_len(count), length(times)))
  limit <- modelled_response(fit$family, if (fit$family$link == "log") pmax(times, .Machine$double.xmin) else times)
  design$y <- rep(standardise(limit, fit$response), each = count)
  design$censoring[] <- 1
  design$widths[] <- 0
  values <- predict_without(fit, design, "likelihood", options, places)
  at_time <- function(number) values[(number - 1) * count + seq_len(count), , drop = FALSE]
  stats::setNames(lapply(seq_along(times), at_time), times)
}

# The rows fall into groups by their fitted medians. Each group has the band of its average curve, and the estimate of
# Kaplan and Meier, or with intervals that of Turnbull.
plot_survival <- function(fit, options, ...) {
  if (!has_times(fit$family)) abort("argument", "`type = \"survival\"` needs a `Surv()` response.")
  frame <- used_frame(fit)
  frame <- frame[even_rows(nrow(frame), plot_defaults$survival_rows), , drop = FALSE]
  design <- observed_design(fit, frame)
  medians <- signif(c(predict_design(fit, design, "link", list(summary = "mean"))), 10)
  shares <- seq_len(plot_defaults$risk_groups - 1) / plot_defaults$risk_groups
  groups <- factor(findInterval(medians, stats::quantile(medians, shares, type = 1), left.open = TRUE))
  ends <- range(frame[[1]], if (fit$family$link == "log") 0, finite = TRUE)
  times <- seq(ends[1], ends[2], length.out = result_defaults$effect_points)
  draws <- list(summary = "draws", draws = some_draws(fit, result_defaults$score_draws))
  curves <- predict_survival(fit, design, times, draws)
  canvas(ends, 0:1, list(xlab = "time", ylab = "survival, by group of fitted risk"), ...)
  members <- split(seq_along(groups), groups)
  bands <- lapply(members, function(rows) {
    draws_band(do.call(rbind, lapply(curves, function(values) colMeans(values[rows, , drop = FALSE]))), options)
  })
  for (band in bands) draw_ribbon(times, band, grDevices::adjustcolor(ink$band, 0.7))
  for (group in names(members)) {
    observed <- survival::survfit(as_surv(frame[[1]][members[[group]], , drop = FALSE]) ~ 1)
    graphics::lines(times, bands[[group]][, 1], col = ink$line, lwd = 2)
    graphics::lines(c(ends[1], observed$time), c(1, observed$surv), type = "s", col = ink$accent)
  }
  draw_top_legend(c("fit", "data"), col = c(ink$line, ink$accent), lwd = 2:1)
}

# Censored times have no residuals, so the unexplained part is the noise that the fit has learned.
times_r_squared <- function(fit) {
  rows <- training_rows(fit)
  links <- link_cells(fit, rows, all_draws(fit))
  explained <- apply(links, 2, function(link) stats::cov.wt(cbind(link), rows$weights, method = "ML")$cov)
  explained / (explained + typical_sigma(fit)^2 / fit$response$weight)
}
