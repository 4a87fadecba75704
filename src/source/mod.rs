//! Source files, positions in them, and the diagnostics that point there.

mod diagnostic;
mod map;
mod printable;
mod stack;

pub use diagnostic::{Diagnostic, Diagnostics, Problem, Severity};
pub use map::{FileId, Location, SourceMap, Span};
pub use printable::printable;
pub use stack::{STACK_BYTES, on_deep_stack, on_stack_of, start_on_stack_of};
