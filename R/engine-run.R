#' Continue the chains of a fit
#'
#' Extending a fit of `n` sweeps by `m` gives exactly the draws of one run of `n + m`.
#'
#' @param fit A fit from [lark()].
#' @param iter Further sweeps for each chain.
#' @inheritParams lark
#' @return The fit, with the new draws added.
#' @examples
#' fit <- lark(dist ~ speed, cars, seed = 1)
#' lark_extend(fit, 250)
#' @export
lark_extend <- function(fit, iter, cores = getOption("mc.cores", 2L), verbose = interactive(), ...) {
  check_dots(...)
  fit <- open_fit(fit)
  run_chains(fit, check_count(iter, most = limits$sweeps), cores, verbose)
}

# Warms the chains up if they are new, then adds the draws of `iter` sweeps.
run_chains <- function(fit, iter, cores, verbose, rows = training_rows(fit)) {
  check_count(cores)
  last_sweep <- max(fit$run$sweeps, fit$run$warmup) + iter
  check_run_size(fit, last_sweep)
  progress <- new_progress(fit$run$sweeps, last_sweep, check_flag(verbose))
  on.exit(progress$close())
  earlier <- fit$chains
  if (fit$run$sweeps == 0) fit <- warm_up(fit, rows, cores, progress$report)
  # Warm-up changes the weights of a spectrum's rows.
  data <- sampler_data(fit, if (is.null(fit$noise)) rows else training_rows(fit))
  join <- function(fit) {
    is_done <- lengths(fit$chains) > 0
    fit$chains <- Map(join_runs, earlier[is_done], fit$chains[is_done])
    if (any(is_done)) fit
  }
  fit <- join(advance(fit, data, iter, "sampling", fit$run$warmup, fit$control$thin, cores, progress$report, join))
  progress$report(last_sweep)
  warn_if_chains_disagree(fit, data, cores)
  fit
}

join_runs <- function(earlier, later) {
  later$draws <- bind_draws(list(earlier$draws, later$draws))
  later$moves <- add_tallies(list(later$moves, earlier$moves))
  later
}

check_run_size <- function(fit, sweeps) {
  check_limit(sweeps, limits$sweeps, "The number of sweeps")
  draws <- length(fit$chains) * ceiling((sweeps - fit$run$warmup) / fit$control$thin)
  check_limit(draws, limits$draws, "The number of stored draws")
  atoms <- sum(vapply(fields_of(fit), function(field) field$prior$mean, 1))
  check_limit(draws * atoms, limits$stored_atoms, "The expected number of stored atoms")
}

# A progress bar that appears once the run has taken a second.
new_progress <- function(first, last, verbose) {
  began <- proc.time()[["elapsed"]]
  bar <- NULL
  list(
    report = function(sweep) {
      if (verbose && is.null(bar) && proc.time()[["elapsed"]] - began >= 1) {
        bar <<- utils::txtProgressBar(first, last, style = 3, file = stderr())
      }
      if (!is.null(bar)) utils::setTxtProgressBar(bar, sweep)
    },
    close = function() if (!is.null(bar)) close(bar)
  )
}
