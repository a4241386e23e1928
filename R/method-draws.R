# The scalar unknowns, chain by chain, for posterior, bayesplot and coda.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

# The columns of `draws` that are chosen by name or by number. NULL is all.
chosen_columns <- function(draws, chosen, name = deparse(substitute(chosen))) {
  if (is.null(chosen)) {
    return(draws)
  }
  if (!all(chosen %in% if (is.numeric(chosen)) c(-1, 1) %o% seq_len(ncol(draws)) else colnames(draws))) {
    abort("argument", ticked(name), " must be among ", quoted(colnames(draws)), ".")
  }
  draws[, chosen, drop = FALSE]
}

#' @export
as.matrix.lark <- function(x, variable = NULL, ...) {
  check_dots(...)
  chosen_columns(as.matrix(as.data.frame(x)[-(1:2)]), variable)
}

#' @export
as.array.lark <- function(x, variable = NULL, ...) {
  check_dots(...)
  x <- open_fit(x)
  draws <- as.matrix(x, variable)
  names <- list(iteration = NULL, chain = NULL, variable = colnames(draws))
  array(draws, c(draws_per_chain(x), length(x$chains), ncol(draws)), names)
}

# Each format has a method of its own, because posterior's defaults do not pass their arguments on to `as_draws()`.
draws_method <- function(format) {
  function(x, variable = NULL, ...) {
    check_dots(...)
    getExportedValue("posterior", format)(posterior::as_draws_array(as.array(x, variable)))
  }
}

#' @exportS3Method posterior::as_draws
as_draws.lark <- draws_method("as_draws")

#' @exportS3Method posterior::as_draws_array
as_draws_array.lark <- draws_method("as_draws_array")

#' @exportS3Method posterior::as_draws_df
as_draws_df.lark <- draws_method("as_draws_df")

#' @exportS3Method posterior::as_draws_list
as_draws_list.lark <- draws_method("as_draws_list")

#' @exportS3Method posterior::as_draws_matrix
as_draws_matrix.lark <- draws_method("as_draws_matrix")

#' @exportS3Method posterior::as_draws_rvars
as_draws_rvars.lark <- draws_method("as_draws_rvars")

#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.lark <- function(x, variable = NULL, ...) {
  check_dots(...)
  x <- open_fit(x)
  chains <- split.data.frame(as.matrix(x, variable), draw_index(x)$chain)
  coda::mcmc.list(lapply(unname(chains), coda::mcmc, start = x$run$warmup + 1, thin = x$control$thin))
}

# One chain after another.
#' @exportS3Method coda::as.mcmc
as.mcmc.lark <- function(x, variable = NULL, ...) {
  check_dots(...)
  x <- open_fit(x)
  coda::mcmc(as.matrix(x, variable), start = x$run$warmup + 1, thin = x$control$thin)
}

# nolint end
