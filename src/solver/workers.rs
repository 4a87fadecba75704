//! The threads that Z3 runs on.
//!
//! They are kept between requests: on each new thread the `z3` crate makes a spare context, and
//! Z3's count of its memory drifts. Nothing joins them, so none can hold up the process's exit.

use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::Stop;

/// Z3 recurses over terms. Only the pages that it touches take memory.
const STACK_BYTES: usize = 512 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// Dropping a worker abandons it: its thread ends if its job ever does.
pub struct Worker {
    jobs: Sender<Job>,
}

impl Worker {
    /// An idle worker, or else a new one.
    pub fn hire() -> Result<Worker, Stop> {
        if let Some(worker) = idle().pop() {
            return Ok(worker);
        }
        let (jobs, queue) = mpsc::channel::<Job>();
        thread::Builder::new()
            .name("z3".to_owned())
            .stack_size(STACK_BYTES)
            .spawn(move || queue.into_iter().for_each(|job| job()))
            .map_err(|error| Stop::Error(format!("cannot start a thread: {error}")))?;
        Ok(Worker { jobs })
    }

    /// If the thread is gone the job is dropped, which closes any channel that it would reply on.
    pub fn start(&self, job: impl FnOnce() + Send + 'static) {
        let _ = self.jobs.send(Box::new(job));
    }

    /// Offers a worker whose job is done to later requests.
    pub fn release(self) {
        idle().push(self);
    }
}

fn idle() -> MutexGuard<'static, Vec<Worker>> {
    static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
