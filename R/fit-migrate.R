# All that lark knows of earlier stored formats. Each step takes a fit to the next format, and docs/format.md
# says what changed. A migrated fit keeps its model and its draws.

migrate <- function(fit) {
  if (!is_number(fit$format) || !fit$format %in% seq_len(format_version)) {
    abort("fit", "This fit is damaged: its `format` is not a version.")
  }
  steps <- list(to_format_2, to_format_3, to_format_4)
  for (step in steps[seq_along(steps) >= fit$format]) {
    fit <- tryCatch(step(fit), error = function(error) abort("fit", "This fit is damaged: ", conditionMessage(error)))
  }
  fit$format <- format_version
  fit
}

to_format_2 <- function(fit) {
  fit$blueprint$formula <- str2lang(fit$blueprint$label)
  fit$run$moves <- fit$control$moves
  fit
}

# Radial atoms gained a prior spread of their relevances, and a chance of using every variable.
to_format_3 <- function(fit) {
  complete <- function(generator) {
    if (generator$name == "radial") utils::modifyList(list(spread = 1, dense = 0), generator) else generator
  }
  for (i in seq_along(fit$model$fields)) {
    fit$model$fields[[i]]$generators <- lapply(fit$model$fields[[i]]$generators, complete)
  }
  fit
}

to_format_4 <- function(fit) {
  # Units and time zones were not recorded, and a blank could be a level.
  fit$blueprint[c("unmeasured", "keeps_blanks")] <- list(fit$blueprint$columns, TRUE)
  records <- fit$components
  fit$components <- list()
  for (record in records) {
    fit$components <- append_component(
      fit$components, component_of_record(record, fit$model), record$type, record$label, record$role, record$predictor
    )
  }
  fit$model[c("fields", "linear")] <- NULL
  rename_parameters(fit, function(names) core_names(names, records))
}

# A component was a record, whose `index` pointed into the model's list of fields or of single slopes.
component_of_record <- function(record, model) {
  if (record$type == "linear") {
    return(`[[<-`(new_linear(record$inputs), "sd", model$linear[[record$index[1]]]$sd))
  }
  field <- model$fields[[record$index]]
  kinds <- list(
    axis = "lark_axis", table = "lark_table", sources = "lark_sources", spectrum = c("lark_peak_field", "lark_axis")
  )
  as_part <- function(process) {
    do.call(new_part, c(list("lark_process", "process", inputs = record$inputs), process[names(process) != "name"]))
  }
  new_field(
    kinds[[field$space$name]], record$inputs, field$space[setdiff(names(field$space), c("name", "predictor", "input"))],
    field$generators, prior = field$prior, reads = record$parts, parts = lapply(Filter(length, list(field$process)), as_part)
  )
}

# Slopes were numbered through all linear terms, and a process's parameters were named after its field.
core_names <- function(names, records) {
  counts <- lengths(lapply(Filter(function(record) record$type == "linear", records), `[[`, "index"))
  slopes <- paste0("linear", rep(seq_along(counts), counts), ".weight", sequence(counts))
  names[match(sprintf("slope%d", seq_len(sum(counts))), names)] <- slopes[seq_len(sum(counts))]
  process <- c("process$" = "size", "tilt$" = "tilt", mode = "weight")
  for (old in names(process)) {
    names <- sub(paste0("^field([0-9]+)[.]", old), paste0("process\\1.", process[[old]]), names)
  }
  names
}

# Applies `rename()` to the names of the parameters in every chain's draws and last state.
rename_parameters <- function(fit, rename) {
  fit$chains <- lapply(fit$chains, function(chain) {
    colnames(chain$draws$parameters) <- rename(colnames(chain$draws$parameters))
    colnames(chain$last$draw$parameters) <- rename(colnames(chain$last$draw$parameters))
    chain
  })
  fit
}

# A fit of format 3 or older holds `log(x)` and not `x`. A table of the name in its call is taken only if it gives
# the fit's own frame again.
recovered_data <- function(fit) {
  recover <- function(env) {
    data <- as.data.frame(eval(fit$call$data, env))[rownames(fit$frame), , drop = FALSE]
    frame <- read_new(fit$blueprint, data, with_response = TRUE)
    if (isTRUE(all.equal(frame, fit$frame[names(frame)], check.attributes = FALSE))) data
  }
  for (env in c(globalenv(), sys.frames())) {
    data <- tryCatch(recover(env), error = function(error) NULL)
    if (!is.null(data)) {
      return(data)
    }
  }
  abort("data", "This fit does not hold the columns behind its terms. Refit it, or give the data as `newdata`.")
}
