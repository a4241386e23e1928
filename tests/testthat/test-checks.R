test_that("a misspelling gets the list of choices", {
  refused <- function(code, choice) expect_error(code, choice, class = "lark_error_argument")
  refused(lark(y ~ x, toy, prior = "couchy"), "\"cauchy\"")
  refused(lark(y ~ x, toy, kernel = "gausian"), "\"gaussian\"")
  refused(lark(y ~ x, toy, iterations = 5), "`iterations`.*`iter`")
  refused(lark_control(thinning = 2), "`thin`")
  refused(kernel_gabor(scale = 2), "`width`")
  refused(predict(toy_fit, new_data = toy), "`newdata`")
  refused(predict(toy_fit, interval = "credable"), "\"credible\"")
  refused(plot(toy_fit, "traces"), "\"trace\"")
})

test_that("bad values are refused by name", {
  for (bad in list(list(chains = 2.7), list(iter = 0), list(warmup = NA), list(cores = "2"), list(seed = 0.5))) {
    expect_error(do.call(lark, c(list(y ~ x, toy), bad)), names(bad), class = "lark_error_argument")
  }
  expect_error(predict(toy_fit, level = 95), "`level`")
  expect_error(kernel_gaussian(width = c(2, 1)), "`width`")
})

test_that("a request past a limit is refused with the limit", {
  refused <- function(code, limit) expect_error(code, limit, class = "lark_error_limit")
  refused(lark(y ~ x, toy, iter = 1e12), "10,000,000")
  refused(lark(y ~ x, toy, iter = 1e6), "200,000")
  refused(lark(y ~ x, toy, chains = 1e6), "256")
  refused(lark_extend(toy_fit, 1e6), "200,000")
  refused(levy_cauchy(atoms = 1e9), "2,000")
  refused(predict(toy_fit, data.frame(x = 1e9)), "limit of 100")
})
