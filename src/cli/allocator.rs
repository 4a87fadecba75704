//! How much freed memory glibc's allocator keeps.

use std::time::{Duration, Instant};

const TRIM_EVERY: Duration = Duration::from_millis(500);

/// Each Z3 context takes tables of many megabytes. By default glibc hands those back to the system,
/// and the next context then spends longer on page faults than on its query.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets two of the allocator's thresholds, before any other thread runs.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
    }
}

/// Each thread has a heap of its own, which would otherwise stay as large as its largest query.
pub struct Trimmer {
    last: Instant,
    has_trimmed: bool,
}

impl Trimmer {
    pub fn new() -> Self {
        Self {
            last: Instant::now(),
            has_trimmed: false,
        }
    }

    /// Hands free pages back to the system, unless that was done just now.
    pub fn tick(&mut self) {
        if self.last.elapsed() >= TRIM_EVERY {
            self.trim();
        }
    }

    /// Once more after a long run, since its report can't use what the workers have freed.
    pub fn finish(mut self) {
        if self.has_trimmed {
            self.trim();
        }
    }

    fn trim(&mut self) {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: it takes the allocator's own locks, and touches only free memory.
        unsafe {
            libc::malloc_trim(0);
        }
        (self.last, self.has_trimmed) = (Instant::now(), true);
    }
}
