library(testthat)
library(lark)

test_check("lark")
