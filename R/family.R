#' Families
#'
#' `family` in [lark()] is a name from this table, or the matching family of the stats package.
#' `NULL` picks `"binomial"` for a logical, 0/1 or two-class response, `"multiclass"` for more
#' classes, and `"gaussian"` otherwise.
#'
#' | family | links | response | learned |
#' |---|---|---|---|
#' | `"gaussian"` | identity | numbers | `sigma` |
#' | `"student"` | identity | numbers, with outliers | `sigma`, and `df` between 1 and 100 |
#' | `"lognormal"` | log | positive numbers | `sigma` of the logarithm |
#' | `"binomial"` | probit, logit | 0/1, logical, two classes, `cbind(successes, failures)`, or shares | |
#' | `"multiclass"` | logit | a factor or text; each class has its own copy of every term | |
#' | `"poisson"` | log, identity | counts | |
#' | `"negative_binomial"` | log | counts, of variance `mu + mu^2 / size` | `size` |
#' | `"Gamma"` | log, identity | positive numbers, of variance `mu^2 / shape` | `shape` |
#' | `"intensity"` | identity | positive numbers with Gamma errors of variance `dispersion * mu` | `dispersion` |
#'
#' A name means the first link; `binomial()` and `Gamma("identity")` give the others. Where the
#' mean must be positive, the identity link needs every field to have the positive prior [levy_gamma()].
#'
#' A row of weight `w` is the mean of `w` observations, as in [stats::glm()]. So weights divide the
#' variance, and are the numbers of trials for binomial shares; for `"lognormal"` the mean is of
#' logarithms. An offset is on the link scale.
#'
#' A reading far beyond all others, such as 9999 for a missing value, sets the scale of no prior. A warning names
#' its row, except under `"student"`, which is the family for such data and gives that reading no weight.
#'
#' With the first three families, `variance = ~ x` adds a field for the log variance of the errors.
#' An `offset()` there is added to the log variance, so `~ offset(log(v))` makes the variance proportional to `v`.
#'
#' @examples
#' counts <- data.frame(year = 1860:1959, discoveries = as.numeric(discoveries))
#' plot(lark(discoveries ~ year, counts, family = "poisson", seed = 1))
#' @name families
NULL

# The registry of families. `allows` and `cause` check the response. A family with `transform` is
# a location and a scale on that transform of the response. `ranges` bound its log-uniform priors. A
# `scaled` family has Gamma errors, and may be censored.
family_table <- function() {
  # The least sigma is for data with no noise. Below it, rounding errors in the sampler's sums of squares keep
  # it from shedding needless atoms.
  located <- function(links, transform, ...) {
    list(links = links, transform = transform, ranges = list(sigma = c(1e-5, 10), ...))
  }
  positive <- list(allows = function(y, weights) y > 0, cause = "that this family cannot have (zero or below)")
  counts <- list(
    links = "log", allows = function(y, weights) y >= 0 & (is_whole(y) | is_whole(y * weights)),
    cause = "that this family cannot have (not a count)"
  )
  list(
    gaussian = located("identity", identity),
    student = c(located("identity", identity, df = c(1, 100)), expects_outliers = TRUE),
    lognormal = c(located("log", log), positive),
    binomial = list(
      links = c("probit", "logit"),
      allows = function(y, weights) y %in% 0:1 | y >= 0 & y <= 1 & is_whole(y * weights),
      cause = "that this family cannot have (not 0, 1 or a share of `weights` trials)"
    ),
    multiclass = list(links = "logit"),
    poisson = utils::modifyList(counts, list(links = c("log", "identity"))),
    negative_binomial = c(counts, list(ranges = list(size = c(0.05, 1000)))),
    Gamma = c(list(links = c("log", "identity"), ranges = list(shape = c(0.05, 1e12))), positive, scaled = TRUE),
    intensity = c(list(links = "identity", ranges = list(dispersion = c(1e-8, 100))), positive, scaled = TRUE)
  )
}

is_whole <- function(x) abs(x - round(x)) < 1e-6

traits_of <- function(family) family_table()[[family$name]]

