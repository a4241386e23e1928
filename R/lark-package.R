#' @keywords internal
#' @aliases lark-package NULL
#' @importFrom posterior rhat ess_bulk ess_tail
#' @useDynLib lark, .registration = TRUE
"_PACKAGE"
