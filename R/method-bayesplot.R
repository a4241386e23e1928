# Posterior predictive checks, through bayesplot.

# lintr cannot see the generics of suggested packages.
# nolint start: object_name_linter.

#' @rdname toolchain
#' @exportS3Method bayesplot::pp_check
pp_check.lark <- function(object, type = NULL, ndraws = NULL, ..., x = NULL, group = NULL, newdata = NULL) {
  object <- open_fit(object)
  frame <- read_observed(object, newdata)
  used <- is_observed(object, frame)
  data <- if (is.null(newdata)) training_data(object) else as.data.frame(newdata, optional = TRUE)
  # Several pollutants repeat the rows of `newdata`.
  rows <- rep_len(seq_len(nrow(data)), nrow(frame))
  data <- cbind(frame, data[rows, setdiff(names(data), names(frame)), drop = FALSE])
  frame <- frame[used, , drop = FALSE]
  y <- observed_readings(object, frame)
  type <- ppc_type(type, object, y)
  if (has_times(object$family) && !startsWith(type, "km_")) y <- completed_times(object, frame)
  draw <- getExportedValue("bayesplot", paste0("ppc_", type))
  affordable <- max(plot_defaults$overlaid_draws, result_defaults$block_values %/% nrow(frame))
  if (is.null(ndraws)) ndraws <- min(nrow(draw_index(object)), ppc_draws(type), affordable)
  draws <- some_draws(object, check_count(ndraws, most = nrow(draw_index(object))))
  given <- list(...)
  if (startsWith(type, "km_") && is.null(given$status_y)) {
    given$status_y <- replace(rep(1, nrow(data)), used, read_response(frame, object$family)$censoring <= 0)
  }
  columns <- ppc_columns(list(x = x, group = group, status_y = given$status_y), data, used, draw, type)
  if (startsWith(type, "loo_")) given <- with_loo_weights(given, object, ndraws, newdata, draw)
  # Binned errors are those of the expected response.
  if (type == "error_binned") {
    if (has_several_means(object$family)) abort("argument", "More than two classes have no errors to bin.")
    y <- read_response(frame, object$family)$y
    options <- list(summary = "draws", draws = draws)
    values <- t(predict_design(object, observed_design(object, frame), "mean", options))
  } else {
    given_rows <- ppc_conditioning(object, frame, newdata, type)
    values <- replicates(object, frame, observation_weights(object, frame), given_rows, draws = draws)
    values <- as_detected(object, frame, values)
  }
  do.call(function(...) draw(y, values, ...), utils::modifyList(given, columns))
}

ppc_type <- function(type, fit, y) {
  if (is.null(type)) type <- if (!is.null(fit$family$classes) && all(is_whole(y))) "bars" else "dens_overlay"
  check_choice(type, sub("^ppc_", "", bayesplot::available_ppc()))
}

# New rows go on from the serial noise of the training rows, and a row that is left out from that of the others.
ppc_conditioning <- function(fit, frame, newdata, type) {
  if (!is.null(newdata)) {
    conditioning(fit)
  } else if (startsWith(type, "loo_")) {
    conditioning(fit, frame, observed_design(fit, frame))
  }
}

# The rows that have a response, a weight and all that is needed to predict them.
is_observed <- function(fit, frame) {
  inputs <- warned_already(new_design(fit, frame))$inputs
  used <- stats::complete.cases(frame[[1]], frame_weights(frame), frame_offset(frame), inputs)
  replace(used, used, read_response(frame[used, , drop = FALSE], fit$family)$weights > 0)
}

# Adds the importance weights to the arguments of the plot `draw`, in the form that it takes.
with_loo_weights <- function(given, fit, ndraws, newdata, draw) {
  if (any(c("lw", "psis_object") %in% names(given))) {
    return(given)
  }
  if (!is.null(newdata)) abort("argument", "Only training rows can be left out, so this type takes no `newdata`.")
  psis <- loo_weights(fit, ndraws)
  c(given, if ("psis_object" %in% names(formals(draw))) list(psis_object = psis) else list(lw = stats::weights(psis)))
}

# Plots with a curve or a panel for each draw take only a few.
ppc_draws <- function(type) {
  if (grepl("^(dens|ecdf|km)_overlay", type)) {
    return(plot_defaults$overlaid_draws)
  }
  has_panels <- grepl("^(error_)?(hist|dens|boxplot|dots|freqpoly|scatter|binned)(_grouped)?$", type)
  if (has_panels) plot_defaults$panel_draws else Inf
}

# The arguments of the plot `draw` that have a value for each row. Each is a column's name or a vector.
ppc_columns <- function(columns, data, used, draw, type) {
  columns <- Filter(Negate(is.null), columns)
  needed <- names(Filter(function(default) is.name(default), formals(draw)))
  lacking <- setdiff(intersect(c("x", "group"), needed), names(columns))
  unwanted <- setdiff(names(columns), names(formals(draw)))
  if (length(lacking) > 0) abort("argument", "The type \"", type, "\" needs ", ticked(lacking), ", a column's name.")
  if (length(unwanted) > 0) abort("argument", "The type \"", type, "\" takes no ", ticked(unwanted), ".")
  read <- function(values, name) {
    if (is.character(values) && length(values) == 1) values <- data[[check_choice(values, names(data), name)]]
    if (length(values) == length(used)) values <- values[used]
    if (length(values) != sum(used)) {
      abort("argument", ticked(name), " must name a column, or have a value for each of the ", sum(used), " rows.")
    }
    if (name == "group") values else as_numbers(values, ticked(name), rownames(data)[used])
  }
  Map(read, columns, names(columns))
}

# A censored reading is shown at its limit, so its replicates must be too.
as_detected <- function(fit, frame, values) {
  limit <- function(name, none) {
    limits <- fit$family$detector[[name]]
    if (is.null(limits)) none else rep(limits[group_of(frame, fit$family)], each = nrow(values))
  }
  pmin(pmax(values, limit("lower", -Inf), na.rm = TRUE), limit("upper", Inf), na.rm = TRUE)
}

# nolint end
