#' Settings of the sampler
#'
#' None of these changes the posterior, only how it is explored and stored.
#'
#' @param thin Store every `thin`-th sweep after warm-up.
#' @param passes The passes over all unknowns that make one sweep. `NULL` lets warm-up choose: more
#'   while the chains disagree, up to 16 or a fixed budget of work, and fewer once they agree.
#' @param moves Moves made in a pass for each atom that the field is expected to have.
#' @param block_size How many atoms have their coefficients integrated out together. `NULL` is 48,
#'   or as few as 12 for a table of many rows.
#' @param ... Not used; a misspelt name is an error.
#' @return A list of class `lark_control`, for [lark()].
#' @examples
#' lark(dist ~ speed, cars, iter = 500, control = lark_control(thin = 5))
#' @export
lark_control <- function(thin = 1, passes = NULL, moves = 8, block_size = NULL, ...) {
  check_dots(...)
  structure(
    list(
      thin = check_count(thin, most = limits$sweeps),
      passes = if (!is.null(passes)) check_count(passes, most = 10000),
      moves = check_count(moves, most = 1000),
      block_size = if (!is.null(block_size)) check_count(block_size, most = 256)
    ),
    class = "lark_control"
  )
}
