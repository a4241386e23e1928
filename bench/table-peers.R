# Peers for tables, at their defaults. Each gives a mean, or the probability of the second class.

bart <- function(train, test) {
  binary <- is.factor(train$y)
  if (binary) train$y <- as.numeric(train$y) - 1
  fit <- dbarts::bart2(y ~ ., train, test = test, n.threads = 1L, verbose = FALSE, combineChains = TRUE)
  colMeans(if (binary) pnorm(fit$yhat.test) else fit$yhat.test)
}

forest <- function(train, test) predict(ranger::ranger(y ~ ., train, num.threads = 1), test)$predictions

# For two classes it gives the class itself.
svm <- function(train, test) as.numeric(predict(e1071::svm(y ~ ., train), test)) - is.factor(train$y)

# A squared-exponential Gaussian process with a scale for each column, by marginal likelihood.
gaussian_process <- function(train, test) {
  x <- scale(model.matrix(~., rbind(train[names(test)], test))[, -1])
  fitted <- seq_len(nrow(train))
  y <- drop(scale(train$y))
  covariance <- function(theta, rows) {
    z <- sweep(x, 2, exp(theta[-(1:2)]), "/")
    squares <- rowSums(z^2)
    exp(theta[1] + tcrossprod(z[rows, ], z[fitted, ]) - outer(squares[rows], squares[fitted], "+") / 2)
  }
  root <- function(theta) chol(covariance(theta, fitted) + diag(exp(theta[2]), length(y)))
  loss <- function(theta) {
    root <- root(theta)
    sum(backsolve(root, y, transpose = TRUE)^2) / 2 + sum(log(diag(root)))
  }
  gradient <- function(theta) {
    inverse <- chol2inv(root(theta))
    slope <- (inverse - tcrossprod(inverse %*% y)) / 2
    weighted <- slope * covariance(theta, fitted)
    z <- sweep(x[fitted, ], 2, exp(theta[-(1:2)]), "/")
    c(sum(weighted), exp(theta[2]) * sum(diag(slope)), 2 * colSums(z^2 * rowSums(weighted) - z * (weighted %*% z)))
  }
  start <- c(0, -2, rep(log(ncol(x)) / 2, ncol(x)))
  theta <- optim(start, loss, gradient, method = "L-BFGS-B", lower = -8, upper = 8)$par
  mean(train$y) + sd(train$y) * drop(covariance(theta, -fitted) %*% chol2inv(root(theta)) %*% y)
}
