# The fit: a plain list, described in docs/format.md.

format_version <- 1L

new_lark <- function(call, blueprint, frame, scales, model, control, run, chains) {
  structure(
    list(
      format = format_version, call = call, blueprint = blueprint, frame = frame, scales = scales,
      model = model, control = control, run = run, chains = rep(list(list()), chains)
    ),
    class = "lark"
  )
}

check_fit <- function(fit) {
  if (!inherits(fit, "lark") || !is.list(fit)) {
    abort("argument", "`fit` must come from `lark()`.")
  }
  if (is_number(fit$format) && fit$format > format_version) {
    abort("fit", "This fit was saved by a newer lark. Update the package to open it.")
  }
  lost <- setdiff(c("format", names(formals(new_lark))), names(fit))
  if (length(lost) > 0) {
    abort("fit", "This fit is damaged: it has lost ", ticked(lost), ".")
  }
  fit
}

bind_draws <- function(tables) {
  stack <- function(name) do.call(rbind, lapply(tables, `[[`, name))
  list(parameters = stack("parameters"), atoms = stack("atoms"))
}

# The draws of all chains, one chain after another.
all_draws <- function(fit) bind_draws(lapply(fit$chains, `[[`, "draws"))

draws_per_chain <- function(fit) nrow(fit$chains[[1]]$draws$parameters)

# One stored parameter over all draws, on the standard scale.
stored <- function(fit, name) {
  unlist(lapply(fit$chains, function(chain) unname(chain$draws$parameters[, name])))
}
