# The two applications' times, beside dbarts on the same rows.

source("bench/common.R")
source("bench/table-peers.R")
source("bench/space-cases.R")
source("bench/spectrum-cases.R")
data("fiedler2009subset", package = "MALDIquant")

seconds <- function(spectrum) {
  table <- data.frame(x = MALDIquant::mass(spectrum), y = MALDIquant::intensity(spectrum))
  c(
    points = nrow(table), lark = timed(lark_peaks(lark_spectrum(spectrum, seed = 1)))$seconds,
    MALDIquant = timed(pipeline(spectrum))$seconds,
    dbarts = timed(bart(table, table[1:2, "x", drop = FALSE]))$seconds
  )
}
first <- fiedler2009subset[[1]]
show("Seconds for a fit and its peaks", rbind(quarter = seconds(first[seq_len(10597)]), whole = seconds(first)))

seconds <- function(data, ...) {
  table <- data.frame(
    y = data$pm10, time = as.numeric(data$time), hour = as.POSIXlt(data$time)$hour,
    data[intersect(c("east", "north"), names(data))]
  )
  c(
    rows = nrow(data), lark = timed(lark_series(pm10 ~ time, data, seed = 1, ...))$seconds,
    dbarts = timed(bart(table, table[1:2, -1]))$seconds
  )
}
network <- phoenix_network("2010-01-01", 365)
year <- network[network$site == network$site[1], ]
show("Seconds for a fit", rbind(
  month = seconds(year[year$time < min(year$time) + 30 * 86400, ]), year = seconds(year),
  "month at 13 sites" = seconds(phoenix_network(days = 30), space = ~ east + north)
))
