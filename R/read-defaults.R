# The defaults with which data are read and checked.
read_defaults <- list(
  # A term is evaluated again on some of the first rows, to see whether it depends on the others.
  probe_share = 0.7,
  # The exponential of a larger offset, squared, would overflow.
  most_log_offset = 300,
  # Text is an identifier if it has many levels, and nearly one for each row.
  identifier_levels = 30, identifier_share = 0.9,
  # This many values are enough to tell how a column of text is spelt.
  spelling_sample = 1000,
  # Few numerals may be the names of levels; more than this are measurements.
  numeral_levels = 10,

  # An absurd reading is `far` times as distant as the rest, by a gap of `tail_gaps` times what their tail explains.
  far = 10, tail_gaps = 8,
  # That tail is estimated from the top fifth of the values, within these counts, and not at all from very few rows.
  rows_per_tail = 5, least_tail = 5, most_tail = 20, least_rows = 8,
  # Absurd readings are few, in number and as a share of the rows.
  most_far = 100, rows_per_far = 20,
  # Slips are few, and codes repeat. More different far readings are a feature, such as a daily spike.
  far_values = 3,
  # A far reading is a real peak if `lifted_share` of its neighbours are beyond twice this quantile of the distances.
  lifted_quantile = 0.95, lifted_share = 1 / 3
)
