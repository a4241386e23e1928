# Monitoring networks, and two peers for predicting a site that is left out. A network has the columns
# `site`, `east` and `north` in km, `time` and `pm10`. A peer gives normal predictions of the log.

phoenix_network <- function(start = "2010-04-01", days = 14) {
  readings <- read.csv(file.path(data_dir, "phoenix_2010.csv.gz"))
  sites <- read.csv(file.path(data_dir, "phoenix_2010_sites.csv"))
  sites$east <- 111.2 * cospi(33.5 / 180) * (sites$lon + 112)
  sites$north <- 111.2 * (sites$lat - 33.5)
  readings$time <- as.POSIXct(readings$time_mst, tz = "Etc/GMT+7")
  hours <- as.numeric(readings$time - as.POSIXct(start, tz = "Etc/GMT+7"), units = "hours")
  readings <- readings[hours >= 0 & hours < 24 * days & !is.na(readings$pm10), ]
  merge(readings, sites)[c("site", "east", "north", "time", "pm10")]
}

german_network <- function(start = "2005-03-01", days = 30) {
  loadNamespace("spacetime")
  data("DE_RB_2005", package = "gstat", envir = environment())
  stations <- get("DE_RB_2005")
  places <- sp::coordinates(stations@sp) / 1000
  site <- stations@index[, 1]
  all <- data.frame(
    site, east = places[site, 1], north = places[site, 2], time = as.Date("2004-12-31") + stations@index[, 2],
    pm10 = stations@data$PM10, row.names = NULL
  )
  all[all$time >= as.Date(start) & all$time < as.Date(start) + days, ]
}

# The peers take logs, so readings count as at least one. Times are counted in steps.
for_peers <- function(data, whole) {
  steps <- (as.numeric(data$time) - min(as.numeric(whole$time))) / min(diff(sort(unique(as.numeric(whole$time)))))
  cbind(data, y = log(pmax(data$pm10, 1)), step = steps, hour = as.POSIXlt(data$time)$hour)
}

smoother <- function(train, test) {
  places <- min(25, length(unique(train$site)) - 1)
  formula <- y ~ te(east, north, step, d = c(2, 1), k = c(places, 25))
  if (length(unique(train$hour)) > 1) formula <- update(formula, ~ . + s(hour, bs = "cc", k = 12))
  fit <- mgcv::bam(formula, data = train, knots = list(hour = c(0, 24)), discrete = TRUE)
  prediction <- predict(fit, test, se.fit = TRUE)
  list(mean = as.vector(prediction$fit), sd = as.vector(sqrt(prediction$se.fit^2 + fit$sig2)))
}

# Ordinary kriging with a fitted sum-metric variogram, from all rows within three steps of each block of times.
kriging <- function(train, test) {
  as_days <- function(step) .POSIXct(86400 * step, "UTC")
  as_points <- function(data) {
    spacetime::STIDF(sp::SpatialPoints(data[c("east", "north")]), as_days(data$step), data["y"])
  }
  sites <- unique(train[c("site", "east", "north")])
  steps <- seq(0, max(train$step))
  grid <- data.frame(
    y = train$y[match(paste(sites$site, rep(steps, each = nrow(sites))), paste(train$site, train$step))]
  )
  full <- spacetime::STFDF(sp::SpatialPoints(sites[-1]), as_days(steps), grid)
  extent <- max(dist(sites[-1]))
  sample <- gstat::variogramST(
    y ~ 1, full, tlags = 0:5, cutoff = extent * 0.7, width = extent / 12, progress = FALSE, na.omit = TRUE
  )
  part <- function(range) gstat::vgm(var(train$y) / 3, "Exp", range, var(train$y) / 30)
  start <- gstat::vgmST("sumMetric", space = part(extent), time = part(3), joint = part(extent), stAni = extent / 3)
  model <- gstat::fit.StVariogram(
    sample, start,
    fit.method = 6, lower = c(0, 0.1, 0, 0, 0.1, 0, 0, 0.1, 1e-4, 0.1),
    control = list(parscale = gstat::extractPar(start))
  )
  block <- function(rows) {
    near <- train[train$step >= min(rows$step) - 3 & train$step <= max(rows$step) + 3, ]
    gstat::krigeST(y ~ 1, as_points(near[order(near$step), ]), as_points(rows), model, computeVar = TRUE)@data
  }
  sorted <- order(test$step)
  result <- do.call(rbind, lapply(split(test[sorted, ], test$step[sorted] %/% 6), block))[order(sorted), ]
  list(mean = result$var1.pred, sd = sqrt(result$var1.var))
}

# The mean continuous ranked probability score of draws, one row for each reading.
crps <- function(draws, y) {
  sorted <- t(apply(draws, 1, sort))
  mean(rowMeans(abs(sorted - y)) - sorted %*% (2 * seq_len(ncol(draws)) - ncol(draws) - 1) / ncol(draws)^2)
}

lognormal_draws <- function(prediction) exp(prediction$mean + outer(prediction$sd, qnorm(ppoints(500))))

# Every `folds`-th site is left out, starting from the `fold`-th.
leave_sites_out <- function(network, fold, folds) {
  held <- match(network$site, sort(unique(network$site))) %% folds == fold - 1
  list(train = network[!held, ], test = network[held, ])
}
