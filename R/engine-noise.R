# A profile of the noise along the first input, which the core learns in warm-up. At each of its `knots` it has a
# factor on the rows' `weights`, and the `powers` to which their likelihoods are raised.

new_noise <- function(correlation, first_guess) {
  list(is_fixed = !is.null(correlation), knots = 0, weights = 1, powers = power_of(c(correlation, first_guess)[1]))
}

# What a reading tells about a smooth mean, as a share of what an independent one would. The map is
# its own inverse.
power_of <- function(correlation) (1 - correlation) / (1 + correlation)

noise_profile <- function(noise, name, inputs) {
  if (length(noise$knots) < 2) {
    return(rep(c(noise[[name]], 1)[1], nrow(inputs)))
  }
  stats::approx(noise$knots, noise[[name]], inputs[, 1], rule = 2)$y
}

describe_noise <- function(noise) {
  ends <- unique(round(range(power_of(noise$powers)), 2))
  paste("correlation", paste(ends, collapse = " to "), "between neighbours")
}
