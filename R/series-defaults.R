# A series' defaults. Times are in typical steps, and sizes in standard deviations of the response.
series_defaults <- list(
  # Readings 23 hours or more apart, in seconds, are daily even where the clocks change, and show no daily cycle.
  daily_step = 82800,
  # The atoms that each field expects. Space needs more.
  atoms = 6, spatial_atoms = 20,
  # The widths of episodes, and the least of the background, do not overlap. A short series still gets four bumps.
  episode_steps = c(0.5, 5), background_steps = 24, background_bumps = 4,
  # An episode too small to tell from noise would only slow the sampler. Several sites can tell smaller ones.
  epsilon = 0.4, spatial_epsilon = 0.2,
  # A background atom as large as the data's range would upset forecasts.
  background_scale = c(0.05, 1),
  # Fields explain one another's features, so a sweep has several short passes over them.
  effort = list(passes = 3, moves = 3)
)
