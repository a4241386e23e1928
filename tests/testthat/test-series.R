series <- toy_series()
fit <- lark_series(pm10 ~ time, series, period = "1 day", seed = 1)
later <- data.frame(time = max(series$time) + 3600 * 1:48)

test_that("the fields find the rush and the episodes, and sum to the mean", {
  expect_lt(rmse(fitted(fit), series$mean), 2.5)
  terms <- predict(fit, type = "terms")
  expect_equal(colnames(terms), c("background", "periodic (1 day)", "episodes"))
  expect_equal(rowSums(terms) + attr(terms, "constant"), fitted(fit))
  expect_true(all(terms >= 0))
  # The episode peaks in hour 60, but its readings there and in the next hour are nearly equal.
  expect_true(which.max(terms[, "episodes"]) %in% 60:61)
})

test_that("forecasts keep the daily course, bring new episodes, and repeat", {
  band <- predict(fit, later, interval = "prediction")
  expect_equal(unname(which.max(band[1:24, "fit"])), 9)
  expect_true(all(band > 0))
  expect_equal(predict(fit, later[40, , drop = FALSE], interval = "prediction")[1, ], band[40, ])
  episodes <- predict(fit, later, type = "terms", summary = FALSE)$episodes
  expect_gt(mean(apply(episodes[, 25:48], 1, max) > 10), 0.05)
})

test_that("an episode under way decays", {
  cut <- lark_series(pm10 ~ time, series[1:162, ], seed = 1)
  episodes <- predict(cut, series[c(163, 166, 186), ], type = "terms")[, "episodes"]
  expect_equal(episodes[[1]], 60 * exp(-3 / 4), tolerance = 0.35)
  expect_true(all(diff(episodes) < 0))
})

test_that("gaps, uneven times, daylight saving and several periods work", {
  spring <- toy_series(start = "2020-03-24", zone = "Europe/London")
  spring$pm10[30:50] <- NA
  uneven <- lark_series(pm10 ~ time, spring[-seq(5, 240, 7), ], period = c("1 day", "12 hours"), seed = 1)
  expect_length(uneven$components, 4)
  for (day in c("2020-03-27", "2020-04-02")) {
    hours <- data.frame(time = as.POSIXct(paste0(day, " ", 5:11, ":00"), tz = "Europe/London"))
    expect_equal(unname(which.max(predict(uneven, hours))), 4)
  }
  days <- data.frame(day = as.Date("2020-01-01") + 0:59, pm10 = series$pm10[1:60])
  expect_length(quick_series(pm10 ~ day, days)$components, 2)
})

test_that("readings below the limit are censored, and not taken at face value", {
  low <- transform(series, pm10 = ifelse(pm10 < 20, 0, pm10))
  censored <- lark_series(pm10 ~ time, low, seed = 1)
  expect_output(print(censored), paste(sum(low$pm10 == 0), "readings below"))
  expect_lt(rmse(fitted(censored), series$mean), 2.5)
  expect_equal(lark:::default_limit(c(rep(0.25, 30), 0.5, 0.7)), 0.5)
  expect_equal(lark:::default_limit(c(-1, 0, 3, 4)), 3)
  expect_equal(lark:::default_limit(1:10), 0)
  expect_error(lark_series(pm10 ~ time, low, detection_limit = 0), "zero or below")
  expect_error(lark(pm10 ~ time, low, detection_limit = 1), "Gamma and intensity")
})

test_that("the chance of exceeding a limit agrees with the prediction intervals", {
  upper <- predict(fit, later[30, , drop = FALSE], interval = "prediction", level = 0.6)[, "upr"]
  expect_equal(lark_exceedance(fit, later, upper)$probability[30], 0.2, tolerance = 0.25)
  days <- lark_exceedance(fit, series, limit = 31, daily = TRUE)
  expect_equal(days$readings, rep(24, 10))
  expect_equal(which(days$probability > 0.5), unname(which(tapply(series$mean, as.Date(series$time), mean) > 31)))
})

test_that("a second pollutant fills the first one's gaps through shared episodes", {
  hidden <- 150:175
  gappy <- transform(series, pm10 = replace(pm10, hidden, NA))
  joint <- lark_series(cbind(pm10, co) ~ time, gappy, seed = 1)
  means <- predict(joint, series[hidden, ])
  expect_equal(colnames(means), c("pm10", "co"))
  expect_equal(unname(means[, "co"]), series$mean[hidden] / 50, tolerance = 0.1)
  alone <- predict(lark_series(pm10 ~ time, gappy, seed = 1), series[hidden, ])
  expect_lt(rmse(means[, "pm10"], series$mean[hidden]), 0.7 * rmse(alone, series$mean[hidden]))
  shares <- lark_shares(joint)
  expect_equal(as.vector(tapply(shares$share, shares$term, sum)), rep(1, 3))
  expect_equal(with(shares[shares$term == "episodes", ], kind[which.max(share)]), "shared")
  expect_equal(rowSums(predict(joint, series[1:3, ], type = "terms")$co), predict(joint, series[1:3, ])[, "co"])
  expect_equal(lark_exceedance(joint, series[60, ], c(co = 1))$probability, 1)
})

test_that("weather acts on the size of episodes", {
  hours <- 1:480
  dry <- as.numeric(hours %/% 9 %% 2)
  episodes <- rowSums(outer(hours, seq(10, 470, by = 23), function(t, peak) 40 * exp(-pmax((t - peak) / 4, peak - t))))
  pm10 <- (15 + episodes * exp(0.8 * dry)) * withr::with_seed(1, rgamma(480, 100, 100))
  effect <- as.data.frame(lark_series(pm10 ~ hours, weather = ~dry, seed = 1))[["effect of dry in episodes"]]
  expect_equal(mean(effect), 0.8, tolerance = 0.15)
})

test_that("bad series get errors that name the cause", {
  expect_error(lark_series(pm10 ~ time, series[1:2, ]), "3 or more")
  expect_error(lark_series(pm10 ~ time, transform(series, time = format(time))), "is a date")
  expect_error(lark_series(pm10 ~ time + co, series), "one predictor")
  expect_error(lark_series(pm10 ~ time, series, space = "lon"), "must be a formula")
  expect_error(lark_series(pm10 ~ time, series, space = ~co), "two coordinates")
  expect_error(lark_series(cbind(pm10, co) ~ time, series, detection_limit = 1), "2 numbers")
  expect_error(lark_series(cbind(pm10, co) ~ time, transform(series, co = "<0.5")), "`co`.*detection limit")
  expect_error(lark_shares(fit), "one pollutant")
})

test_that("a series plots with its forecast", {
  withr::local_pdf(NULL)
  plot(fit, newdata = later)
  expect_gt(par("usr")[2], as.numeric(max(later$time)))
  for (type in c("terms", "trace", "atoms")) expect_no_error(plot(fit, type))
  expect_no_error(plot(each_kind$pollutants$fit, newdata = series[97:120, ]))
  expect_error(plot(fit, "map"), "places")
})
