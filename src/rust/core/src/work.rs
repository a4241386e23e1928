//! Runs independent tasks on scoped threads, with progress and cancellation.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};

/// What a running job shares with the thread that watches it.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// The share of the job that is done.
    pub fn share(&self) -> f64 {
        self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(crate) fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    pub(crate) fn advance(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Maps `tasks` in order on at most `cores` threads. No pool outlives the call, since users fork.
/// A thread stops at its first error, so a cancelled job does not start each of its remaining tasks.
pub fn map<T: Send, R: Send>(
    tasks: Vec<T>,
    cores: usize,
    run: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results: Vec<Result<R>> = tasks.iter().map(|_| Err(Error::Cancelled)).collect();
    let threads = cores.min(tasks.len());
    let queue = Mutex::new(tasks.into_iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    let drain = || {
        while let Some((task, result)) = next() {
            *result = run(task);
            if result.is_err() {
                break;
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(drain);
        }
        drain();
    });
    results.into_iter().collect()
}

#[test]
fn a_cancelled_job_starts_no_further_tasks() {
    let started = AtomicUsize::new(0);
    let fail = |()| -> Result<()> {
        started.fetch_add(1, Relaxed);
        Err(Error::Cancelled)
    };
    assert_eq!(map(vec![(); 1000], 2, fail), Err(Error::Cancelled));
    assert_eq!(started.into_inner(), 2);
}
