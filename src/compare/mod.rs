//! `coexec compare`: each model of a loop on the same checks, and what that shows.

mod measure;
mod report;

pub use measure::compare;
