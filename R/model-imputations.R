# Values that a fit has no way to read: a level that training did not have, or a hole in a variable that had none.
# Each is imputed many times, from donors among the training rows, and each run of the draws takes one imputation.

# One entry for each variable that some rows lack, with the places of its `inputs`, those `rows`, and the `unseen`
# level of each, which is NA for a hole.
lacking_variables <- function(fit, frame) {
  kinds <- vapply(fit$inputs, `[[`, "", "kind")
  places <- union(table_places(fit), which(kinds == "level"))
  names <- names_of(fit$inputs[places])
  open <- open_columns_of(fit)
  of_variable <- function(places) {
    input <- fit$inputs[[places[1]]]
    x <- frame[[input$name]]
    if (is.null(x) || input$kind == "hole" || is.null(input$levels) && !anyNA(x)) {
      return(NULL)
    }
    text <- if (!is.null(input$levels)) as.character(x) else rep(NA, nrow(frame))
    is_hole <- is.na(margin_numbers(frame, input)) & is.na(text) & input$name %in% open
    rows <- which(is_hole & is.null(input$fill) | !is.na(text) & !text %in% input$levels)
    if (length(rows) > 0) list(input = input, inputs = places, rows = rows, unseen = text[rows])
  }
  columns <- vapply(fit$inputs[places], function(input) c(input$column, 0)[1], 1)
  Filter(length, lapply(unname(split(places, paste(match(names, names), columns))), of_variable))
}

# The same for the factors of many levels, whose group terms draw new levels themselves.
unseen_groups <- function(fit, frame) {
  lapply(fit$inputs[wide_places(fit)], function(input) {
    text <- member_text(frame[[input$name]])
    rows <- which(!text %in% input$members[[1]])
    list(input = input, rows = rows, unseen = text[rows])
  })
}

warn_of_unseen <- function(variables, is_used) {
  describe_levels <- function(variable) {
    levels <- unique(stats::na.omit(variable$unseen[is_used[variable$rows]]))
    more <- length(levels) - hole_defaults$named_levels
    if (length(levels) > 0) {
      paste0(
        ticked(variable$input$name), " has the level", if (length(levels) > 1) "s", " ",
        quoted(utils::head(levels, hole_defaults$named_levels)), if (more > 0) paste(" and", with_commas(more), "more")
      )
    }
  }
  found <- unlist(lapply(variables, describe_levels))
  if (length(found) > 0) {
    found <- paste(found, collapse = "; ")
    warn("unseen", found, ", which training did not have. Such rows are averaged over the levels.")
  }
}

# The variables, each with its inputs' `values` in a column for each donor, and a column of `donors` for each row. Rows
# share their deviates, which are even quantiles in a fixed order, so a row's result does not depend on the others.
new_imputations <- function(fit, frame, variables) {
  training <- used_frame(fit)
  # Before any sampling, only a row without weight can come here.
  count <- min(hole_defaults$imputations, if (isTRUE(fit$run$sweeps > 0)) nrow(draw_index(fit)) else 1)
  quantiles <- function(input) {
    local_fixed_seed(Position(function(other) is_same_variable(other, input), fit$inputs))
    (sample.int(count) - 0.5) / count
  }
  is_guided <- function(variable) anyNA(variable$unseen) && has_order(training[[variable$input$name]])
  guided <- if (any(vapply(variables, is_guided, NA))) guided_quantiles(fit, training, frame, quantiles)
  lapply(variables, function(variable) {
    input <- variable$input
    numbers <- margin_numbers(training, input)
    numbers[hole_numbers(training, input) > 0] <- NA
    distinct <- sort(unique(numbers))
    sorted <- match(sort(numbers), distinct)
    shares <- matrix(quantiles(input), count, length(variable$rows))
    is_hole <- is.na(variable$unseen)
    if (is_guided(variable)) shares[, is_hole] <- guided(input, variable$rows[is_hole])
    donors <- array(sorted[pmax(1, ceiling(shares * length(sorted)))], dim(shares))
    for (level in unique(variable$unseen[!is_hole])) {
      between <- neighbours(level, input$levels, list(training[[input$name]], frame[[input$name]]), quantiles(input))
      if (!is.null(between)) donors[, variable$unseen %in% level] <- match(between, distinct)
    }
    used <- sort(unique(c(donors)))
    rows <- training[match(distinct[used], numbers), , drop = FALSE]
    values <- do.call(rbind, lapply(fit$inputs[variable$inputs], encode, frame = rows))
    c(variable[c("inputs", "rows")], list(values = values, donors = array(match(donors, used), dim(donors))))
  })
}

# A function that gives the quantiles of a variable in some rows that lack it, with a column for each row. They come
# from the copula, jointly with the row's other holes.
guided_quantiles <- function(fit, training, frame, quantiles) {
  copula <- fit$blueprint$holes$copula
  table_columns <- names_of(fit$inputs[table_places(fit)])
  if (is.null(copula)) copula <- new_copula(training, intersect(open_columns_of(fit), table_columns))
  given <- condition_scores(copula, copula_scores(copula$margins, frame))
  deviates <- do.call(cbind, lapply(copula$margins, function(margin) stats::qnorm(quantiles(margin))))
  function(input, rows) {
    j <- Position(function(margin) is_same_variable(margin, input), copula$margins)
    sets <- Filter(function(set) j %in% set$holes, given$sets)
    own <- function(set) deviates[, set$holes, drop = FALSE] %*% chol(set$covariance)[, match(j, set$holes)]
    members <- lapply(sets, `[[`, "rows")
    set_of <- rep(seq_along(sets), lengths(members))[match(rows, unlist(members))]
    stats::pnorm(do.call(cbind, lapply(sets, own))[, set_of] + rep(given$mean[rows, j], each = nrow(deviates)))
  }
}

# For an unseen level that one of the `factors` puts in order, the code of a known neighbour at each quantile.
neighbours <- function(level, known, factors, quantiles) {
  known <- known[!is.na(known)]
  ordered <- Find(function(x) is.ordered(x) && all(c(level, known) %in% levels(x)), factors)
  if (is.ordered(factors[[1]]) && !is.null(ordered)) {
    code <- stats::approx(match(known, levels(ordered)), seq_along(known), match(level, levels(ordered)), rule = 2)$y
    floor(code + quantiles)
  }
}

# The core's imputations for the rows that a design still has. It counts from zero.
imputation_specs <- function(design) {
  spec <- function(variable) {
    places <- match(design$origins, variable$rows)
    rows <- which(!is.na(places))
    if (length(rows) > 0) {
      donors <- c(variable$donors[, places[rows]])
      inputs <- as.integer(variable$inputs)
      list(inputs = inputs - 1L, values = c(variable$values), rows = rows - 1L, donors = donors - 1L)
    }
  }
  Filter(length, lapply(design$imputations, spec))
}

# For a second pass over the same new rows.
warned_already <- function(code) suppressWarnings(code, classes = "lark_warning_unseen")
