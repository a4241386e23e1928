spectrum <- toy_spectrum()
fit <- lark_spectrum(intensity ~ mz, spectrum, seed = 1)

holds <- function(peaks, name, truth) all(peaks[[paste0(name, "_lwr")]] < truth & truth < peaks[[paste0(name, "_upr")]])

test_that("peaks are found and measured, overlapping ones too", {
  peaks <- lark_peaks(fit, level = 0.998)
  expect_named(
    peaks, c("probability", paste0(rep(c("mz", "area", "height", "resolution"), each = 3), c("", "_lwr", "_upr")))
  )
  expect_equal(nrow(peaks), 3)
  expect_true(holds(peaks, "mz", toy_peaks$mz))
  expect_true(holds(peaks, "area", toy_peaks$area))
  expect_true(holds(peaks, "resolution", 300))
  expect_true(holds(peaks, "height", toy_peaks$area * dnorm(0, sd = toy_peaks$mz / 300 / 2.355)))
  expect_equal(mean(as.data.frame(fit)$dispersion), 2, tolerance = 0.15)
  count <- lark_peak_count(fit)
  expect_equal(sum(count$probability), 1)
  expect_true(count$count[which.max(count$probability)] %in% 3:4)
})

test_that("every shape has the area that is reported, and the terms sum to the fit", {
  for (shape in c("gaussian", "lorentzian", "skewed")) {
    one <- quick_spectrum(intensity ~ mz, toy_spectrum(toy_peaks[2, ]), shapes = shape, resolution = 300, iter = 1)
    grid <- data.frame(mz = seq(1700, 2700, by = 0.02))
    terms <- predict(one, grid, type = "terms")
    expect_equal(sum(terms[, "peaks"]) * 0.02, sum(lark:::peak_atoms(one)$area) / 2, tolerance = 1e-4)
    expect_equal(rowSums(terms) + attr(terms, "constant"), predict(one, grid))
  }
})

test_that("the atoms sum to the peaks' term, by the shape that the help page states", {
  skewed <- quick_spectrum(intensity ~ mz, spectrum, shapes = "skewed")
  atoms <- subset(lark_atoms(skewed), term == "peaks" & chain == 1 & draw == 3)
  u <- (2205 - atoms$location) / atoms$width
  v <- u / (1 + sign(u) * atoms$skew)
  tail <- function(v) pmax(0, 1 / (1 + v^2 / log(4)) - 1 / (1 + 400 / log(4)))
  tails <- sqrt(2 * pi) * tail(v) / integrate(tail, -20, 20, rel.tol = 1e-10)$value
  shape <- (1 - atoms$lorentzian) * exp(-v^2 / 2) * (abs(v) < 5) + atoms$lorentzian * tails
  term <- predict(skewed, data.frame(mz = 2205), type = "terms", summary = FALSE)$peaks[3]
  expect_equal(sum(atoms$coefficient * shape), term)
})

test_that("noise gives no peaks, even if it is correlated", {
  for (correlation in c(0, 0.8)) {
    empty <- lark_spectrum(intensity ~ mz, toy_spectrum(toy_peaks[0, ], correlation, n = 4000), seed = 1)
    expect_equal(nrow(lark_peaks(empty)), 0)
    expect_lt(abs(mean(lark:::power_of(empty$noise$powers)) - correlation), 0.07)
  }
  expect_s4_class(as_mass_peaks(lark_peaks(empty)), "MassPeaks")
})

test_that("a long tail is not called as further peaks", {
  tailed <- toy_spectrum(toy_peaks[0, ])
  u <- (tailed$mz - 2200) / ifelse(tailed$mz > 2200, 4.5, 3)
  tailed$intensity <- tailed$intensity + withr::with_seed(
    1, rgamma(900, 1000 * (0.6 * exp(-0.7 * u^2) + 0.4 / (1 + u^2)), 1 / 2)
  )
  expect_equal(lark_peaks(lark_spectrum(intensity ~ mz, tailed, seed = 1))$mz, 2200, tolerance = 3e-4)
})

test_that("zeros and saturated readings are censored, and padding is left out", {
  clipped <- toy_spectrum(background = 3)
  clipped$intensity <- pmin(floor(clipped$intensity), 300)
  clipped <- rbind(clipped, data.frame(mz = 2400 + 1:60, intensity = 7))
  censored <- lark_spectrum(intensity ~ mz, clipped, seed = 1)
  expect_equal(nobs(censored), 900)
  expect_output(
    print(censored), paste(sum(clipped$intensity == 0), "readings below the detection limit .*saturation \\(300")
  )
  # With its top cut off, the pair's joint area is well determined, and its split is not.
  peaks <- lark_peaks(censored, level = 0.998)
  expect_true(holds(peaks, "area", toy_peaks$area))
  expect_equal(c(peaks$area[1], sum(peaks$area[2:3])), c(3000, 5500), tolerance = 0.05)
})

test_that("units and the order of rows do not matter", {
  other <- data.frame(time = spectrum$mz * 1e-9, intensity = spectrum$intensity * 1e12)[900:1, ]
  peaks <- lark_peaks(lark_spectrum(intensity ~ time, other, seed = 1))
  expect_equal(peaks$mz * 1e9, lark_peaks(fit)$mz, tolerance = 1e-4)
  expect_equal(peaks$area / 1e3, lark_peaks(fit)$area, tolerance = 0.05)
})

test_that("MALDIquant's spectra go in, alone or as a list, and its peaks come out", {
  object <- MALDIquant::createMassSpectrum(spectrum$mz, spectrum$intensity)
  peaks <- lark_peaks(lark_spectrum(object, seed = 1))
  expect_equal(peaks, lark_peaks(fit))
  expect_equal(MALDIquant::intensity(as_mass_peaks(peaks)), peaks$height)
  both <- lark_peaks(quick_spectrum(list(a = object, b = object)))
  expect_equal(levels(both$spectrum), c("a", "b"))
  expect_true(MALDIquant::isMassPeaksList(as_mass_peaks(both)))
  expect_length(quick_spectrum(intensity ~ mz, list(spectrum, spectrum)), 2)
})

test_that("calls keep to the false discovery rate", {
  expect_equal(lark:::call_peaks(c(0.9, 1, 0.6, 1, 0.2), 0.05), c(2, 4, 1))
  expect_length(lark:::call_peaks(c(rep(1, 100), 0.4), 0.05), 100)
  expect_gt(nrow(lark_peaks(fit, fdr = 1)), 3)
})

test_that("bad spectra and arguments get errors that name the cause", {
  expect_error(lark_spectrum(intensity ~ mz, spectrum[1:10, ]), "20 or more", class = "lark_error_data")
  expect_error(lark_spectrum(intensity ~ I(mz - 2100), spectrum), "below zero", class = "lark_error_data")
  expect_error(lark_spectrum(intensity ~ mz + I(mz^2), spectrum), "one predictor")
  expect_error(lark_spectrum(intensity ~ mz, spectrum, shapes = "round"), "lorentzian")
  expect_error(lark_spectrum(intensity ~ mz, spectrum, correlation = 1), "`correlation`")
  expect_error(lark_peaks(toy_fit), "lark_spectrum")
})

test_that("a spectrum plots whole, zoomed, and by its best draw", {
  withr::local_pdf(NULL)
  plot(fit, "best", xlim = c(2150, 2250))
  expect_equal(par("usr")[1:2], c(2146, 2254))
  for (type in c("mean", "terms", "trace", "atoms")) expect_no_error(plot(fit, type))
  expect_error(plot(fit, xlim = 1:2), "holds none")
})
