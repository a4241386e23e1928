# The levels that a column of these values would have.
levels_read <- function(values) lark:::predictor_levels(rep(values, 3), "x")

test_that("numbers as text are refused in any spelling, with their cause", {
  n <- 11:40
  spelt <- list(
    currency = c("$%d", "-$%d.50", "\u00a3%d", "%d,50 \u20ac", "USD %d", "R$ 1.0%d,00", "($%d)", "$%dk", "ZAR %d.00"),
    percent = c("%d%%", "%d.5 %%"), comma = c("%d,5", "1,0%d.25"), separator = c("1 0%d", "1'0%d", "\u2212%d")
  )
  for (cause in names(spelt)) {
    for (form in spelt[[cause]]) {
      for (values in list(n, n[1:4])) expect_error(levels_read(sprintf(form, values)), cause, class = "lark_error_data")
    }
  }
  for (form in c("%d kg", "%dmg", "%d.5 knots", "%d\u00b0C")) expect_error(levels_read(sprintf(form, n)), "unit")
  for (stray in c("?", "n/a", "-", "#DIV/0!", "<0.5")) expect_error(levels_read(c(1:5, stray)), stray, fixed = TRUE)
})

test_that("dates as text are refused in any spelling", {
  days <- as.POSIXct("2020-01-05", "UTC") + 86400 * 33 * 0:29 + 1980 * 0:29
  whole <- c(
    "%d %b %Y", "%B %d, %Y", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y", "%d-%b-%y", "%Y/%m/%d", "%Y-%m-%dT%H:%M:%SZ",
    "%A, %d %B %Y", "%a %b %d %H:%M:%S %Y", "%d. Januar %Y", "%Y\u5e74%m\u6708%d\u65e5", "%d/%m/%Y %H:%M"
  )
  for (form in whole) expect_error(levels_read(format(days[1:4], form)), "is a date")
  for (form in c(whole, "%b %Y", "%Y-%m", "%H:%M", "%d %b")) expect_error(levels_read(format(days, form)), "is a date")
})

test_that("ordinary categories stay categories", {
  categories <- list(
    paste0("A", 1:40), paste0(1:20, c("A", "B")), paste0(seq(0, 85, 5), "-", seq(4, 89, 5)), month.name, month.abb,
    c("<18", "18-24", "25-64", "65+"), c("<=50K", ">50K"), c("<5", "5-10", ">10"),
    sprintf("%03d", 1:25), c("4", "6", "8"),
    paste("Site", 1:30), c("5 mg", "10 mg"), c("1", "2", "3+"), c("yes", "no", "?"), paste0("E11.", 1:12), c("+", "-"),
    sprintf("US-%02d", 1:20), c("caf\xe9", "th\xe9"), c("$0-$10", "$10-$20"), c("1st", "2nd", "3rd")
  )
  for (values in categories) expect_setequal(levels_read(values), values)
})

test_that("a factor is a factor, whatever its labels", {
  for (labels in list(1:50, paste0("$", 1:50), format(.Date(1:50)))) {
    fit <- quick(y ~ g, data.frame(y = toy$y[1:50], g = factor(labels, labels)), iter = 1, warmup = 0)
    expect_identical(fit$inputs[[1]]$levels, as.character(labels))
  }
  expect_error(quick(y ~ factor(x), toy), "own level of `factor\\(x\\)`", class = "lark_error_data")
  expect_error(quick(y ~ linear(factor(x)), toy), "levels of `factor\\(x\\)`", class = "lark_error_limit")
})

test_that("text is named in the response, the weights, the offset, a transformation and new rows", {
  data <- transform(toy, count = as.character(rep(1:8, 15)), price = paste0("$", 1:120))
  for (stray in c("?", "refused")) {
    expect_error(quick(replace(count, 3, stray) ~ x, data), paste0("\"", stray, "\" is not a number"), fixed = TRUE)
  }
  expect_error(quick(count ~ x, data), "`count` is text")
  expect_length(quick(count ~ x, data, family = "multiclass", iter = 1, warmup = 0)$family$classes, 8)
  expect_error(quick(y ~ x, data, weights = price), "`weights`.*currency")
  expect_error(quick(y ~ x, data, offset = price), "`offset`.*currency")
  expect_error(quick(y ~ log(price), data), "`price`.*currency")
  expect_error(predict(toy_fit, data.frame(x = "5%")), "`x`.*percent")
})

test_that("blanks are missing, and levels that nearly agree are named", {
  for (as_column in c(identity, factor)) {
    data <- transform(toy, g = as_column(c("", " ", rep(c("north", "south"), 59))))
    expect_warning(fit <- quick(y ~ x + g, data), "`g` has 2 blank cells", class = "lark_warning_blank")
    expect_equal(which(is.na(model.frame(fit)$g)), 1:2)
    expect_warning(means <- predict(fit, data[2:3, ]), class = "lark_warning_blank")
    expect_equal(means, fitted(fit)[2:3])
    data$g <- as_column(rep(c("north", "North ", "south"), 40))
    expect_warning(quick(y ~ x + g, data), "`g`.*\"North \"", class = "lark_warning_levels")
  }
})
