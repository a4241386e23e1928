# Plots of a fit with several predictors.

plot_inclusion <- function(fit, variables, ...) {
  table <- lark_inclusion(fit)
  table <- table[rev(match(chosen_variables(fit, variables, plot_defaults$bars, table), table$term)), ]
  at <- seq_len(nrow(table))
  withr::local_par(list(mar = c(4, 1.5 + min(20, max(nchar(table$term))) / 2, 2.5, 1)))
  labels <- list(xlab = "", ylab = "", yaxt = "n")
  canvas(c(0, max(1, table$importance)), c(0.5, nrow(table) + 0.5), labels, ...)
  graphics::axis(2, at, strtrim(table$term, 20), las = 1, tick = FALSE, cex.axis = 0.85, gap.axis = 0)
  graphics::rect(0, at - 0.35, table$probability, at + 0.35, col = ink$band, border = NA)
  graphics::points(table$importance, at, pch = 16, col = ink$line)
  draw_top_legend(c("inclusion probability", "importance"), pch = 15:16, col = c(ink$band, ink$line), pt.cex = 2:1)
}

# The predictors that the user names, or else the `count` most important of `among`.
chosen_variables <- function(fit, variables, count, table = lark_inclusion(fit), among = mean_columns(fit)) {
  if (length(among) == 0) {
    abort("argument", "This fit has no predictor that this plot can show.")
  }
  if (!is.null(variables)) {
    return(vapply(variables, check_choice, "", choices = among, name = "variables", USE.NAMES = FALSE))
  }
  utils::head(intersect(c(table$term[order(-table$importance)], among), among), count)
}

plot_scales <- function(fit, variables, ...) {
  scales <- do.call(c, lapply(fields_of(fit), radial_scales, fit = fit))
  if (length(scales) == 0) {
    abort("argument", "Only radial kernels have scales, and this fit has none.")
  }
  lambda <- scales[[1]]$lambda
  ranking <- list(term = colnames(lambda), importance = colMeans(lambda))
  lambda <- lambda[, chosen_variables(fit, variables, plot_defaults$traces, ranking, colnames(lambda)), drop = FALSE]
  colnames(lambda) <- paste("lambda of", colnames(lambda))
  do.call(draw_traces, c(list(lambda, fit), utils::modifyList(list(ylim = range(0, lambda)), list(...))))
}
