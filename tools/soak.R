# Runs the soak of tests/testthat/helper-soak.R at length.
#   Rscript tools/soak.R [runs] [first run]

library(lark)
options(mc.cores = 1)
source("tests/testthat/helper-soak.R")

arguments <- as.numeric(commandArgs(TRUE))
runs <- seq(c(arguments[-1], 1)[1], length.out = c(arguments, 10000)[1])
outcomes <- vapply(
  parallel::mclapply(runs, soak_run, mc.cores = 2), function(outcome) c(outcome, "FAILED: crash")[1], ""
)
for (outcome in unique(outcomes)) {
  cat(sum(outcomes == outcome), " ", outcome, ", first in run ", runs[outcomes == outcome][1], "\n", sep = "")
}
quit(status = as.integer(any(startsWith(outcomes, "FAILED"))))
