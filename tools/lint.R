# Lints every R file of the repository, and fails if anything is found. bench/ has its own settings,
# since lintr cannot see the names that its scripts get from `source()`.

files <- list.files(
  c("R", "tests", "tools", "bench", "inst", "vignettes"), "[.]R(md)?$", full.names = TRUE, recursive = TRUE
)
lints <- do.call(c, parallel::mclapply(files, lintr::lint))
invisible(lapply(lints, print))
quit(status = as.integer(length(lints) > 0))
