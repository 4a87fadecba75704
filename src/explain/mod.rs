//! Turns the interpreter's runs and witnesses into findings, in the user's own names.

mod changes;
mod counterexample;
mod digest;
mod effects;
mod execution;
mod failed_step;
mod fidelity;
mod names;
mod steps;
mod use_after_delete;
mod witness;

pub use counterexample::counterexample;
pub use effects::effects;
pub use execution::{Describer, kind_of};
pub use failed_step::{Iteration, failed_step};
pub use fidelity::partial_action;
pub use names::{Labels, Names};
pub use use_after_delete::use_after_delete;
pub use witness::witness;
