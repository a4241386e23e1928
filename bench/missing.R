# Tables with holes: lark's default against mean imputation with indicators, fed to lark, dbarts and ranger, and how
# often 90% prediction intervals cover in the rows with holes. `LARK_CASE` picks cases.

source("bench/common.R")
source("bench/table-peers.R")

packaged <- function(name, package) get(data(list = name, package = package, envir = environment()))

# A column of the data as the response `y`, at the rows that have it.
predicting <- function(data, response, as_response = identity) {
  cbind(y = as_response(data[[response]]), data[names(data) != response])[!is.na(data[[response]]), ]
}

real_holes <- list(
  "airquality, Temp" = function() predicting(airquality, "Temp"),
  "airquality, Wind" = function() predicting(airquality, "Wind"),
  "airquality, Ozone" = function() predicting(airquality, "Ozone"),
  ozone = function() predicting(packaged("Ozone", "mlbench")[4:13], "V4"),
  pima = function() predicting(packaged("PimaIndiansDiabetes2", "mlbench"), "glucose"),
  pbc = function() predicting(survival::pbc[5:20], "bili", log)
)

# Whole tables, in which holes are then made.
whole <- list(
  friedman = function(n) {
    x <- matrix(runif(n * 10), n)
    data.frame(y = 10 * sinpi(x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5] + rnorm(n), x)
  },
  correlated = function(n) {
    x <- matrix(rnorm(n * 10), n) %*% chol(toeplitz(0.7^(0:9)))
    data.frame(y = 2 * x[, 2] + 2 * sin(2 * x[, 4]) + x[, 5] * x[, 7] + 2 * (x[, 8] > 0) + rnorm(n), x)
  }
)

# A fifth of the values of every predictor but the first go missing: by chance, with the first, or with their own.
mechanisms <- list(MCAR = function(x, first) 0 * x, MAR = function(x, first) first, MNAR = function(x, first) x)

with_holes <- function(data, mechanism) {
  lose <- function(x) {
    score <- c(scale(rank(mechanism(x, data[[2]]), ties.method = "random"))) + rnorm(length(x), sd = 0.7)
    replace(x, score > quantile(score, 0.8), NA)
  }
  data[-(1:2)] <- lapply(data[-(1:2)], lose)
  data
}

make_case <- function(name, rep) {
  if (name %in% names(real_holes)) {
    data <- real_holes[[name]]()
    set.seed((rep - 1) %/% 5)
    is_test <- sample(nrow(data)) %% 5 == rep %% 5
  } else {
    set.seed(rep)
    parts <- strsplit(name, " ")[[1]]
    data <- with_holes(whole[[parts[1]]](2300), mechanisms[[parts[2]]])
    is_test <- seq_len(2300) > 300
  }
  list(train = data[!is_test, ], test = data[is_test, ])
}

mean_imputed <- function(data, train) {
  fill <- function(x, known) if (is.factor(x)) x else replace(x, is.na(x), mean(known, na.rm = TRUE))
  holed <- names(Filter(anyNA, train))
  data[paste0("lacks_", holed)] <- lapply(data[holed], function(x) as.numeric(is.na(x)))
  data[names(train)] <- Map(fill, data[names(train)], train)
  data
}

compare <- function(name, rep) {
  one <- make_case(name, rep)
  filled <- lapply(one, mean_imputed, train = one$train)
  band <- function(case) {
    predict(timed(lark(y ~ ., case$train, seed = rep))$value, case$test, interval = "prediction", level = 0.9)
  }
  bands <- list(lark = band(one), imputed = band(filled))
  peers <- lapply(list(dbarts = bart, ranger = forest), function(peer) peer(filled$train, filled$test))
  y <- one$test$y
  errors <- vapply(c(lapply(bands, `[`, , "fit"), peers), function(estimate) mean((estimate - y)^2), 1)
  is_holed <- !complete.cases(one$test)
  covers <- function(band) y >= band[, "lwr"] & y <= band[, "upr"]
  c(errors, holed = mean(covers(bands$lark)[is_holed]), whole = mean(covers(bands$lark)[!is_holed]))
}

cases <- c(names(real_holes), outer(names(whole), names(mechanisms), paste))
results <- average(chosen(cases), replicate_count(5), compare)
show("Squared error, and lark's coverage in rows with holes and without", results)
