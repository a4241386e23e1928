map_workers <- function(tasks, work, ...) lapply(tasks, work, ...)
