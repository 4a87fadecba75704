//! Proves that the actions on a data store keep its invariants.

mod interpreter;

mod model;

mod source;

pub use source::{Diagnostic, Diagnostics, Location, Severity};
