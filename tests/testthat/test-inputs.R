# The ordinary situations, for every entry point. Each takes the columns `x` and `y`.
entries <- list(
  lark = function(formula, data, ...) lark(formula, data, ...),
  spectrum = function(formula, data, ...) lark_spectrum(formula, data, ...),
  series = function(formula, data, ...) lark_series(formula, data, ...)
)
plain <- withr::with_seed(1, data.frame(x = 1:120, y = rpois(120, 60 + 200 * exp(-(1:120 - 50)^2 / 18))))
new <- data.frame(x = c(90.5, 20, 50))

for_each_entry <- function(what, check) {
  testthat::test_that(what, {
    for (entry in entries) {
      check(function(formula = y ~ x, data = plain, chains = 2, iter = 10, warmup = 45, seed = 1, ...) {
        entry(formula, data, chains = chains, iter = iter, warmup = warmup, seed = seed, ...)
      })
    }
  })
}

for_each_entry("a fit holds nothing of its caller, and predicts the same in a new process", function(fit) {
  made <- local({
    secret <- "a private note"
    do.call(fit, list(y ~ sqrt(x), cbind(plain, note = secret)))
  })
  expect_length(grepRaw("a private note", serialize(made, NULL)), 0)
  reopen <- function(fit, new) {
    loadNamespace("lark")
    predict(fit, new, interval = "prediction")
  }
  expect_identical(callr::r(reopen, list(made, new)), predict(made, new, interval = "prediction"))
})

for_each_entry("each new row gets its own result, in order, and NA stays in place", function(fit) {
  made <- fit()
  means <- unname(predict(made, new))
  expect_length(predict(made, new[0, , drop = FALSE]), 0)
  expect_equal(unname(predict(made, data.frame(extra = "a", x = c(50, NA, 90.5)))), c(means[3], NA, means[1]))
})

for_each_entry("one chain of one draw works in every method", function(fit) {
  made <- fit(chains = 1, iter = 1, warmup = 0)
  withr::local_pdf(NULL)
  expect_output(print(summary(plot(made))), "1 chain of 1")
  expect_equal(dim(predict(made, new, interval = "simultaneous")), c(3, 3))
  expect_s3_class(lark_atoms(made), "data.frame")
})

for_each_entry("odd names, other tables, integers, loose vectors and the order of rows change nothing", function(fit) {
  expected <- unname(predict(fit(), new))
  for (name in c("a b", "\u00e9t\u00e9", "100%s", "sigma", "fit")) {
    made <- fit(as.formula(call("~", quote(y), as.name(name))), setNames(plain, c(name, "y")))
    expect_equal(unname(predict(made, setNames(new, name))), expected)
    expect_output(print(summary(made)), "rows")
  }
  tables <- list(tibble::as_tibble(plain), data.table::as.data.table(plain), plain + 0, plain[120:1, ])
  for (data in tables) expect_equal(unname(predict(fit(data = data), new)), expected)
  x <- plain$x
  y <- plain$y
  expect_equal(unname(predict(fit(y ~ x, NULL), new)), expected)
})

for_each_entry("other units give the same answer in those units", function(fit) {
  expected <- predict(fit(), new)
  for (unit in c(1e-12, 1e12)) {
    expect_equal(predict(fit(data = plain * unit), new * unit) / unit, expected, tolerance = 0.05)
  }
  expect_equal(predict(fit(data = transform(plain, x = x + 1e9)), new + 1e9), expected, tolerance = 0.05)
})

for_each_entry("NA is counted, and bad columns are named with their cause", function(fit) {
  expect_output(print(fit(data = transform(plain, y = replace(y, 3:4, NA)))), "2 more left out for NA")
  expect_error(fit(data = transform(plain, y = replace(y, 7, Inf))), "`y`.*infinite.*row 7", class = "lark_error_data")
  expect_error(fit(data = transform(plain, x = paste0(x, ",5"))), "`x`.*comma", class = "lark_error_data")
  expect_error(fit(data = transform(plain, x = format(.Date(x)))), "`x`.*is a date", class = "lark_error_data")
  for (data in list(transform(plain, y = 5), transform(plain, x = 5), plain[1:2, ])) {
    expect_error(fit(data = data), class = "lark_error_data")
  }
})

for_each_entry("dates, ties, gaps, noise-free data and pure noise give sensible fits", function(fit) {
  days <- fit(data = transform(plain, x = .Date(x)))
  expect_equal(unname(predict(days, data.frame(x = .Date(50)))), 260, tolerance = 0.15)
  expect_error(predict(days, new), "was a date")
  expect_equal(unname(predict(fit(data = plain[c(1:60, 1:60, 100:120), ]), new))[2:3], c(60, 260), tolerance = 0.15)
  expect_equal(unname(predict(fit(data = transform(plain, y = 300 - x)), new)), 300 - new$x, tolerance = 0.03)
  expect_lt(sd(fitted(fit(data = transform(plain, y = withr::with_seed(1, rpois(120, 100)))))), 4)
})

for_each_entry("misspellings list the choices, and limits are stated", function(fit) {
  expect_error(fit(chians = 2), "`chians`.*`chains`", class = "lark_error_argument")
  expect_error(fit(iter = 1e12), "limit of 10,000,000", class = "lark_error_limit")
  expect_error(fit(chains = 1e6), "limit of 256", class = "lark_error_limit")
})

for_each_entry("draws depend on the seed alone, in silence, and extend exactly", function(fit) {
  expect_silent(made <- fit(cores = 1, verbose = FALSE))
  expect_identical(fit(cores = 2)$chains, made$chains)
  expect_identical(lark_extend(fit(iter = 4), 6)$chains, made$chains)
  expect_identical(withr::with_seed(3, fit(seed = NULL))$chains, withr::with_seed(3, fit(seed = NULL))$chains)
  if (.Platform$OS.type == "unix") {
    expect_identical(parallel::mclapply(1:2, function(i) fit()$chains, mc.cores = 2)[[2]], made$chains)
  }
  withr::local_seed(1)
  withr::local_pdf(NULL)
  before <- .Random.seed
  capture.output(print(plot(made)), predict(made, new))
  expect_identical(.Random.seed, before)
})

for_each_entry("a time limit stops the fit", function(fit) {
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 0.5, transient = TRUE)
  expect_error(fit(iter = 40000, control = lark_control(passes = 1000)), "time limit")
})

test_that("requests past the limits are refused within a gigabyte of memory", {
  skip_on_cran()
  skip_on_os(c("windows", "mac"))
  script <- withr::local_tempfile(lines = deparse(quote({
    library(lark)
    fit <- lark(dist ~ speed, cars)
    wide <- data.frame(matrix(sin(1:30030), 10))
    requests <- expression(
      lark(dist ~ speed, cars, iter = 1e12), lark(dist ~ speed, cars, chains = 1e6), lark_extend(fit, 1e6),
      lark(dist ~ speed, cars, levy_cauchy(atoms = 1e9)), lark(X1 ~ ., wide), simulate(fit, 1e8),
      predict(fit, data.frame(speed = 1:1e6 / 1e5), summary = FALSE), lark(y ~ x, list(x = 1:1.1e7, y = 1:1.1e7))
    )
    for (request in requests) cat(class(tryCatch(eval(request), error = identity))[1], "\n", sep = "")
  })))
  command <- paste("ulimit -v 1000000;", shQuote(file.path(R.home("bin"), "Rscript")), shQuote(script))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"), OPENBLAS_NUM_THREADS = 1)
  expect_equal(system(command, intern = TRUE), rep("lark_error_limit", 8))
})
