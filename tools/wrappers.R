# Writes R/extendr-wrappers.R from the installed library.
code <- .Call("wrap__make_lark_wrappers", TRUE, "lark", PACKAGE = loadNamespace("lark")$.packageName)
writeLines(code, "R/extendr-wrappers.R")
