//! The threads that Z3 runs on.
//!
//! The `z3` crate gives each thread a context for life, so a thread that is kept needs the memory
//! for two, and faulting that in is most of a short run. But with each new thread, Z3's count of its
//! memory drifts. So the first few serve one request, and the rest are kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::Stop;

/// Z3 recurses over terms. Only the pages that it touches take memory.
const STACK_BYTES: usize = 512 << 20;

pub const SHORT_LIVED: usize = 24;

type Job = Box<dyn FnOnce() + Send>;

/// Dropping a worker abandons it: its thread ends if its job ever does.
pub struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
}

impl Worker {
    /// An idle worker, or else a new one.
    pub fn hire() -> Result<Worker, Stop> {
        if let Some(worker) = idle().pop() {
            return Ok(worker);
        }
        let (jobs, queue) = mpsc::channel::<Job>();
        let thread = thread::Builder::new()
            .name("z3".to_owned())
            .stack_size(STACK_BYTES)
            .spawn(move || {
                ask_for_huge_pages();
                queue.into_iter().for_each(|job| job());
            })
            .map_err(|error| Stop::Error(format!("cannot start a thread: {error}")))?;
        Ok(Worker { jobs, thread })
    }

    /// If the thread is gone the job is dropped, which closes any channel that it would reply on.
    pub fn start(&self, job: impl FnOnce() + Send + 'static) {
        let _ = self.jobs.send(Box::new(job));
    }

    /// For a worker whose job is done.
    pub fn release(self) {
        static RELEASED: AtomicUsize = AtomicUsize::new(0);
        if RELEASED.fetch_add(1, Ordering::Relaxed) >= SHORT_LIVED {
            return idle().push(self);
        }
        drop(self.jobs);
        // Its memory is then free for the next.
        drop(self.thread.join());
    }
}

/// A context begins by filling two tables of 8 MB, which is most of a short run's page faults.
/// They take the place of a block that this thread has just freed, if the allocator keeps that.
fn ask_for_huge_pages() {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        const BYTES: usize = 9 * HUGE_PAGE;
        let mut block = Vec::<u8>::with_capacity(BYTES);
        let skipped = block.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let start = block.as_mut_ptr().wrapping_add(skipped);
        // SAFETY: the range is inside the block, and the advice changes no byte of it.
        unsafe { libc::madvise(start.cast(), BYTES - HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
}

fn idle() -> MutexGuard<'static, Vec<Worker>> {
    static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
