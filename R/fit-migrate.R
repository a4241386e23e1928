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
  # With no drift, inclusion asked whether a predictor had any effect.
  fit$any_effect_counts <- TRUE
  records <- fit$components
  fit$components <- list()
  for (record in records) {
    fit$components <- append_component(
      fit$components, component_of_record(record, fit$model), record$type, record$label, record$role, record$predictor
    )
  }
  fit$family <- family_of_record(fit$family, fit$model$family)
  fit$intercept_sd <- fit$model$family$intercept_sd
  fit$model <- NULL
  fit <- with_core_warm_up(fit)
  fields <- fields_of(fit)
  change_draws(fit, function(draws) {
    colnames(draws$parameters) <- Reduce(mixture_names, fields, core_names(colnames(draws$parameters), records))
    named_atoms(draws, fields)
  })
}

# Warm-up was R's, and knew a spectrum by its class. Guided births were stored, and expansion points had another name.
with_core_warm_up <- function(fit) {
  if (inherits(fit, "lark_spectrum")) fit$effort$founding <- TRUE
  # Bins stood in for the rows, so these draws have a posterior of their own.
  if (!is.null(fit$bins)) fit$run$is_merged <- TRUE
  for (i in seq_along(fit$components)) fit$components[[i]]$space[c("hints", "directions")] <- NULL
  for (i in seq_along(fit$chains)) {
    last <- fit$chains[[i]]$last
    fit$chains[[i]]$last <- list(draw = last$draw, expansion_points = last$anchors, serial = numeric())
  }
  fit
}

# A family had no class, and its priors were among the model's settings.
family_of_record <- function(record, settings) {
  family <- utils::modifyList(named_family(record$name, record$link), record)
  family$latent <- if (record$name == "binomial") settings$latent
  priors <- c("sigma", "df", "size", "shape", "dispersion")
  family$priors <- settings[intersect(priors, names(settings))]
  # A variance predictor had an intercept in place of sigma, and no limits.
  if (!is.null(settings$variance_floor)) family$priors$variance <- list(limits = c(-40, 40))
  family
}

# A field's prior held the settings of every measure side by side.
prior_of_record <- function(prior) {
  measure <- switch(prior$name,
    normal = c("scale", "width_power"),
    smooth_gamma = c("shape", "scale", "positive"),
    truncated_gamma = c("epsilon", "scale", "positive"),
    c("alpha", "epsilon", "bound")
  )
  c(prior[c("name", "label", "positive")], list(measure = prior[measure]), prior[c("size", "mean", "most_atoms")])
}

