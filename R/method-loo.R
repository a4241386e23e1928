# Cross-validation, through loo.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

# The log likelihood of the training rows that have weight.
used_log_lik <- function(fit) {
  if (nrow(draw_index(fit)) < 2) abort("argument", "Cross-validation needs more than one draw.")
  frame_log_lik(fit, used_frame(fit))
}

# The same in the form that loo's functions take: that matrix, or for many rows a function of one row, which
# keeps the block that it last read. `efficiency()` gives the rows' relative efficiencies.
loo_source <- function(fit, blocks = row_blocks(fit, nrow(used_frame(fit)))) {
  if (length(blocks) == 1) {
    values <- used_log_lik(fit)
    return(list(arguments = list(values), efficiency = function() relative_efficiency(fit, values)))
  }
  read <- log_lik_reader(fit, used_frame(fit))
  last <- list(number = 0)
  of_row <- function(data_i, draws) {
    if (data_i[1] != last$number) last <<- list(number = data_i[1], values = read(blocks[[data_i[1]]]))
    last$values[, data_i[2]]
  }
  places <- cbind(rep(seq_along(blocks), lengths(blocks)), sequence(lengths(blocks)))
  list(
    arguments = list(of_row, data = places, draws = draw_index(fit)),
    efficiency = function() unlist(lapply(blocks, function(rows) relative_efficiency(fit, read(rows))))
  )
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
  source <- loo_source(x)
  result <- rlang::exec(
    loo::loo, !!!source$arguments,
    r_eff = if (is.null(r_eff)) source$efficiency() else r_eff, save_psis = check_flag(save_psis),
    cores = check_count(cores), is_method = check_choice(is_method, c("psis", "tis", "sis"))
  )
  with_response_hash(result, x)
}

#' @rdname toolchain
#' @exportS3Method loo::waic
waic.lark <- function(x, ...) {
  check_dots(...)
  x <- open_fit(x)
  with_response_hash(do.call(loo::waic, loo_source(x)$arguments), x)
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
  estimates <- cbind(Estimate = colSums(pointwise), SE = sqrt(nrow(pointwise) * apply(pointwise, 2, stats::var)))
  result <- structure(list(estimates = estimates, pointwise = pointwise), class = c("kfold", "loo"))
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
