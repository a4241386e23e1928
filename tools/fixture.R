# Saves a small fit of each kind, with its predictions, as the fixture of the current format. Run it once for
# a new format: later versions must open that file as it is.

library(lark)
source("tests/testthat/helper.R")

air <- merge(toy_series(48), data.frame(lon = c(0, 0.1, 0.3, 0.2), lat = c(51, 51.2, 51.1, 50.9)))
air <- transform(air, pm10 = pm10 * (1 + lon), ws = 1 + seq_along(lon) %% 3, wd = (7 * seq_along(lon)) %% 360)
space <- quick_series(pm10 ~ time, air, space = ~ lon + lat, wind = ~ ws + wd, weather = ~co)
lake <- data.frame(year = 1875:1972, level = as.numeric(LakeHuron))
kinds <- c(each_kind, list(
  space = list(fit = space, new = air[1:3, ]),
  serial = list(fit = quick(level ~ year, lake), new = data.frame(year = c(1900.5, 1973, 1990))),
  cycle = list(fit = quick(pm10 ~ field(time, period = "1 day"), toy_series(96), family = "Gamma"), new = air[1:3, ]),
  surface = list(fit = quick(z ~ field(at = c(x, y)), MASS::topo), new = MASS::topo[1:3, ] + 0.1)
))

shorten <- function(one) {
  fit <- one$fit
  fit$chains <- fit$chains[1]
  fit$chains[[1]]$draws <- lark:::select_draws(fit$chains[[1]]$draws, 13:15)
  list(fit = fit, new = one$new, prediction = predict(fit, one$new, interval = "credible"))
}
saveRDS(
  lapply(kinds, shorten), sprintf("tests/testthat/fixtures/format-%d.rds", lark:::format_version), compress = "xz"
)
