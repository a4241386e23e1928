# Runs the tests that need packages from conda-forge. A skip would hide a package that failed to load.

results <- as.data.frame(testthat::test_dir(
  "testthat",
  filter = "ecosystem", package = "lark", load_package = "installed", reporter = "summary"
))
quit(status = as.integer(any(results$skipped | results$warning > 0)))
