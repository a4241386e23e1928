truth <- function(x) sin(6 * x) + 2 * (x > 0.6)

toy_data <- function(n = 120, sd = 0.2) {
  x <- (seq_len(n) - 0.5) / n
  data.frame(x, y = truth(x) + withr::with_seed(1, rnorm(n, sd = sd)))
}

# A short run, for tests that do not need converged chains.
quick <- function(...) {
  call <- match.call()
  defaults <- list(chains = 2, iter = 15, warmup = 30, seed = 1)
  call[[1]] <- quote(lark::lark)
  eval(as.call(c(as.list(call), defaults[setdiff(names(defaults), names(call))])), parent.frame())
}

toy <- toy_data()
toy_fit <- lark(y ~ x, toy, seed = 1)

band_width <- function(fit, x, interval = "credible") {
  band <- predict(fit, data.frame(x), interval = interval)
  unname(band[, "upr"] - band[, "lwr"])
}

rmse <- function(a, b) sqrt(mean((a - b)^2))

# The shapes as `?kernels` states them, written apart from the engine.
atom_values <- function(atoms, x) {
  d <- x - atoms$location
  u <- d / atoms$width
  v <- atoms$direction * u
  p <- atoms$power
  above <- function(value, depth) ifelse(value > exp(-depth), value, 0)
  shape <- function(kernel) {
    switch(kernel,
      gaussian = exp(-u^2 / 2) * (abs(u) < 4),
      power_exponential = above(exp(-abs(u)^p / p), 8),
      peak = above((1 + expm1(p * atoms$tail) * abs(u)^p)^(-1 / (p * atoms$tail)), 7),
      exponential = ifelse(u > 0 & u < 8, exp(-u), 0),
      gabor = exp(-u^2 / 2) * cospi(2 * (atoms$phase + atoms$frequency * d + atoms$chirp * d^2 / 2)) * (abs(u) < 4),
      laplace = exp(-abs(u)) * (abs(u) < 8),
      box = u > 0 & u <= 1,
      step = atoms$direction * d > 0,
      sigmoid = ifelse(abs(v) < 4, plogis(2 * v), v > 0),
      ramp = pmin(1, pmax(0, (1 + v) / 2)),
      hinge = pmax(v, 0)
    )
  }
  values <- numeric(nrow(atoms))
  for (kernel in unique(atoms$kernel)) values[atoms$kernel == kernel] <- shape(kernel)[atoms$kernel == kernel]
  atoms$coefficient * values
}

# Each draw's sum of atoms at one point.
atom_sums <- function(fit, x, atoms = lark_atoms(fit)) {
  draws <- as.data.frame(fit)
  draw <- factor(paste(atoms$chain, atoms$draw), paste(draws$chain, draws$draw))
  as.vector(tapply(atom_values(atoms, x), draw, sum, default = 0))
}
