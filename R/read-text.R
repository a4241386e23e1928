# Text columns: categories, or numbers and dates that were read as text by mistake.

# The levels in use, in an order that does not depend on the locale.
text_levels <- function(x) {
  if (is.factor(x)) {
    return(levels(droplevels(x)))
  }
  x <- unique(x)
  # The radix sort refuses accented text with no declared encoding, which is how files are read.
  x[order(if (is.character(x)) enc2utf8(x) else x, na.last = NA, method = "radix")]
}

# The levels of a predictor or of classes. A factor was made on purpose, so only plain text is in doubt.
predictor_levels <- function(x, name, most = limits$levels) {
  levels <- as.character(text_levels(x))
  if (is.character(x)) {
    if (is_misread(levels)) refuse_text(levels, ticked(name), or_factor = TRUE)
    if (length(levels) > max(read_defaults$identifier_levels, read_defaults$identifier_share * length(x))) {
      abort("data", ticked(name), " has a different text in nearly every row. If it is a label, leave it out.")
    }
  }
  check_limit(length(levels), most, paste("The number of levels of", ticked(name)))
  levels
}

# Text in lower case with single spaces, and without any bytes that are not valid in its encoding.
folded <- function(x) {
  x <- iconv(ifelse(Encoding(x) == "latin1", enc2utf8(x), x), "UTF-8", "UTF-8", sub = "?")
  tolower(trimws(gsub("[\\h\\v]+", " ", x, perl = TRUE)))
}

# The ways in which folded text spells a number or a date, as regular expressions. The first match counts.
spellings <- local({
  either <- function(...) paste0("(?:", paste(..., sep = "|"), ")")
  whole <- function(...) paste0("^", ..., "$")
  sign <- "[-+\u2212\u2013]? ?"
  digits <- "(?:\\d+(?:[.,]\\d+|[ '\u2019_]\\d{3})*\\.?|[.,]\\d+)(?:e[-+]?\\d+)?"
  number <- paste0(sign, digits)
  codes <- "usd|eur|euros?|gbp|jpy|chf|cad|aud|nzd|cny|inr|brl|sek|nok|dkk|rs\\.?|kr\\.?"
  currency <- either("[a-z]{0,3}\\p{Sc}", codes)
  money <- either(paste0(sign, currency, " ?", number, " ?(?:k|m|b|bn|,-)?"), paste0(number, " ?[km]? ?", currency))
  unit <- either(
    "[mkcn\u00b5\u03bcu]?[gml](?:/\\S+)?|lbs?|oz|ft|in|mi|mph|ms|s|secs?|mins?|h|hrs?|k|bn|[kmg]b|k?wh?|pp[mb]|pct",
    "(?:second|minute|hour|day|week|month|year|yr)s?|per ?cent|\u00b0 ?[cfnsew]?|\\*+"
  )
  day <- "(?:0?[1-9]|[12]\\d|3[01])"
  month <- "(?:0?[1-9]|1[0-2])"
  year <- "(?:1[6-9]|2[01])\\d\\d"
  months <- paste(tolower(c(month.name, month.abb, "sept")), collapse = "|")
  month_name <- paste0("(?<!\\p{L})", either(months), "(?!\\p{L})")
  gap <- "(?:[-/. \u5e74\u6708] ?)"
  any_year <- either(year, "\\d\\d")
  date <- either(
    paste0(year, gap, month, gap, day), paste0(either(paste0(day, gap, month), paste0(month, gap, day)), gap, any_year),
    paste0("\\d\\d", gap, "[01]\\d", gap, "[0-3]\\d"), paste0(year, "(?:0[1-9]|1[0-2])[0-3]\\d")
  )
  word <- "\\p{L}{3,}\\.?"
  c(
    date = either(
      paste0("(?:^|[ ,])", date, "(?:$|[ t,_z\u65e5])"), paste0("^(?=.*", month_name, ")\\D*\\d+\\D+\\d\\d"),
      whole(either(paste0(day, "(?:er|\\.| de)?[-/ ]?", word, "(?: de)?"), paste0(word, " ", day, ",")), "[-/ ]?", year)
    ),
    plain = whole("[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:e[-+]?\\d+)?"),
    money = whole("\\(?", either(money, paste0("[a-z]{3} ", sign, "[\\d,.]+[.,]\\d\\d")), "\\)?"),
    percent = whole("\\(?", number, " ?[%\u2030\uff05]\\)?"),
    comma = whole("(?=.*,)", number),
    marked = whole(either(number, paste0("\\(", number, "\\)"))),
    limit = whole("[<>\u2264\u2265~]=? ?", number),
    unit = whole(number, either(paste0(" ?", unit), "(?<=[.,]\\d|[.,]\\d\\d) ?\\p{L}\\S*")),
    part_date = either(
      paste0("^(?=.*", month_name, ").*\\d"), "^\\d{1,2}:[0-5]\\d", whole(year, "[-/m]", month),
      whole(day, "/", day), whole(month, "[-/]", year), whole(year, "[- ]?[qw]\\d\\d?"), whole("q[1-4][-/ ]?", year)
    ),
    missing = whole(either("[^\\p{L}\\d]+", "#.*", "n[./]?[ad]\\.?|nan|null|nil|missing|-?inf|b?dl|<? ?lo[dq]"))
  )
})

