# Ordered classes: P(y <= j) = F(cut_j - eta), for the distribution function F of the link. As in the multiclass family
# there is a mean for each class, but they share one linear predictor.

family_ordinal <- function() {
  new_family(c("lark_ordinal", "lark_multiclass", "lark_categorical"), c("logit", "probit", "cloglog"))
}

#' @export
location_count.lark_ordinal <- function(family) 1

# The `anchor` is the cut that is zero. It is the one nearest the median, on which the intercept then depends least.
#' @export
with_response.lark_ordinal <- function(family, frame) {
  if (NCOL(frame[[1]]) != 1 || !is.factor(frame[[1]]) && column_kind(frame[[1]]) != "number") {
    abort("data", response_name(frame), " has no order of classes. Make it a factor whose levels are in order.")
  }
  family[c("classes", "frequencies")] <- list(as.ordered(response_classes(frame)), TRUE)
  shares <- cumulative_shares(family, response_numbers(family, frame))
  `[[<-`(family, "anchor", c(which.min(abs(shares - 0.5)), 1)[1])
}

# The share of the `rows` that lies below each cut.
cumulative_shares <- function(family, rows) {
  vapply(seq_len(length(family$classes) - 1), function(cut) stats::weighted.mean(rows$y < cut, rows$weights), 1)
}

#' @export
class_level.lark_ordinal <- function(family, rows, link) -link(cumulative_shares(family, rows)[family$anchor])

#' @export
family_priors.lark_ordinal <- function(family, scale, has_variance) list(gap = family_defaults$gap * scale$size)

#' @export
family_spec.lark_ordinal <- function(family, scale) {
  cuts <- list(below = family$anchor - 1, above = length(family$classes) - 1 - family$anchor)
  choice("ordinal", c(family$priors, cuts, link = family$link))
}

# The cuts that are not zero, named by the two classes that each parts.
#' @export
derived_parameters.lark_ordinal <- function(family, fit) {
  classes <- levels(family$classes)
  gaps <- lapply(sprintf("gap%d", seq_len(length(classes) - 2)), stored, fit = fit)
  cuts <- Reduce(`+`, gaps, 0, accumulate = TRUE)
  names(cuts) <- paste0("cut ", classes[-length(classes)], "|", classes[-1])
  lapply(cuts[-family$anchor], `-`, cuts[[family$anchor]])
}

#' @export
describe_mean.lark_ordinal <- function(family, frame) {
  classes <- levels(family$classes)
  zero <- paste(classes[family$anchor + 0:1], collapse = "|")
  name <- names(frame)[1]
  line <- paste0(ticked(name), " in the order ", in_order(classes), ", with the cut ", zero, " at zero")
  list(label = name, line = line)
}
