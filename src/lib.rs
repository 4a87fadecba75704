//! Proves that the actions on a data store keep its invariants.

mod encode;
mod explain;
mod findings;
mod interpreter;
mod logic;
mod model;
mod solver;

mod report;
mod source;
mod syntax;
mod typecheck;
mod verify;

pub use findings::{Report, Scope, SpecReport, Summary};
pub use report::Format;
pub use source::{Diagnostic, Diagnostics, Location, Severity};
pub use verify::Options;
