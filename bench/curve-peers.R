# Peers for one predictor. Each takes a data frame of x and y, and predicts at `x`.

adaptive_gam <- function(train, x) {
  k <- min(max(60, min(120, nrow(train) %/% 4)), length(unique(train$x)) - 1)
  fit <- mgcv::gam(eval(bquote(y ~ s(x, bs = "ad", k = .(k)))), data = train, method = "REML")
  as.numeric(predict(fit, data.frame(x)))
}

spline <- function(train, x) predict(smooth.spline(train$x, train$y), x)$y

# Translation-invariant hard thresholding of the sorted responses, reflected at both ends.
wavelet_shrinkage <- function(filter) {
  function(train, x) {
    n <- nrow(train)
    levels <- floor(log2(n)) - 3
    details <- waveslim::modwt(c(train$y, rev(train$y)), filter, levels)
    sigma <- sqrt(2) * mad(details[[1]])
    for (level in seq_len(levels)) {
      small <- abs(details[[level]]) < sigma * sqrt(2 * log(n) / 2^level)
      details[[level]][small] <- 0
    }
    approx(train$x, waveslim::imodwt(details)[seq_len(n)], x, rule = 2)$y
  }
}
