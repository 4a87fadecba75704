//! A line of an application's source.

use std::fmt;
use std::sync::Arc;

/// The default is no place at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// From the application's folder, with `/`.
    pub file: Arc<str>,
    /// Counted from 1. It is 0 for a whole file.
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(out, "{}", self.file),
            line => write!(out, "{}:{line}", self.file),
        }
    }
}
