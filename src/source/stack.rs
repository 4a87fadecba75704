//! Room for work that recurses as deep as a spec nests, whichever thread asks for it.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use super::{Diagnostic, Diagnostics};

/// Formulas are built and expanded recursively, as deep as an action is long.
pub const STACK_BYTES: usize = 256 << 20;

/// `path` is the file that an error is about.
pub fn on_deep_stack<T: Send>(
    path: &Path,
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    on_stack_of(STACK_BYTES, path, work)
}

pub fn on_stack_of<T: Send>(
    bytes: usize,
    path: &Path,
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(bytes);
        match builder.spawn_scoped(scope, work) {
            Ok(worker) => worker.join().unwrap_or_else(|cause| resume_unwind(cause)),
            Err(error) => {
                Err(Diagnostic::in_file(path, format!("cannot start a thread: {error}")).into())
            }
        }
    })
}
