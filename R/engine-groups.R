# Group effects in designs and in draws.

# The places of the inputs that code a grouping factor.
factor_places <- function(fit) which(vapply(fit$inputs, `[[`, "", "kind") == "group")

# The design with some factors' effects at zero. An observation has effects all the same, so it gets a new level's.
without_groups <- function(fit, design, quantity = "mean", places = factor_places(fit)) {
  for (place in places) {
    codes <- design$inputs[, place]
    new <- codes + (codes >= 0) * (level_count(fit$inputs[[place]]) + 1)
    design$inputs[, place] <- if (quantity %in% c("observation", "replicate")) replace(new, is.na(new), -1) else 0
  }
  design
}

# The columns that grouping factors read.
factor_columns <- function(fit) input_columns(list(inputs = fit$inputs[factor_places(fit)]))

# Sets the factors of a design that has a run of rows for each point of a `grid`. A factor takes the level that the
# grid gives it, or that the grid's levels imply, as a pupil does a school. Any other is at its typical level.
with_levels <- function(design, grid, fit) {
  design <- without_groups(fit, design)
  columns <- intersect(names(grid), factor_columns(fit))
  keys <- function(rows) member_keys(lapply(rows[columns], member_text))
  for (place in factor_places(fit)[length(columns) > 0]) {
    input <- fit$inputs[[place]]
    codes <- if (all(names(input$members) %in% columns)) {
      encode(grid, input)
    } else {
      frame <- used_frame(fit)
      known <- encode(frame, input)
      is_implied <- all(known == known[match(keys(frame), keys(frame))])
      is_implied * c(known, 0)[match(keys(grid), keys(frame), nrow(frame) + 1)]
    }
    design$inputs[, place] <- rep(codes, each = nrow(design$inputs) / nrow(grid))
  }
  design
}

# The latest effects that were drawn again, with the fit that they belong to.
redrawn <- new.env()

# The effects of every group term, one term after another, with a row for each draw.
all_effects <- function(fit) {
  terms <- group_terms(fit)
  if (all(vapply(terms, `[[`, NA, "is_stored"))) {
    return(all_draws(fit)$effects)
  }
  owner <- fit[c("chains", "frame", "run", "components")]
  if (!identical(redrawn$owner, owner)) {
    count <- sum(effect_counts(terms)) * nrow(draw_index(fit))
    check_limit(count, limits$values, "The number of group effects times draws")
    plan <- c(fit$run[c("seed", "prior_only")], list(bins = fit$bins, cores = default_cores()))
    effects <- await(rust_start_redrawing, list(
      model = model_spec(fit), data = training_rows(fit), draws = all_draws(fit), plan = plan,
      starts = lapply(fit$chains, `[[`, "last")
    ))
    list2env(list(effects = effects, owner = owner), redrawn)
  }
  redrawn$effects
}

# Some draws, with the effects that are not stored if a request to `evaluate()` needs any.
with_needed_effects <- function(draws, fit, design, quantity, which, given) {
  terms <- Filter(function(term) !term$is_stored, group_terms(fit))
  if (quantity == "terms") terms <- Filter(function(term) term$name == which$name, terms)
  is_spread <- quantity == "mean" && which == 2 && takes_variance(fit$family)
  is_known <- function(term) !is.null(given) || any(design$inputs[, term$inputs[1]] %in% seq_len(term$levels))
  if (!is_spread && any(vapply(terms, is_known, NA))) draws$effects <- all_effects(fit)[draws$numbers, , drop = FALSE]
  draws
}
