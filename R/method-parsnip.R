#' lark as a parsnip model
#'
#' A model for regression and classification in tidymodels. Other arguments of [lark()] go in
#' `parsnip::set_engine("lark", ...)`. Factors need no dummy variables. Predictions have the types
#' `"numeric"`, `"conf_int"` and `"pred_int"`, or `"class"` and `"prob"`.
#'
#' @param mode `"regression"`, `"classification"` or `"unknown"`.
#' @param prior,kernel As in [lark()]. `NULL` is its default.
#' @return A model specification of the parsnip package.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' fit <- parsnip::fit(lark_model("regression"), dist ~ speed, cars)
#' predict(fit, data.frame(speed = 20), type = "pred_int")
#' @export
lark_model <- function(mode = "unknown", prior = NULL, kernel = NULL) {
  loadNamespace("parsnip")
  arguments <- list(prior = rlang::enquo(prior), kernel = rlang::enquo(kernel))
  parsnip::new_model_spec("lark_model", arguments, eng_args = NULL, mode = mode, method = NULL, engine = "lark")
}

#' @export
print.lark_model <- function(x, ...) parsnip::print_model_spec(x, desc = "L\u00e9vy Adaptive Regression Kernels", ...)

#' @export
update.lark_model <- function(object, parameters = NULL, prior = NULL, kernel = NULL, fresh = FALSE, ...) {
  arguments <- list(prior = rlang::enquo(prior), kernel = rlang::enquo(kernel))
  parsnip::update_spec(object, parameters, arguments, fresh, cls = "lark_model", ...)
}

register_with_parsnip <- function() {
  model <- "lark_model"
  if (model %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  parsnip::set_new_model(model)
  for (mode in c("regression", "classification")) {
    parsnip::set_model_mode(model, mode)
    parsnip::set_model_engine(model, mode, "lark")
    parsnip::set_dependency(model, "lark", "lark", mode = mode)
    # A numeric outcome of 0 and 1 is still a regression here.
    parsnip::set_fit(model, mode, "lark", list(
      interface = "formula", protect = c("formula", "data", "weights"), func = c(pkg = "lark", fun = "lark"),
      defaults = c(list(verbose = FALSE), if (mode == "regression") list(family = "gaussian"))
    ))
    parsnip::set_encoding(model, mode, "lark", list(
      predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE, allow_sparse_x = FALSE
    ))
  }
  for (name in c("prior", "kernel")) {
    parsnip::set_model_arg(model, "lark", name, name, func = list(pkg = "lark", fun = name), has_submodel = FALSE)
  }
  register_predictions(model)
}

register_predictions <- function(model) {
  register <- function(mode, name, post, ...) {
    arguments <- list(object = quote(object$fit), newdata = quote(new_data), ...)
    parsnip::set_pred(
      model, mode, "lark", name, list(pre = NULL, post = post, func = c(fun = "predict"), args = arguments)
    )
  }
  ends <- function(band, object) {
    tibble::tibble(.pred_lower = unname(band[, "lwr"]), .pred_upper = unname(band[, "upr"]))
  }
  # A class that training lacked has no chance.
  chances <- function(probability, object) {
    if (!is.matrix(probability)) probability <- cbind(1 - probability, probability)
    all <- matrix(0, nrow(probability), length(object$lvl), dimnames = list(NULL, object$lvl))
    all[, as.character(object$fit$family$classes)] <- probability
    tibble::as_tibble(all)
  }
  register("regression", "numeric", NULL)
  register("regression", "conf_int", ends, interval = "credible", level = quote(level))
  register("regression", "pred_int", ends, interval = "prediction", level = quote(level))
  register("classification", "class", function(class, object) factor(class, object$lvl), type = "class")
  register("classification", "prob", chances)
}
