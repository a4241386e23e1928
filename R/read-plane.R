# Places: two coordinates, planar or in degrees, as two inputs on one scale.

km_per_degree <- 6371 * pi / 180

# Each input's `origin` is the centre of the projection, if the coordinates are degrees.
plane_inputs <- function(frame, columns, lonlat) {
  if (is.null(columns)) {
    return(NULL)
  }
  inputs <- lapply(columns, new_input, frame = frame)
  values <- lapply(inputs, input_numbers, frame = frame)
  if (is.null(lonlat)) lonlat <- all(startsWith(tolower(columns), c("lon", "lat")))
  if (check_flag(lonlat)) {
    refuse_rows(abs(values[[2]]) > 90, rownames(frame), ticked(columns[2]), "beyond 90, which no latitude is")
    centre <- Arg(mean(exp(1i * pi * sort(unique(values[[1]])) / 180))) * 180 / pi
    inputs[[1]]$origin <- centre + 360 * round((mean(range(values[[1]])) - centre) / 360)
    inputs[[1]]$partner <- columns[2]
    inputs[[2]]$origin <- mean(range(values[[2]]))
  }
  ranges <- lapply(inputs, function(input) range(project(frame, input)))
  extent <- max(vapply(ranges, diff, 1))
  if (extent == 0) {
    abort("data", ticked(columns), " give only one place, so nothing can be learned about space.")
  }
  scaled <- function(input, range) {
    utils::modifyList(input, list(kind = "coordinate", centre = range[1], scale = extent))
  }
  Map(scaled, inputs, ranges)
}

project <- function(frame, input) {
  values <- input_numbers(frame, input)
  if (is.null(input$origin)) {
    return(values)
  }
  latitude <- if (is.null(input$partner)) 0 else partner_numbers(frame, input)
  km_per_degree * cospi(latitude / 180) * ((values - input$origin + 180) %% 360 - 180)
}

# Standard places in the coordinates of the data.
unproject <- function(east, north, inputs) {
  place <- list(east = restore(east, inputs[[1]]), north = restore(north, inputs[[2]]))
  if (!is.null(inputs[[1]]$origin)) {
    place$north <- inputs[[2]]$origin + place$north / km_per_degree
    place$east <- inputs[[1]]$origin + place$east / (km_per_degree * cospi(place$north / 180))
  }
  place
}

# The standard places as complex numbers. They are rounded and sorted, so that neither the units nor the order of the
# rows decides a tie between them.
distinct_places <- function(frame, inputs) {
  rounded <- lapply(inputs, function(input) round(encode(frame, input), space_defaults$digits))
  sort(unique(complex(real = rounded[[1]], imaginary = rounded[[2]])))
}

# Radii run from 0.6 of the sites' typical spacing to six times their extent. A narrower plume would fit one
# site's own noise, and leave the intervals at other places too short.
plane_settings <- function(frame, inputs) {
  if (is.null(inputs)) {
    return(NULL)
  }
  places <- distinct_places(frame, inputs)
  list(
    region = c(range(Re(places)), range(Im(places))) + c(-1, 1) * term_defaults$margin,
    radius = c(term_defaults$least_radius / sqrt(length(places)), term_defaults$most_radius)
  )
}

# The inputs of the first field that has places.
plane_of <- function(fit) {
  field <- Find(function(component) !is.null(component$reads$at), fit$components)
  if (!is.null(field)) fit$inputs[field$reads$at]
}
