# Credits each crate in a folder of vendored crates, from its manifest.

credit <- function(manifest) {
  text <- paste(readLines(manifest, encoding = "UTF-8"), collapse = "\n")
  entry <- function(key) {
    line <- regmatches(text, regexpr(paste0("(?ms)^", key, " = (\\[.*?\\]$|[^\n]*)"), text, perl = TRUE))
    unlist(lapply(regmatches(line, gregexpr("\"[^\"]*\"", line)), gsub, pattern = "\"| *<.*>", replacement = ""))
  }
  authors <- if (length(entry("authors")) > 0) toString(entry("authors")) else paste("the authors of", entry("name"))
  c("", paste(entry("name"), entry("version")), paste("  Copyright:", authors), paste("  Licence:", entry("license")))
}

writeLines(unlist(lapply(Sys.glob(file.path(commandArgs(TRUE), "*", "Cargo.toml")), credit)))
