//! Proves that the actions on a data store keep its invariants.

mod findings;
mod interpreter;
mod logic;
mod model;
mod solver;

mod source;
mod verify;

pub use source::{Diagnostic, Diagnostics, Location, Severity};
