//! Decides SMT-LIB text with Z3, within limits on effort, time and memory.
//!
//! Each request gets a fresh context, so its response does not depend on what ran before.

mod cases;
mod incremental;
mod memo;
mod request;
mod response;
mod search;
mod session;
mod strategy;
mod supervisor;
#[cfg(test)]
mod tests;
mod usage;
mod workers;

use std::time::Instant;

pub use incremental::Incremental;
pub use memo::Memo;
pub use request::{Limits, Purpose, Request, Tactic};
pub use response::{Answer, Response, Stop};
pub use strategy::{STRATEGIES, Strategy};
pub use usage::usage;

/// Answers queries. Its `unsat` is trusted; a model is not, until the interpreter has replayed it.
pub trait Solver {
    /// Returns soon after the request's deadline, whatever the query.
    fn solve(&self, request: &Request) -> Response;
}

#[derive(Debug)]
pub struct Z3;

impl Solver for Z3 {
    fn solve(&self, request: &Request) -> Response {
        solve_within(request, supervisor::MEMORY_CEILING)
    }
}

fn solve_within(request: &Request, memory_ceiling: u64) -> Response {
    let started = Instant::now();
    // An abandoned worker outlives this call, so it needs a copy of its own.
    let owned = request.clone();
    let outcome = supervisor::run(request.deadline, memory_ceiling, move |control| {
        search::decide(&owned, control)
    });
    let (answer, resources) = outcome.unwrap_or_else(|stop| (Answer::Unknown(stop), 0));
    let time = started.elapsed();
    usage::record(time);
    Response {
        answer,
        time,
        resources,
    }
}

/// The version of the Z3 library that is loaded, such as `5.5.0`.
pub fn version() -> String {
    let (mut major, mut minor, mut patch, mut revision) = (0, 0, 0, 0);
    // SAFETY: Z3 only writes one number through each pointer.
    unsafe { z3_sys::Z3_get_version(&mut major, &mut minor, &mut patch, &mut revision) };
    format!("{major}.{minor}.{patch}")
}
