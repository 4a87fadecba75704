//! Turns the interpreter's runs and witnesses into findings, in the user's own names.

mod counterexample;
mod effects;
mod names;
mod steps;
mod witness;

pub use counterexample::counterexample;
pub use effects::effects;
pub use witness::witness;
