# The terms' defaults, on the standard scale: an axis and each variable of a table span one.
term_defaults <- list(
  # A slope's prior standard deviation is wide for a standardised input.
  slope_sd = 3,
  # The log variance has no response to take a scale from. Its effects are about one, and at most a few.
  variance_scale = list(scale = 1, size = 1, spread = 5, unit_log = 2),

  # An axis. The spacing of its values is averaged over runs to see past jitter, and a few knots follow their density.
  spacing_runs = 16, knots = 33,
  # Values closer than this differ only by rounding.
  least_spacing = 1e-15,
  # The widest atom is all but straight over the data, or fills one period.
  widest = 2, widest_periodic = 0.5,
  # One squared error says little about a variance, so its atoms each span this many rows.
  variance_rows = 8,
  # The highest frequency, in cycles for each spacing, is just under Nyquist's.
  top_frequency = 0.4,
  # A fixed width is a range too short to matter.
  fixed_width = 1e-9,
  # The far tails of a prior on lambda are cut, but the limit on widths never cuts more than `lambda_cut` of it.
  lambda_tail = 1e-6, lambda_cut = 0.1,

  # A table. New values count as at most half a range beyond the data, so that lines and hinges stay bounded.
  bounds = c(-0.5, 1.5),
  # The spline through the ranks has at most this many pieces, and beyond the data it rises by 1 / `rank_levelling`.
  rank_pieces = 50, rank_levelling = 20,
  # Radial atoms sit at up to this many rows, which bounds the size of a fit. An adaptive one's width has this range.
  radial_centres = 1000, radial_widths = c(0.5, 2),
  # The prior spread of their relevances, and their chance of using all variables where no process does.
  radial_spread = 0.5, radial_dense = 1 / 8,

  # A table's process. Given more rows, atoms find the weak effects themselves, and it would only cost time.
  process_rows = 4000,
  # Its leading modes are found at some centres, each of which mixes the values of a few rows.
  process_modes = 128, process_centres = 512, process_parents = 3,
  # Its size. A larger process would keep out atoms that fit better, but classes may be all but separated.
  process_size = c(0.03, 1), class_process_size = c(0.03, 5),

  # Sources. They may lie a quarter of the sites' extent outside it. A plume's radius runs from `least_radius` times
  # the sites' spacing to all but flat.
  margin = 0.25, least_radius = 0.6, most_radius = 6,
  # The wind's carry in one time step, and its stretch, at a typical speed: from unseen to the whole region.
  carry = c(1e-3, 1), stretch = c(0.05, 5),
  # Three harmonics can draw a day with two rush hours.
  harmonics = 3
)
