# Fits random combinations of data, formula, prior, kernel and family, and calls every method. A run may be
# refused with a lark error for its data or arguments. Anything else, or a result that is not finite, fails.
#   Rscript tools/soak.R [runs] [first run]

library(lark)
options(mc.cores = 1)
pick <- function(...) list(...)[[sample.int(...length(), 1)]]

random_data <- function(n) {
  data.frame(
    a = pick(runif(n), 1:n, rlnorm(n, 0, 4), rep_len(1:2, n), 1e9 + 1:n, .Date(1:n), .POSIXct(1e9 + 3600 * 1:n, "UTC")),
    b = rnorm(n), c = runif(n, 0, 360), g = rep_len(c("u", "v", "w"), n), l = rep_len(c(TRUE, FALSE), n),
    o = runif(n), w = sample(1:3, n, TRUE), z = rexp(n)
  )
}

random_response <- function(family, n) {
  switch(family,
    binomial = rep_len(0:1, n),
    multiclass = rep_len(c("p", "q", "r"), n),
    poisson = ,
    negative_binomial = rpois(n, pick(1, 1e5)) + rep_len(0:1, n),
    pick(rexp(n), 1:n, 1 + rexp(n) / 1e3, rlnorm(n, 0, 3)) * pick(1e-9, 1, 1e9)
  )
}

fit_general <- function(data, ...) {
  family <- pick("gaussian", "student", "lognormal", "binomial", "poisson", "negative_binomial", "Gamma", "multiclass")
  data$y <- random_response(family, nrow(data))
  formula <- pick(
    y ~ a, y ~ a, y ~ a + b + g + l, y ~ g, y ~ field(a) + linear(b, g), y ~ linear(b), y ~ b + offset(o),
    y ~ poly(b, 2),
    y ~ field(b, period = 1) + field(a, l), y ~ field(at = c(b, o)), y ~ field(a, mark = g, by = b)
  )
  kernel <- if (identical(formula[[3]], quote(a))) sample(c("auto", names(lark:::named_kernels())), 1) else "auto"
  variance <- if (family %in% c("gaussian", "student", "lognormal")) pick(NULL, NULL, ~b)
  prior <- pick("cauchy", "stable", "gamma", "symmetric_gamma", "normal")
  list(fit = lark(formula, data, prior, kernel, family, variance, weights = data$w, ...), data = data)
}

fit_spectrum <- function(data, ...) {
  data$y <- pick(random_response("Gamma", nrow(data)), rpois(nrow(data), 0.5 + 99 * dnorm(seq_len(nrow(data)), 15, 2)))
  fit <- lark_spectrum(y ~ a, data, shapes = pick("gaussian", "skewed"), ...)
  stopifnot(is.finite(unlist(lark_peaks(fit, fdr = 1))), is.finite(unlist(lark_peak_count(fit))))
  list(fit = fit, data = data)
}

fit_series <- function(data, ...) {
  family <- pick("Gamma", "Gamma", "poisson")
  data$y <- random_response(family, nrow(data)) * (runif(nrow(data)) > 0.1)
  formula <- if (family == "Gamma") pick(y ~ a, cbind(y, z) ~ a) else y ~ a
  fit <- lark_series(
    formula, data, space = pick(NULL, ~ b + o), weather = pick(NULL, ~g), wind = pick(NULL, ~ o + c), family = family,
    ...
  )
  list(fit = fit, data = data)
}

exercise <- function(fit, data) {
  results <- list(
    predict(fit), predict(fit, data[1, ], interval = "credible"), predict(fit, data[0, ]), predict(fit, type = "terms"),
    if (fit$family$name != "multiclass") predict(fit, data, interval = "prediction"), as.data.frame(fit), coef(fit),
    residuals(fit), lark_inclusion(fit)[-1], lark:::log_lik.lark(fit)
  )
  stopifnot(is.finite(unlist(results)))
  capture.output(print(fit), summary(fit), simulate(fit), if (length(fit$model$fields) > 0) head(lark_atoms(fit)))
  plot(fit)
  lark_extend(fit, 2)
}

attempt <- function(run) {
  set.seed(run)
  pdf(NULL)
  on.exit(dev.off())
  setTimeLimit(elapsed = 120, transient = TRUE)
  work <- function() {
    model <- sample(c(fit_general, fit_spectrum, fit_series), 1, prob = c(8, 1, 1))[[1]]
    data <- random_data(if (identical(model, fit_spectrum)) pick(25, 200) else pick(3, 5, 12, 60))
    made <- model(data, chains = pick(1, 2), iter = pick(1, 8), warmup = pick(0, 15), prior_only = runif(1) < 0.1)
    exercise(made$fit, made$data)
    "fitted"
  }
  tryCatch(suppressWarnings(work(), classes = "lark_warning"), condition = function(condition) {
    is_refusal <- inherits(condition, c("lark_error_data", "lark_error_argument", "lark_error_limit"))
    if (is_refusal) "refused" else paste(
      "FAILED:", conditionMessage(condition), "in", deparse(conditionCall(condition))[1]
    )
  })
}

arguments <- as.numeric(commandArgs(TRUE))
runs <- seq(c(arguments[-1], 1)[1], length.out = c(arguments, 10000)[1])
outcomes <- vapply(
  parallel::mclapply(runs, attempt, mc.cores = 2), function(outcome) c(outcome, "FAILED: crash")[1], ""
)
for (outcome in unique(outcomes)) {
  cat(sum(outcomes == outcome), " ", outcome, ", first in run ", runs[outcomes == outcome][1], "\n", sep = "")
}
quit(status = as.integer(any(startsWith(outcomes, "FAILED"))))
