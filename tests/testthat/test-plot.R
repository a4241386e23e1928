test_that("plots take the user's arguments and restore the device", {
  withr::local_pdf(NULL)
  before <- par("mfcol", "mar")
  for (type in c("trace", "atoms")) plot(toy_fit, type, main = "A title")
  expect_identical(par("mfcol", "mar"), before)
  for (interval in c("none", "simultaneous", "prediction")) {
    plot(toy_fit, interval = interval, xlim = c(0.5, 2), ylim = c(-9, 9), xaxs = "i", yaxs = "i")
    expect_equal(par("usr"), c(0.5, 2, -9, 9))
  }
})
