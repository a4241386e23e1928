# Runs the Rust tests and the R tests but those of tools/test-ecosystem.R, and ends with their joint count.
# With --quick, it leaves out Rust's modules named `slow`, and these files, whose fits are long.

slow_files <- c(
  "bins", "dispersion", "estimates", "family", "findings", "inclusion", "inputs", "lark", "levy", "migrate", "process",
  "run", "series", "soak", "sources", "space", "spectrum", "table", "trust", "workers"
)
is_quick <- "--quick" %in% commandArgs()
left_out <- paste0("^(", paste(c("ecosystem", if (is_quick) slow_files), collapse = "|"), ")$")

cargo <- suppressWarnings(system2(
  "cargo", c("test --manifest-path src/rust/Cargo.toml --locked -p lark-core", if (is_quick) "-- --skip slow::"),
  stdout = TRUE
))
writeLines(cargo)
count <- function(outcome) sum(grepl(paste0("^test .* \\.\\.\\. ", outcome, "$"), cargo))
rust_failed <- max(count("FAILED"), !is.null(attr(cargo, "status")))

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = left_out, invert = TRUE, package = "lark", load_package = "installed", reporter = "summary",
  stop_on_failure = FALSE
))
# Here every suggested package is present, so a skip or a stray warning is a failure too.
bad <- results$failed > 0 | results$error | results$skipped | results$warning > 0

failed <- rust_failed + sum(bad)
cat(count("ok") + sum(!bad), " passed, ", failed, " failed\n", sep = "")
quit(status = as.integer(failed > 0))
