# Fits the motorcycle data, and draws the fit in the PNG file named as the argument.

library(lark)
fit <- lark(accel ~ times, MASS::mcycle, prior = "cauchy", seed = 1)
print(fit)
file <- commandArgs(trailingOnly = TRUE)[1]
png(file, width = 1200, height = 700, res = 150)
par(mar = c(4, 4, 2, 1))
plot(fit, xlab = "time after impact (ms)", ylab = "head acceleration (g)")
invisible(dev.off())
cat("The plot is in", file, "\n")
