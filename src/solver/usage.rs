//! How much this process has used Z3.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Summed over all threads.
    pub time: Duration,
    pub queries: u64,
}

static TOTAL: Mutex<Usage> = Mutex::new(Usage {
    time: Duration::ZERO,
    queries: 0,
});

pub fn usage() -> Usage {
    *TOTAL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn record(time: Duration) {
    let mut total = TOTAL.lock().unwrap_or_else(PoisonError::into_inner);
    total.time += time;
    total.queries += 1;
}
