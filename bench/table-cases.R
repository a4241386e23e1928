# Tables beyond the yardstick's. Each case gives `train`, `test` and the `truth` at the test rows.

from <- function(name, package) na.omit(get(data(list = name, package = package, envir = environment())))

respond <- function(data, y, drop) cbind(droplevels(data[setdiff(names(data), drop)]), y = y)

real_tables <- local({
  cpus <- from("cpus", "MASS")
  cars <- MASS::Cars93[c(3, 5, 7:22, 25:26)]
  servo <- from("Servo", "mlbench")
  ozone <- from("Ozone", "mlbench")
  air <- from("airquality", "datasets")
  crime <- from("UScrime", "MASS")
  quakes <- head(datasets::quakes, 500)
  list(
    cpus = respond(cpus, log(cpus$perf), c("name", "perf", "estperf")),
    cars = respond(cars, log(cars$Price), c("Price", "Cylinders")),
    servo = respond(servo, as.numeric(servo$Class), "Class"),
    ozone = respond(transform(ozone, V1 = as.numeric(V1)), ozone$V4, c("V2", "V4")),
    air = respond(air, air$Ozone, "Ozone"),
    crime = respond(crime, log(crime$y), "y"),
    quakes = respond(quakes, quakes$depth, "depth")
  )
})

# Replicates 1 to 5 are the folds of one cross-validation.
real_case <- function(name, rep) {
  data <- real_tables[[name]]
  set.seed(1)
  held <- sample(rep_len(1:5, nrow(data))) == rep
  list(train = data[!held, ], test = data[held, names(data) != "y"], truth = data$y[held])
}

simulated_tables <- list(
  index = list(d = 10, sd = 0.3, f = function(x) 2 * sin(2 * (x[, 1] + x[, 2] - x[, 3] + 0.5 * x[, 4] + x[, 5]))),
  thresholds = list(d = 10, sd = 0.5, f = function(x) {
    3 * (x[, 1] > 0.4) * (x[, 2] < 0.7) + 2 * (x[, 3] > 0.6) + x[, 4]
  }),
  wide = list(d = 100, sd = 0.5, f = function(x) 4 * x[, 1] * x[, 2] + 2 * sin(5 * x[, 3]) + 4 * abs(x[, 4] - 0.4))
)

simulated_case <- function(name, rep) {
  set.seed(rep)
  case <- simulated_tables[[name]]
  x <- matrix(runif(1300 * case$d), ncol = case$d)
  truth <- case$f(x)
  train <- data.frame(x[1:300, ], y = truth[1:300] + rnorm(300, sd = case$sd))
  list(train = train, test = data.frame(x[-(1:300), ]), truth = truth[-(1:300)])
}
