# Error against time, from the results that bench/speed.R stores.

stored <- read.csv("inst/results/speed.csv")
time <- stored$seconds / stored$dbarts_seconds
error <- stored$error / stored$dbarts_error
png("man/figures/speed.png", 900, 620, res = 120, type = "cairo")
par(mar = c(4, 4, 1, 1))
plot(time, error,
  log = "xy", xlim = c(0.8, 1.6) * range(time), ylim = c(0.9, 1.1) * range(error, 1), type = "n", bty = "l", las = 1,
  xlab = "time, over dbarts's", ylab = "error, over dbarts's"
)
abline(h = 1, v = 1, col = "grey85")
points(time, error, pch = 16, col = ifelse(is.na(stored$to_reach), "#D55E00", "#0B4F8A"))
# A label goes on the left if another point lies close on its right.
is_crowded <- rowSums(
  outer(log(time), log(time), function(a, b) b > a & b - a < 0.35) & abs(outer(log(error), log(error), "-")) < 0.09
) > 0
text(time, error, stored$case, pos = ifelse(is_crowded, 2, 4), cex = 0.7)
legend("bottomright", c("simulated", "real"), pch = 16, col = c("#0B4F8A", "#D55E00"), inset = 0.02, cex = 0.8)
invisible(dev.off())
