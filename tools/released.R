# Records what the installed lark gives for every saved fit, for the tests of migration. Run it with the last
# release installed, and never with the version under test.

library(lark)
source("tests/testthat/helper-saved.R")

results <- lapply(saved_fits("tests/testthat/fixtures"), lasting_results)
saveRDS(results, "tests/testthat/fixtures/released.rds", compress = "xz")