# The family as a fit stores it: its name, its link and any class labels.
as_family <- function(family, frame) {
  if (is.function(family)) family <- family()
  if (is.null(family)) family <- default_family(frame)
  link <- if (inherits(family, "family")) family$link
  if (inherits(family, "family")) family <- sub("^negative binomial.*", "negative_binomial", family$family, TRUE)
  name <- check_choice(family, names(family_table()))
  links <- family_table()[[name]]$links
  if (!is.null(link) && !link %in% links) {
    abort("argument", "The ", name, " family takes the link ", quoted(links), ", not ", quoted(link), ".")
  }
  classes <- if (name %in% c("binomial", "multiclass")) response_classes(frame, name)
  c(list(name = name, link = c(link, links)[1], classes = classes), reference = if (name == "multiclass") 1)
}

default_family <- function(frame) {
  y <- frame[[1]]
  if (column_kind(y) == "text") {
    # Numbers are taken for several classes only on request.
    spelling <- if (is.character(y)) spelling_of(unique(y))
    if (sum(spelling == "plain") > max(2, length(spelling) / 2)) refuse_text(y, response_name(frame), or_factor = TRUE)
    if (length(unique(y)) > 2) "multiclass" else "binomial"
  } else {
    if (NCOL(y) == 2 || all(y %in% 0:1)) "binomial" else "gaussian"
  }
}

response_classes <- function(frame, family) {
  y <- frame[[1]]
  if (family == "binomial" && column_kind(y) != "text") {
    return(if (is.logical(y)) c(FALSE, TRUE) else c(0, 1))
  }
  if (family == "multiclass" && any(frame_offset(frame) != 0)) {
    abort("argument", "An offset would shift every class alike, so the multiclass family takes none.")
  }
  classes <- predictor_levels(y, names(frame)[1])
  if (family == "binomial" && length(classes) > 2) {
    abort("data", response_name(frame), " has ", length(classes), " classes, and the binomial family takes two.")
  }
  factor(classes, classes)
}

# The ranges of a family's parameters, as the data widen or narrow them.
family_ranges <- function(family, scale, has_variance) {
  ranges <- traits_of(family)$ranges
  # The largest size must leave counts all but Poisson, however large they are.
  if (!is.null(ranges$size)) ranges$size[2] <- min(1e12, max(ranges$size[2], 10 * scale$top))
  if (is.null(ranges$sigma)) {
    return(ranges)
  }
  # Sigma must be able to follow any noise that the data show, and any absurd reading that it has to explain.
  ranges$sigma <- c(min(ranges$sigma[1], scale$fineness / 256), ranges$sigma[2] * scale$reach / scale$spread)
  # A lognormal mean has the factor exp(sigma^2 / 2). So sigma^2 is at most the range of the logarithms, or twice their
  # variance if that is more.
  if (family$link == "log") ranges$sigma[2] <- min(ranges$sigma[2], sqrt(max(2, scale$reach * scale$unit_log)))
  if (!has_variance) {
    return(ranges)
  }
  # With a variance field, that predictor's intercept multiplies a fixed sigma.
  fixed <- list(sigma = scale$fineness, variance_floor = 1e-6 * scale$fineness^2)
  utils::modifyList(ranges, c(fixed, variance_ceiling = if (family$link == "log") ranges$sigma[2]^2))
}

family_settings <- function(family, scale, data, has_variance) {
  ranges <- family_ranges(family, scale, has_variance)
  c(ranges, list(
    name = family$name, units = c(scale$centre, scale$scale), positive = scale$positive,
    intercept_sd = 3 * max(1, if (scale$positive) scale$top),
    classes = length(family$classes), logit = family$link == "logit", identity = family$link == "identity",
    latent = family$link == "probit" && all(data$weights == 1 & data$y %in% 0:1)
  ))
}

#' @importFrom stats family
#' @export
family.lark <- function(object, ...) {
  check_dots(...)
  object <- open_fit(object)
  family <- object$family
  structure(c(list(family = family$name, link = family$link), stats::make.link(family$link)[1:3]), class = "family")
}

family_name <- function(family) {
  if (is.function(family)) family <- family()
  if (inherits(family, "family")) family$family else family
}
