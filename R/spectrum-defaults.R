# A spectrum's defaults.
spectrum_defaults <- list(
  # A spectrum needs this many points, and a run of so many equal readings at an end is padding.
  least_points = 20, padding = 50,
  # The prior range of the resolution, as factors of one that is given, and of the pilot estimate.
  given_resolution = c(0.8, 1.25), pilot_resolution = c(1 / 4, 4),
  # The knots of the trend in the widths, and the range of the spread of log widths around it.
  knots = 6, width_spread = c(0.05, 0.4),
  # A skewed peak's Lorentzian share and its skew. Real peaks mostly trail toward higher masses.
  skewed = c(0, 0.6, -0.3, 0.6),
  # The peaks that the prior expects. Their cut, in standard errors of a peak, keeps out ripples of noise.
  peaks = 10, peak_epsilon = c(1.5, 3),
  # Their scale, in the same unit; it must also reach this multiple of the tallest peak.
  peak_scale = c(20, 40), over_tallest = 3,
  # The background's least width, as shares of the range; within those, it is this many widths of a peak.
  background_width = c(0.008, 0.25), background_peaks = 5,
  # A peak is at most a third as wide, so that the two fields stay apart.
  narrower = 3,
  # The background's cut, as a share of its level; and its Gaussians' radius, at which no step shows.
  background_epsilon = 0.02, background_radius = 6,
  # It is far wider than any peak, and so can be moved on bins.
  background_bins = 512,
  # Peaks are moved together in windows of at least so many points and so many widths.
  window_points = 400, window_widths = 100,
  # Passes over a short spectrum are cheap, and give chains time to separate peaks that overlap. So a sweep passes
  # over about so many points, within this range of passes, with so many moves for each atom.
  points_in_sweep = 20000, passes = c(2, 8), moves = 5,

  # The pilot baseline is a running median, whose half window is one in so many of the points, or else this many.
  baseline_divisor = 40, baseline_points = 75,
  # Floors on the pilot baseline and dispersion, over the mean reading, keep both positive.
  least_baseline = 1e-3, least_dispersion = 1e-8,
  # Peaks that overlap look wider, so the pilot resolution is an upper quantile.
  resolution_quantile = 0.7,
  # The pilot resolution is that of up to so many peaks, each with a score above both the least and a share of the top.
  pilot_peaks = 15, least_score = 6, score_share = 0.1,
  # If none stands out, a peak is taken to span this many points.
  peak_points = 15,

  # In full widths at half height: the reach within which atoms are one peak, and within which a low peak makes no
  # shoulder of its own.
  matching_reach = 0.45, tail_reach = 0.85
)
