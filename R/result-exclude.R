# What `predict(exclude =)` leaves out: serial noise, or the effects of grouping factors.

# Whether it leaves out the `serial` noise; the `places` of the factors' inputs; and the `columns` that nothing else
# reads. To name a column that is no grouping factor does nothing.
read_exclude <- function(fit, exclude, newdata = NULL) {
  places <- factor_places(fit)
  names_of_input <- function(input) {
    c(input$label, input$name, input$partner, source_columns(fit, c(input$name, input$partner)))
  }
  choices <- unique(c("serial", unlist(lapply(fit$inputs[places], names_of_input))))
  others <- setdiff(c(names(fit$frame), names(newdata)), choices)
  exclude <- vapply(exclude[!exclude %in% others], check_choice, "", choices = choices, name = "exclude")
  is_named <- function(place) any(names_of_input(fit$inputs[[place]]) %in% exclude)
  # A subject's serial noise is its own, as its effects are.
  subject <- Filter(is_named, fit$serial$inputs[-1])
  places <- Filter(is_named, places)
  kept <- input_columns(list(inputs = fit$inputs[setdiff(seq_along(fit$inputs), c(places, subject))]))
  list(
    serial = "serial" %in% exclude || length(subject) > 0, places = places,
    columns = setdiff(input_columns(list(inputs = fit$inputs[places])), kept)
  )
}

# The columns of the data from which some of the frame's are made.
source_columns <- function(fit, columns) {
  variables <- as.list(attr(fit$blueprint$terms, "variables"))[-1]
  unlist(lapply(variables[names(fit$frame)[seq_along(variables)] %in% columns], all.vars))
}

# New rows need not have the columns that are left out. They then all get those of the first training row.
with_excluded_columns <- function(fit, newdata, excluded) {
  if (length(excluded$columns) == 0 || !is.list(newdata)) {
    return(newdata)
  }
  needed <- source_columns(fit, setdiff(names(fit$frame), excluded$columns))
  training <- training_data(fit)
  absent <- intersect(setdiff(source_columns(fit, excluded$columns), c(needed, names(newdata))), names(training))
  count <- if (is.data.frame(newdata)) nrow(newdata) else max(0, vapply(newdata, NROW, 1))
  newdata[absent] <- training[rep(1, count), absent, drop = FALSE]
  newdata
}

# As `predict_design()`, without the factors at some `places`. They still widen the band of an observation.
predict_without <- function(fit, design, quantity, options, places = factor_places(fit)) {
  result <- predict_design(fit, without_groups(fit, design, quantity, places), quantity, options)
  if (length(places) > 0 && quantity == "observation" && options$summary != "draws") {
    result[, 1] <- predict_without(fit, design, "mean", `[[<-`(options, "summary", "mean"), places)
  }
  result
}
