#' lark with other packages
#'
#' Fits have methods for these generics. Load the package that owns a generic to use it.
#'
#' | package | generics |
#' |---|---|
#' | posterior, coda | `as_draws()` and all its formats; `as.mcmc.list()`. Both hold [as.data.frame.lark()], by chain. |
#' | rstantools | `posterior_epred()`, `posterior_linpred()`, `posterior_predict()`, `log_lik()`, |
#' | | `predictive_interval()`, `bayes_R2()` |
#' | loo | `loo()`, `waic()`, `kfold()` |
#' | bayesplot | `pp_check()`, and every `mcmc_*()` plot |
#' | broom | `tidy()`, `glance()`, `augment()` |
#' | ggplot2 | `autoplot()` |
#' | marginaleffects | `predictions()`, `slopes()`, `comparisons()` and their averages, with posterior intervals |
#' | parsnip | [lark_model()] |
#' | stats | `update()`, `formula()`, `model.frame()`, `nobs()`, `sigma()`, `family()`, `coef()`, `simulate()` |
#'
#' Draws come as a matrix with one row for each draw, chain after chain. With more than two classes, or
#' several pollutants and a `newdata` with no column for them, there is a third dimension for those.
#' `posterior_predict()` gives two classes as 0 and 1, and more as 1, 2, and so on.
#'
#' `log_lik()` is the density of each reading in the data's units, or the probability of a censored one. For a
#' spectrum it takes no account of correlation. `bayes_R2()` is the variance of a draw's fit over that plus the
#' variance of its residuals. `kfold()` refits without each fold, and keeps the scales of the whole data.
#' A single row can hold up a narrow atom, so `loo()` often reports some high Pareto k; then trust `kfold()`.
#'
#' @param object,x A fit from [lark()], [lark_spectrum()] or [lark_series()].
#' @param newdata A data frame, with the response for `log_lik()`. `NULL` means the training rows.
#' @param transform Whether to give the expected response, and not the linear predictor.
#' @param ndraws The number of draws to use, evenly spaced. `NULL` is all.
#' @param prob,conf.level The probability of an interval.
#' @param conf.int Whether to add intervals.
#' @param K,folds The number of random folds; or each training row's fold.
#' @param type For `pp_check()`, the name of a plot of bayesplot without its `ppc_`.
#' @param data The rows that `augment()` adds to, if there is no `newdata`.
#' @param interval As in [predict.lark()].
#' @param ... Passed on to the other package's function, where there is one.
#' @return What each generic documents.
#' @examples
#' fit <- lark(dist ~ speed, cars, seed = 1)
#' posterior::summarise_draws(fit)
#' if (requireNamespace("loo")) loo::loo(fit)
#' @name toolchain
NULL

# Two packages keep registries of models, and not only of methods.
.onLoad <- function(libname, pkgname) {
  options(marginaleffects_model_classes = union(getOption("marginaleffects_model_classes"), "lark"))
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_with_parsnip())
  if (isNamespaceLoaded("parsnip")) register_with_parsnip()
}