# The name of each value's spelling, or "word".
spelling_of <- function(x) {
  x <- folded(x)
  spelling <- rep("word", length(x))
  for (name in rev(names(spellings))) spelling[grepl(spellings[[name]], x, perl = TRUE)] <- name
  spelling
}

# Whether distinct values are mostly numbers or dates. Up to ten are still categories if they could be
# labels, such as "4", "5 mg" or "May 2020". Digits with leading zeros are codes.
is_misread <- function(levels) {
  levels <- levels[even_rows(length(levels), read_defaults$spelling_sample)]
  spelling <- spelling_of(levels)
  is_mostly <- function(...) mean(spelling[spelling != "missing"] %in% c(...)) > 0.5
  numbers <- c("plain", "money", "percent", "comma", "marked")
  is_code <- all(grepl("^[0-9]{1,6}$", folded(levels))) && any(grepl("^0[0-9]", folded(levels)))
  if (sum(spelling != "missing") < 2 || is_code) {
    return(FALSE)
  }
  if (length(levels) > read_defaults$numeral_levels) {
    return(is_mostly(numbers, "limit", "unit", "date", "part_date"))
  }
  is_mostly(numbers, "date") && !all(spelling %in% c("plain", "word"))
}

# Refuses text where numbers belong, with the likely cause.
refuse_text <- function(x, what, or_factor = FALSE) {
  x <- unique(as.character(x[!is.na(x)]))
  odd <- utils::head(x[!grepl(spellings[["plain"]], folded(x), perl = TRUE)], read_defaults$spelling_sample)
  date <- "is a date or a time: convert the column with `as.Date()` or `as.POSIXct()`."
  causes <- c(
    date = date, part_date = date, money = "has a currency: remove it, and convert the column with `as.numeric()`.",
    percent = "has a percent sign: remove it, and convert the column with `as.numeric()`.",
    comma = "has a comma: read the file with `dec = \",\"`, or remove the thousands separators.",
    limit = "marks a detection limit: replace it with a number or NA.",
    unit = "has a unit or a flag: remove it, and convert the column with `as.numeric()`.",
    marked = "has a separator or a sign that R does not read: rewrite it, and convert the column with `as.numeric()`.",
    missing = "is not a number: if it marks a missing value, list it in `na.strings`."
  )
  spelling <- sub("^word$", "missing", spelling_of(odd))
  first <- which.max(table(spelling)[spelling])
  advice <- if (length(odd) == 0) {
    "Its values look like numbers: convert them with `as.numeric(as.character())`."
  } else {
    paste("The value", quoted(odd[first]), causes[[spelling[first]]])
  }
  abort("data", what, " is text, not numbers. ", advice, if (or_factor) " If these are categories, use `factor()`.")
}

# A cell that is empty, or has only spaces, is missing.
without_blanks <- function(x, what) {
  levels <- as.character(text_levels(x))
  blanks <- levels[folded(levels) %in% ""]
  if (length(blanks) == 0) {
    return(x)
  }
  warn("blank", what, " has ", counted(sum(x %in% blanks), "blank cell"), ", taken as missing.")
  replace(x, x %in% blanks, NA)
}

# Such levels are not merged, since case can matter, as it does in the genotypes "Aa" and "aa".
warn_of_near_levels <- function(x, what) {
  levels <- as.character(text_levels(x))
  keys <- gsub(" ", "", folded(levels), fixed = TRUE)
  near <- which(keys %in% keys[duplicated(keys)] & validUTF8(levels))
  if (length(near) > 0) {
    warn(
      "levels", what, " has levels that differ only in case or spaces, and are kept apart: ",
      quoted(utils::head(levels[near][order(keys[near])], 20)), "."
    )
  }
}
