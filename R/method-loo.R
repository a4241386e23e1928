# Cross-validation and posterior checks, through loo and bayesplot.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

# The log likelihood of the training rows that have weight.
used_log_lik <- function(fit) frame_log_lik(fit, used_frame(fit))

#' @rdname toolchain
#' @exportS3Method loo::loo
loo.lark <- function(x, ...) {
  values <- used_log_lik(x)
  relative <- exp(sweep(values, 2, apply(values, 2, max)))
  efficiency <- if (draws_per_chain(x) >= 6) loo::relative_eff(relative, draw_index(x)$chain) else rep(1, ncol(values))
  loo::loo(values, r_eff = replace(efficiency, !is.finite(efficiency), 1), ...)
}

#' @rdname toolchain
#' @exportS3Method loo::waic
waic.lark <- function(x, ...) loo::waic(used_log_lik(x), ...)

#' @rdname toolchain
#' @exportS3Method loo::kfold
kfold.lark <- function(x, K = 10, folds = NULL, ...) {
  check_dots(...)
  x$frame <- used_frame(x)
  if (is.null(folds)) folds <- loo::kfold_split_random(check_count(K, 2, nrow(x$frame)), nrow(x$frame))
  if (length(folds) != nrow(x$frame) || anyNA(folds) || nrow(x$frame) - max(table(folds)) < 3) {
    abort("argument", "`folds` needs a value for each of the ", nrow(x$frame), " rows, and must leave 3 rows to fit.")
  }
  held <- map_workers(split(seq_along(folds), folds), held_out_log_lik, x)
  elpd <- function(values) loo::elpd(values)$pointwise[, "elpd"]
  held <- elpd(do.call(cbind, held))[order(order(folds))]
  pointwise <- cbind(elpd_kfold = held, p_kfold = elpd(used_log_lik(x)) - held, kfoldic = -2 * held)
  estimates <- cbind(Estimate = colSums(pointwise), SE = sqrt(nrow(pointwise) * apply(pointwise, 2, stats::var)))
  structure(list(estimates = estimates, pointwise = pointwise), K = length(unique(folds)), class = c("kfold", "loo"))
}

held_out_log_lik <- function(rows, fit) {
  refit <- fit
  refit$frame <- fit$frame[-rows, , drop = FALSE]
  refit$chains <- rep(list(list()), length(fit$chains))
  refit$run$sweeps <- 0
  # Hints from the rows held out would lead the chains to them.
  training <- training_rows(refit)
  refit <- run_chains(with_hints(refit, training), fit$run$sweeps - fit$run$warmup, default_cores(), FALSE, training)
  frame_log_lik(refit, fit$frame[rows, , drop = FALSE])
}

#' @rdname toolchain
#' @exportS3Method bayesplot::pp_check
pp_check.lark <- function(object, type = NULL, ndraws = NULL, ...) {
  has_classes <- !is.null(check_fit(object)$family$classes)
  response <- read_response(object$frame, object$family)
  if (is.null(type)) type <- if (has_classes && all(is_whole(response$y))) "bars" else "dens_overlay"
  type <- check_choice(type, sub("^ppc_", "", bayesplot::available_ppc()))
  if (is.null(ndraws) && grepl("overlay|hist|^dens|boxplot|freqpoly|scatter$", type)) {
    ndraws <- if (grepl("overlay", type)) 30 else 8
  }
  used <- response$weights > 0
  replicates <- posterior_predict.lark(object, ndraws = ndraws)[, used, drop = FALSE]
  y <- response$y[used] + (object$family$name == "multiclass")
  getExportedValue("bayesplot", paste0("ppc_", type))(y, replicates, ...)
}

# nolint end
