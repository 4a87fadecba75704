//! Holds a job to a deadline and a memory ceiling from outside, as Z3 may ignore its own limits.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use z3::{Config, Context};

use super::Stop;
use super::workers::Worker;

/// By how many bytes Z3's memory may grow during a request. Z3 counts only for the whole
/// process, so requests that run together share this.
pub const MEMORY_CEILING: u64 = 4 << 30;
/// Where Z3's allocator itself refuses, which is all that ends an abandoned job's growth.
const ALLOCATOR_CEILING: u64 = 2 * MEMORY_CEILING;
/// No job begins above this, since Z3's parser ends the process if the allocator refuses it.
const MOST_AT_THE_START: u64 = MEMORY_CEILING;
/// How often the limits are looked at, and an interrupt is repeated: one between checks is lost.
const TICK: Duration = Duration::from_millis(10);
/// How long an interrupted job has to return before it is abandoned.
const GRACE: Duration = Duration::from_millis(250);

/// What a job shares with its supervisor.
#[derive(Default)]
pub struct Control {
    stop: OnceLock<Stop>,
    context: Mutex<Option<LiveContext>>,
}

struct LiveContext(z3_sys::Z3_context);

// SAFETY: the pointer is only given to `Z3_interrupt`, which is meant for other threads.
unsafe impl Send for LiveContext {}

/// Withdraws the context from the supervisor before it is deleted, in a panic too.
struct Attached<'a>(&'a Control);

impl Drop for Attached<'_> {
    fn drop(&mut self) {
        *self.0.context() = None;
    }
}

impl Control {
    /// Why the job is being interrupted. Set before the first interrupt.
    pub fn stop(&self) -> Option<Stop> {
        self.stop.get().cloned()
    }

    fn context(&self) -> MutexGuard<'_, Option<LiveContext>> {
        self.context.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn in_fresh_context<T: Send + Sync>(&self, job: impl FnOnce(&Self) -> T + Send + Sync) -> T {
        thread_local!(static IS_NEW: Cell<bool> = const { Cell::new(true) });
        let attached = || {
            *self.context() = Some(LiveContext(Context::thread_local().get_z3_context()));
            let _attached = Attached(self);
            job(self)
        };
        // The `z3` crate gives each thread a context in any case, which takes milliseconds.
        match IS_NEW.replace(false) {
            true => attached(),
            false => z3::with_z3_config(&Config::new(), attached),
        }
    }

    fn interrupt(&self) {
        if let Some(LiveContext(context)) = *self.context() {
            // SAFETY: the lock is held, so `Attached` has not yet let the context be deleted.
            unsafe { z3_sys::Z3_interrupt(context) };
        }
    }
}

/// Runs `job` on a worker thread in a fresh context. Fails if the job does not return by itself
/// or when interrupted.
pub fn run<T: Send + Sync + 'static>(
    deadline: Instant,
    memory_ceiling: u64,
    job: impl FnOnce(&Control) -> T + Send + Sync + 'static,
) -> Result<T, Stop> {
    configure_z3();
    wait_for_room(deadline, memory_in_use)?;
    let most_memory = memory_in_use()
        .saturating_add(memory_ceiling)
        .min(ALLOCATOR_CEILING);
    let exceeded = || {
        let late = (Instant::now() >= deadline).then_some(Stop::Deadline);
        late.or_else(|| (memory_in_use() > most_memory).then_some(Stop::Memory))
    };
    if let Some(stop) = exceeded() {
        return Err(stop);
    }

    let worker = Worker::hire()?;
    let control = Arc::new(Control::default());
    let (reply, replies) = mpsc::channel();
    let shared = Arc::clone(&control);
    // Nobody listens for the reply of an abandoned job.
    worker.start(move || drop(reply.send(shared.in_fresh_context(job))));

    let mut first_interrupt = None;
    loop {
        match replies.recv_timeout(TICK) {
            Ok(outcome) => {
                worker.release();
                return Ok(outcome);
            }
            Err(RecvTimeoutError::Disconnected) => {
                let crashed = || Stop::Error("its thread ended without an answer".to_owned());
                return Err(control.stop().or_else(exceeded).unwrap_or_else(crashed));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(stop) = control.stop().or_else(exceeded) {
            control.stop.get_or_init(|| stop.clone());
            control.interrupt();
            if first_interrupt.get_or_insert_with(Instant::now).elapsed() >= GRACE {
                tracing::debug!(%stop, "abandoning a solver that ignores interrupts");
                keep_interrupting(control);
                return Err(stop);
            }
        }
    }
}

/// Waits for an abandoned job that has filled the memory to give it back.
pub(super) fn wait_for_room(deadline: Instant, in_use: impl Fn() -> u64) -> Result<(), Stop> {
    while in_use() > MOST_AT_THE_START {
        if Instant::now() >= deadline {
            return Err(Stop::Memory);
        }
        std::thread::sleep(TICK);
    }
    Ok(())
}

/// Interrupts an abandoned job until it ends, so that it frees its core as soon as Z3 listens.
fn keep_interrupting(control: Arc<Control>) {
    let job = Arc::downgrade(&control);
    // If no thread can be had, the job's effort still bounds it.
    let _ = std::thread::Builder::new().spawn(move || {
        while job.upgrade().map(|control| control.interrupt()).is_some() {
            std::thread::sleep(GRACE);
        }
    });
}

fn configure_z3() {
    static CONFIGURED: Once = Once::new();
    CONFIGURED.call_once(|| {
        // Z3 would print warnings to standard error.
        z3::set_global_param("warning", "false");
        z3::set_global_param("memory_max_size", &(ALLOCATOR_CEILING >> 20).to_string());
    });
}

fn memory_in_use() -> u64 {
    // SAFETY: reads a counter under Z3's own lock, which `configure_z3` has had Z3 set up.
    unsafe { z3_sys::Z3_get_estimated_alloc_size() }
}
