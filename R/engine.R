# The one door to the Rust core.

unwrap <- function(result) {
  if (!is.null(result$error)) {
    abort("engine", "The engine stopped: ", result$error, ".")
  }
  result$ok
}

# Waits for a job on its own threads, and tells `report()` the share done. An interrupt or a time
# limit leaves through `on.exit()`, which joins the threads.
await <- function(start, request, report = identity) {
  job <- unwrap(start(request))
  on.exit(rust_cancel(job))
  while (!is.null(share <- unwrap(rust_wait(job)))) {
    Sys.sleep(0)
    report(share)
  }
  unwrap(rust_collect(job))
}

# Runs `sweeps` more sweeps of each chain. Each chain's draws become those kept from this run. If a
# worker is lost, `keep()` gets the fit with NULL for its chains. `effort` multiplies the moves.
advance <- function(fit, data, sweeps, phase, first_kept, thin, cores, report, keep = function(fit) NULL, effort = 1) {
  from <- fit$run$sweeps
  moves <- effort * fit$run$moves
  schedule <- c(fit$run[c("seed", "passes", "prior_only")], list(
    effort = list(atoms_per_block = fit$run$block_size, moves_per_atom = moves), first_chain = 0, phase = phase,
    sweeps = list(start = from, end = from + sweeps), first_kept = first_kept, thin = thin
  ))
  request <- list(
    model = model_spec(fit), data = data, schedule = schedule, cores = cores,
    starts = lapply(fit$chains, function(chain) as.list(chain$last))
  )
  fit$run$sweeps <- from + sweeps
  with_chains <- function(chains) `[[<-`(fit, "chains", chains)
  with_chains(if (has_workers()) {
    tasks <- Map(list, number = seq_along(fit$chains) - 1, start = request$starts)
    map_workers(
      tasks, sample_chain, request[names(request) != "starts"], keep = function(chains) keep(with_chains(chains))
    )
  } else {
    await(rust_start_sampling, request, function(share) report(from + share * sweeps))
  })
}

sample_chain <- function(task, request) {
  request$schedule$first_chain <- task$number
  await(rust_start_sampling, c(request, list(starts = list(task$start))))[[1]]
}

# A quantity at the rows of a design: a matrix with one row for each. `which` is the number of a predictor or of
# an aspect of the family, the component whose terms are meant, or the seed of a replicate.
evaluate <- function(fit, design, quantity, summary, which = 1, centres = numeric(), level = 0.95,
                     draws = all_draws(fit), cores = default_cores()) {
  request <- list(
    quantity = choice(quantity, switch(quantity, link = , mean = , replicate = which - 1, terms = term_places(fit, which))),
    summary = choice(summary, if (summary %in% c("pointwise", "simultaneous")) level),
    centres = centres, y = as.numeric(design[["y"]])[quantity == "log_likelihood"], seed = fit$run$seed, cores = cores
  )
  values <- await(rust_start_prediction, list(
    model = model_spec(fit), draws = draws, data = design, request = request
  ))
  if (quantity == "log_likelihood") values else values * design_units(fit, design)
}

default_cores <- function() check_count(getOption("mc.cores", 2L), name = "getOption(\"mc.cores\")")
