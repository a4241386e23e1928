# The scalar unknowns, chain by chain, for posterior, bayesplot and coda.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @export
as.matrix.lark <- function(x, ...) as.matrix(as.data.frame(x)[-(1:2)])

#' @export
as.array.lark <- function(x, ...) {
  draws <- as.matrix(x)
  names <- list(iteration = NULL, chain = NULL, variable = colnames(draws))
  array(draws, c(draws_per_chain(x), length(x$chains), ncol(draws)), names)
}

# The other formats of the posterior package start from this one.
#' @exportS3Method posterior::as_draws
as_draws.lark <- function(x, ...) posterior::as_draws_array(as.array(x))

#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.lark <- function(x, ...) {
  chains <- split.data.frame(as.matrix(x), draw_index(x)$chain)
  coda::mcmc.list(lapply(unname(chains), coda::mcmc, start = x$run$warmup + 1, thin = x$control$thin))
}

# nolint end
