# What the benchmarks share. They run from the repository's root, on one core.

library(lark)
options(mc.cores = 1, width = 140)

# The yardstick's cases and data, which are not part of this repository.
yardstick <- Sys.getenv("LARK_YARDSTICK", "../shared")
data_dir <- file.path(yardstick, "data")

replicate_count <- function(default) as.numeric(Sys.getenv("LARK_REPLICATES", default))

timed <- function(code) {
  seconds <- system.time(value <- suppressWarnings(code, classes = "lark_warning"))[["elapsed"]]
  list(value = value, seconds = seconds)
}

# One row for each name: the mean over replicates of the named numbers from `measure(name, rep)`.
average <- function(names, replicates, measure) {
  one <- function(name) rowMeans(sapply(seq_len(replicates), measure, name = name))
  do.call(rbind, lapply(setNames(nm = names), one))
}

show <- function(title, table) {
  cat("\n", title, "\n", sep = "")
  print(noquote(formatC(table, digits = 3, format = "fg")), right = TRUE)
}
