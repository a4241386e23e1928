# Cross-validation, through loo.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

# The log likelihood of the training rows that have weight.
used_log_lik <- function(fit) {
  if (nrow(draw_index(fit)) < 2) abort("argument", "Cross-validation needs more than one draw.")
  frame_log_lik(fit, used_frame(fit))
}

# A result of loo's, which `assess(values, rows)` gives from the log likelihood of some rows, in bounded memory.
assess_blocks <- function(fit, assess, blocks = row_blocks(fit, nrow(used_frame(fit)))) {
  if (length(blocks) == 1) {
    return(assess(used_log_lik(fit), blocks[[1]]))
  }
  read <- log_lik_reader(fit, used_frame(fit))
  warned <- 0
  note <- function(condition) {
    warned <<- warned + 1
    invokeRestart("muffleWarning")
  }
  parts <- lapply(blocks, function(rows) withCallingHandlers(assess(read(rows), rows), warning = note))
  if (warned > 0) warn("loo", "The estimates of some rows are unreliable. Print the result to see how many.")
  entries <- function(name) lapply(parts, function(part) unclass(part)[[name]])
  pointwise <- do.call(rbind, entries("pointwise"))
  result <- list(estimates = total_estimates(pointwise[, rownames(parts[[1]]$estimates)]), pointwise = pointwise)
  if (inherits(parts[[1]], "importance_sampling_loo")) result$diagnostics <- do.call(Map, c(c, entries("diagnostics")))
  structure(result, dims = c(nrow(draw_index(fit)), nrow(pointwise)), class = class(parts[[1]]))
}

total_estimates <- function(pointwise) {
  cbind(Estimate = colSums(pointwise), SE = sqrt(nrow(pointwise) * apply(pointwise, 2, stats::var)))
}

# Each row's effective draws over its draws. Where that cannot be estimated, a chain counts as one draw.
relative_efficiency <- function(fit, values) {
  efficiency <- rep(NA, ncol(values))
  if (draws_per_chain(fit) >= result_defaults$diagnosed_draws) {
    efficiency <- loo::relative_eff(exp(sweep(values, 2, apply(values, 2, max))), draw_index(fit)$chain, cores = 1)
  }
  replace(efficiency, !is.finite(efficiency), 1 / draws_per_chain(fit))
}

# The smoothed importance weights that leave each row out, for an even sample of the draws.
loo_weights <- function(fit, ndraws) {
  values <- used_log_lik(fit)
  efficiency <- relative_efficiency(fit, values)
  loo::psis(-thinned(values, ndraws), r_eff = pmin(pmax(1, efficiency), efficiency * nrow(values) / ndraws))
}

# `loo_compare()` warns when the hashes of its results differ. Two codings of the same counts or classes hash alike.
with_response_hash <- function(result, fit) {
  response <- read_response(used_frame(fit), fit$family)
  y <- response$y
  if (!is.null(fit$family$classes) && all(is_whole(y))) {
    y <- match(y, unique(y))
  } else if (!fit$family$has_scale && !has_frequencies(fit$family)) {
    y <- y * response$weights
  }
  structure(result, yhash = rlang::hash(paste(sprintf("%.10g", y + 0), collapse = " ")))
}

#' @rdname toolchain
#' @exportS3Method loo::loo
loo.lark <- function(x, ..., r_eff = NULL, save_psis = FALSE, cores = getOption("mc.cores", 1), is_method = "psis",
                     moment_match = FALSE) {
  check_dots(...)
  x <- open_fit(x)
  if (check_flag(moment_match)) {
    abort("argument", "`moment_match` needs fixed parameters, and the number of atoms varies. Use `kfold()`.")
  }
  assess <- function(values, rows) {
    loo::loo(
      values,
      r_eff = if (is.null(r_eff)) relative_efficiency(x, values) else if (length(r_eff) > 1) r_eff[rows] else r_eff,
      save_psis = save_psis, cores = check_count(cores), is_method = check_choice(is_method, c("psis", "tis", "sis"))
    )
  }
  count <- nrow(used_frame(x))
  if (!length(r_eff) %in% c(0, 1, count)) abort("argument", "`r_eff` must have one value, or one for each row.")
  # The weights that `save_psis` keeps are as large as the whole log likelihood.
  blocks <- if (check_flag(save_psis)) list(seq_len(count)) else row_blocks(x, count)
  with_response_hash(assess_blocks(x, assess, blocks), x)
}

#' @rdname toolchain
#' @exportS3Method loo::waic
waic.lark <- function(x, ...) {
  check_dots(...)
  x <- open_fit(x)
  with_response_hash(assess_blocks(x, function(values, rows) loo::waic(values)), x)
}

#' @rdname toolchain
#' @exportS3Method loo::kfold
kfold.lark <- function(x, K = 10, folds = NULL, ..., cores = getOption("mc.cores", 2L)) {
  check_dots(...)
  x <- open_fit(x)
  withr::local_options(mc.cores = check_count(cores))
  if (!missing(K) && !is.null(folds) && check_count(K) != length(unique(folds))) {
    abort("argument", "`K` is ", K, ", but `folds` has ", counted(length(unique(folds)), "fold"), ".")
  }
  x$frame <- used_frame(x)
  if (is.null(folds)) folds <- loo::kfold_split_random(check_count(K, 2, nrow(x$frame)), nrow(x$frame))
  least <- model_defaults$least_rows
  if (length(folds) != nrow(x$frame) || anyNA(folds) || nrow(x$frame) - max(table(folds)) < least) {
    abort(
      "argument", "`folds` needs a value for each of the ", nrow(x$frame), " rows, and must leave ", least,
      " rows to fit."
    )
  }
  held <- map_workers(split(seq_along(folds), folds, drop = TRUE), held_out_log_lik, x)
  elpd <- function(values) loo::elpd(values)$pointwise[, "elpd"]
  held <- elpd(do.call(cbind, held))[order(order(folds))]
  pointwise <- cbind(elpd_kfold = held, p_kfold = elpd(used_log_lik(x)) - held, kfoldic = -2 * held)
  result <- structure(list(estimates = total_estimates(pointwise), pointwise = pointwise), class = c("kfold", "loo"))
  with_response_hash(structure(result, K = length(unique(folds))), x)
}

held_out_log_lik <- function(rows, fit) {
  refit <- fit
  refit$frame <- fit$frame[-rows, , drop = FALSE]
  refit$chains <- rep(list(list()), length(fit$chains))
  refit$run$sweeps <- 0
  refit <- run_chains(refit, fit$run$sweeps - fit$run$warmup, default_cores(), FALSE)
  frame_log_lik(refit, fit$frame[rows, , drop = FALSE])
}

# nolint end
