//! Ctrl-C and SIGTERM.

use std::sync::atomic::{AtomicBool, Ordering};

use super::exit::Exit;
use super::output;

/// Whether the next signal ends the process without a word.
static IS_RAISED: AtomicBool = AtomicBool::new(false);

/// While it lives, the first signal is only noted, so that what is known can be printed.
pub struct Trap(());

impl Trap {
    pub fn set() -> Self {
        let handler = || {
            if IS_RAISED.swap(true, Ordering::Relaxed) {
                exit();
            }
        };
        // An earlier trap has left it raised.
        IS_RAISED.store(false, Ordering::Relaxed);
        // Without the handler, a signal still ends the process.
        match ctrlc::set_handler(handler) {
            Ok(()) | Err(ctrlc::Error::MultipleHandlers) => {}
            Err(error) => tracing::warn!(%error, "signals can't be caught"),
        }
        Self(())
    }

    pub fn is_sprung(&self) -> bool {
        IS_RAISED.load(Ordering::Relaxed)
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        IS_RAISED.store(true, Ordering::Relaxed);
    }
}

/// For when the reports so far are written.
pub fn exit_with_notice() -> ! {
    output::complain(&"interrupted: what was not yet decided is reported as unknown");
    exit()
}

/// Skips the exit handlers, which would free Z3's globals under the threads that still use them.
pub fn exit() -> ! {
    // SAFETY: it ends the process, and touches no memory.
    unsafe { libc::_exit(Exit::Interrupted as i32) }
}