# A prior that lark 0.3 made, as a saved call may hold, lacks the class of its measure.
migrate_prior <- function(prior) {
  measure <- sub("^(smooth_|truncated_)?", "lark_levy_", prior$name)
  if (length(class(prior)) == 1) structure(prior, class = c(measure, "lark_prior")) else prior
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
    field$generators, prior = prior_of_record(field$prior), reads = record$parts,
    parts = lapply(Filter(length, list(field$process)), as_part)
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

# A mixture's entries were numbered: the laws as traits, the shared and the common values, and a source's attributes
# as parts.
mixture_names <- function(names, field) {
  numbered <- function(name, numbers) paste0(name, numbers, recycle0 = TRUE)
  set <- function(old, new, laws, shared = NULL) {
    changes <- c(paste0(laws, ".chance", recycle0 = TRUE), shared)
    olds <- c(paste0(numbered("trait", seq_along(laws)), ".cell"), numbered("shared", seq_along(shared)))
    stats::setNames(paste0(new, ".", changes), paste0(old, ".", olds))
  }
  of_generator <- function(generator, owner) {
    curves <- c("count", "curve", "ranked", "bump_width", "sigmoid_width", "hinge_width")
    switch(generator$name,
      product = , ridge = set(owner, owner, curves),
      radial = set(owner, owner, "width", c("sharpness", numbered("relevance", seq_along(field$space$levels)))),
      set(owner, owner, c("width", names(generator$shapes)), names(generator$shapes))
    )
  }
  owners <- numbered("kernel", seq_len(length(field$generators) + 1))
  common <- c(
    numbered("effect", seq_len(max(0, field$space$effects))),
    if (!is.null(field$space$trend_knots)) c("width_spread", numbered("log_width", seq_along(field$space$trend_knots)))
  )
  changes <- c(
    unlist(unname(Map(of_generator, field$generators, utils::head(owners, -1)))),
    set(utils::tail(owners, 1), "factors", "variable"), set("part1", "plume", "radius", c("carry", "stretch")),
    set("part2", "marks", "kind", c("spread", numbered("log_loading", seq_len(max(1, field$space$pollutants))[-1]))),
    stats::setNames(common, numbered("common", seq_along(common)))
  )
  stems <- sub("([.]cell)[0-9]+$", "\\1", names)
  new <- changes[match(stems, paste0(field$name, ".", names(changes)))]
  ifelse(is.na(new), names, paste0(field$name, ".", new, substring(names, nchar(stems) + 1)))
}

# Gives what each atom has of its own a named column, which is zero for the other atoms.
named_atoms <- function(draws, fields) {
  counts <- t(draws$parameters[, paste0(names_of(fields), ".atoms", recycle0 = TRUE), drop = FALSE])
  field_of_atom <- rep(row(counts), counts)
  for (k in seq_along(fields)) {
    draws <- named_shapes(draws, fields[[k]]$generators, field_of_atom == k)
    if (inherits(fields[[k]], "lark_sources")) draws <- named_sources(draws, fields[[k]], field_of_atom == k)
  }
  draws$atoms <- draws$atoms[, !colnames(draws$atoms) %in% paste0("shape", 1:3), drop = FALSE]
  draws
}

set_atoms <- function(atoms, rows, name, values) {
  if (!name %in% colnames(atoms)) atoms <- cbind(atoms, matrix(0, nrow(atoms), 1, dimnames = list(NULL, name)))
  atoms[rows, name] <- values
  atoms
}

# An atom had three numbered shape parameters. A radial atom's centre was its location, and a ridge's curve had
# variable one.
named_shapes <- function(draws, generators, is_own) {
  atoms <- draws$atoms
  first_factors <- cumsum(atoms[, "factors"]) - atoms[, "factors"] + 1
  for (g in seq_along(generators)) {
    rows <- is_own & atoms[, "generator"] == g
    shapes <- names(generators[[g]]$shapes)
    for (i in seq_along(shapes)) atoms <- set_atoms(atoms, rows, shapes[i], atoms[rows, paste0("shape", i)])
    if (generators[[g]]$name == "ridge") draws$factors[first_factors[rows], "variable"] <- 0
    if (generators[[g]]$name == "radial") {
      atoms <- set_atoms(atoms, rows, "centre", atoms[rows, "location"])
      atoms[rows, "location"] <- 0
    }
  }
  `[[<-`(draws, "atoms", atoms)
}

# A source's place was its first factor, whose weight was its northing. Each loading was a further factor.
named_sources <- function(draws, field, is_own) {
  atoms <- draws$atoms
  owner <- rep(seq_along(is_own), atoms[, "factors"])
  is_place <- is_own[owner] & !duplicated(owner) & !is.null(field$reads$at)
  place <- if (!is.null(field$reads$at)) c(east = "location", north = "weight", radius = "width")
  for (name in names(place)) atoms <- set_atoms(atoms, owner[is_place], name, draws$factors[is_place, place[[name]]])
  for (mark in seq_len(field$space$pollutants)) {
    rows <- is_own[owner] & !is_place & draws$factors[, "variable"] == mark
    atoms <- set_atoms(atoms, owner[rows], paste0("loading", mark), draws$factors[rows, "weight"])
  }
  atoms[is_own, "factors"] <- 0
  utils::modifyList(draws, list(atoms = atoms, factors = draws$factors[!is_own[owner], , drop = FALSE]))
}

# Applies `change()` to every chain's draws and last state.
change_draws <- function(fit, change) {
  fit$chains <- lapply(fit$chains, function(chain) {
    chain$draws <- change(chain$draws)
    chain$last$draw <- change(chain$last$draw)
    chain
  })
  fit
}

# A generator that lark 0.3 made, as a saved call may hold, has the power of its rate within `lambda`.
migrate_generator <- function(generator) {
  if (is.null(generator$rate_power)) generator$rate_power <- generator[["lambda"]]$power
  generator
}

# Importance came from 300 rows and 100 draws, in each pollutant's own unit, and did not contrast the classes.
former_importance <- function(fit, terms, is_used) {
  data <- training_rows(fit)
  design <- design_rows(data, even_rows(length(data$y), 300))
  draws <- some_draws(fit, 100)
  whole <- bare_links(fit, design, draws)
  change <- function(term) {
    inputs <- names_of(fit$inputs) == term
    design$inputs[, inputs] <- design$inputs[fixed_shuffle(length(design$y)), inputs]
    mean((unlist(bare_links(fit, design, draws)) - unlist(whole))^2) / 2
  }
  shares_of(replace(numeric(length(terms)), is_used, vapply(terms[is_used], change, 1)), mean(link_variances(whole)))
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
