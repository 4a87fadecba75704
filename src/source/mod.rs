//! Source files, positions in them, and the diagnostics that point there.

mod diagnostic;
mod map;

pub use diagnostic::{Diagnostic, Diagnostics, Problem, Severity};
pub use map::{FileId, Location, SourceMap, Span};
