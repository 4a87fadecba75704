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
    thread::scope(|scope| start_on_stack_of(bytes, scope, path, work)())
}

/// The same, beside the caller. What it gives waits for the result.
pub fn start_on_stack_of<'scope, T: Send + 'scope>(
    bytes: usize,
    scope: &'scope thread::Scope<'scope, '_>,
    path: &'scope Path,
    work: impl FnOnce() -> Result<T, Diagnostics> + Send + 'scope,
) -> impl FnOnce() -> Result<T, Diagnostics> + 'scope {
    let worker = thread::Builder::new()
        .stack_size(bytes)
        .spawn_scoped(scope, work);
    move || match worker {
        Ok(worker) => worker.join().unwrap_or_else(|cause| resume_unwind(cause)),
        Err(error) => {
            Err(Diagnostic::in_file(path, format!("cannot start a thread: {error}")).into())
        }
    }
}
