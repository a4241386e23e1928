# The fits that each version saved, by format and kind.
saved_fits <- function(folder = test_path("fixtures")) {
  read <- function(format) readRDS(file.path(folder, paste0("format-", format, ".rds")))
  later <- function(format) lapply(read(format), `[[`, "fit")
  unlist(list(first = read(1)$fits, second = later(2), third = later(3), fourth = later(4)), recursive = FALSE)
}

# What a saved fit must go on giving. tools/released.R records it with a released version.
lasting_results <- function(fit) {
  summary <- summary(fit)
  list(
    draws = as.data.frame(fit), coef = coef(fit), summary = summary[c("parameters", "curve", "kernels", "moves")],
    fitted = fitted(fit), terms = predict(fit, type = "terms"), atoms = lark_atoms(fit),
    inclusion = lark_inclusion(fit), peaks = if (inherits(fit, "lark_spectrum")) lark_peaks(fit)
  )
}
