# Groups: variances beside lme4's, curves beside mgcv's factor smooths, the band of a difference, and many groups.

source("bench/common.R")

# Each is lme4's formula, lark's, the data and the family.
linear_cases <- list(
  sleepstudy = list(Reaction ~ Days + (Days | Subject), Reaction ~ linear(Days) + (Days | Subject), lme4::sleepstudy),
  pastes = list(strength ~ (1 | batch / cask), strength ~ (1 | batch / cask), lme4::Pastes),
  penicillin = list(diameter ~ (1 | plate) + (1 | sample), diameter ~ (1 | plate) + (1 | sample), lme4::Penicillin),
  cbpp = list(
    cbind(incidence, size - incidence) ~ period + (1 | herd),
    cbind(incidence, size - incidence) ~ linear(period) + (1 | herd), lme4::cbpp,
    family = binomial()
  )
)

variances <- function(name) {
  case <- linear_cases[[name]]
  peer <- if (is.null(case$family)) lme4::lmer(case[[1]], case[[3]]) else lme4::glmer(case[[1]], case[[3]], case$family)
  by_name <- function(table) {
    `rownames<-`(table, paste(name, sub("cask:batch", "batch:cask", table$grp), table$var1, table$var2))
  }
  one <- function(seed) {
    fit <- lark(case[[2]], case[[3]], family = case$family, variance = FALSE, seed = seed)
    as.matrix(by_name(as.data.frame(VarCorr(fit)))[c("sdcor", "lwr", "upr")])
  }
  ours <- Reduce(`+`, lapply(seq_len(replicate_count(5)), one)) / replicate_count(5)
  cbind(lme4 = by_name(as.data.frame(VarCorr(peer)))[rownames(ours), "sdcor"], ours)
}

# A common smooth, and a factor smooth for each factor. Its errors are constant, as they are by default.
factor_smooths <- function(data, factors) {
  smooths <- lapply(factors, function(factor) bquote(s(t, .(as.name(factor)), bs = "fs", k = 8)))
  formula <- as.formula(call("~", quote(y), Reduce(function(a, b) call("+", a, b), smooths, quote(s(t, k = 8)))))
  suppressWarnings(mgcv::bam(formula, data = data, discrete = TRUE))
}

# The error of a 90% band's middle, its coverage, and its interval score.
scores <- function(band, y) {
  misses <- pmax(0, band[, 2] - y, y - band[, 3])
  c(rmse = sqrt(mean((band[, 1] - y)^2)), covers = mean(misses == 0), score = mean(band[, 3] - band[, 2] + 20 * misses))
}

normal_band <- function(mean, sd) c(mean) + outer(c(sd), qnorm(c(0.5, 0.05, 0.95)))

chicks <- with(ChickWeight, data.frame(t = Time, weight, Diet, Chick = factor(Chick, ordered = FALSE)))

# A fifth of the weighings, or the last three of a fifth of the chicks, in grams or in their logarithm.
held_out <- function(name, rep) {
  set.seed(rep)
  data <- cbind(chicks, y = if (grepl("log", name)) log(chicks$weight) else chicks$weight)
  is_late <- data$t > 16 & data$Chick %in% sample(levels(data$Chick), 10)
  is_held <- if (grepl("late", name)) is_late else data$t > 0 & runif(nrow(data)) < 0.2
  fit <- timed(lark(y ~ field(t | Diet) + field(t | Chick), data[!is_held, ], seed = rep))$value
  peer <- factor_smooths(data[!is_held, ], c("Diet", "Chick"))
  theirs <- predict(peer, data[is_held, ], se.fit = TRUE)
  c(
    lark = scores(predict(fit, data[is_held, ], interval = "prediction", level = 0.9), data$y[is_held]),
    mgcv = scores(normal_band(theirs$fit, sqrt(theirs$se.fit^2 + peer$sig2)), data$y[is_held])
  )
}

# Two arms of 12 subjects with curves of their own. The second arm differs by a bump, or not at all.
difference <- function(name, rep) {
  set.seed(rep)
  data <- expand.grid(t = seq(0, 1, length.out = 10), id = factor(1:24))
  data$arm <- factor(as.integer(data$id) %% 2)
  bump <- function(t) (name == "difference, a bump") * exp(-(t - 0.6)^2 / 0.05)
  own <- rowSums(matrix(rnorm(72, sd = 0.3), 24)[data$id, ] * cbind(1, data$t, sin(4 * data$t)))
  data$y <- sin(5 * data$t) + (data$arm == 1) * bump(data$t) + own + rnorm(240, sd = 0.2)
  t <- unique(data$t)
  fit <- timed(lark(y ~ field(t | arm) + field(t | id), data, seed = rep))$value
  ours <- lark_effects(fit, "arm", by = "t", slope = TRUE, level = 0.9, at = list(t = t))
  peer <- factor_smooths(data, c("arm", "id"))
  columns <- function(arm) predict(peer, data.frame(t, arm = factor(arm, 0:1), id = data$id[1]), type = "lpmatrix")
  x <- columns(1) - columns(0)
  theirs <- normal_band(x %*% coef(peer), sqrt(rowSums(x %*% vcov(peer) * x)))
  c(lark = scores(as.matrix(ours[c("fit", "lwr", "upr")]), bump(t)), mgcv = scores(theirs, bump(t)))
}

# 5,000 groups of ten rows: CPU seconds of one chain, without and with the group term.
many_groups <- function(name, rep) {
  set.seed(rep)
  data <- data.frame(id = rep(1:5000, each = 10), x = if (grepl("visits", name)) 0:9 / 9 else runif(50000))
  link <- sin(6 * data$x) + (data$x > 0.6) + rnorm(5000)[data$id]
  data$y <- if (grepl("binary", name)) rbinom(50000, 1, pnorm(link)) else link + rnorm(50000, sd = 0.5)
  cpu <- function(formula) system.time(timed(lark(formula, data, chains = 1, seed = rep)))[["user.self"]]
  seconds <- c(without = cpu(y ~ x), with = cpu(if (grepl("slopes", name)) y ~ x + (x | id) else y ~ x + (1 | id)))
  c(seconds, ratio = seconds[[2]] / seconds[[1]])
}

compare <- function(title, names, replicates, measure) {
  if (length(chosen(names)) > 0) show(title, average(chosen(names), replicate_count(replicates), measure))
}

if (length(chosen(names(linear_cases))) > 0) {
  show("Standard deviations and correlations", do.call(rbind, lapply(chosen(names(linear_cases)), variances)))
}
compare("ChickWeight, held out", paste("chicks,", c("random", "late", "random, log", "late, log")), 3, held_out)
compare("The difference of two arms", c("difference, a bump", "difference, none"), 8, difference)
compare("Many groups", paste("many,", c("visits", "uniform", "uniform, slopes", "visits, binary")), 1, many_groups)
