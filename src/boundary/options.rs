//! What to compare, and how far to search.

use std::path::PathBuf;

use crate::verify::Options;

/// How [`Spec::boundary`](crate::Spec::boundary) compares two versions.
#[derive(Clone, Debug)]
pub struct BoundaryOptions {
    pub(crate) affected: Vec<String>,
    pub(crate) depth: u32,
    pub(crate) coupling: Option<PathBuf>,
    pub(crate) options: Options,
}

impl Default for BoundaryOptions {
    fn default() -> Self {
        Self {
            affected: Vec::new(),
            depth: 6,
            coupling: None,
            options: Options::default(),
        }
    }
}

impl BoundaryOptions {
    /// Puts a type inside the boundary, besides those that changed.
    #[must_use]
    pub fn affected(mut self, name: impl Into<String>) -> Self {
        self.affected.push(name.into());
        self
    }

    /// The most calls that a client makes in the search. The default is 6.
    #[must_use]
    pub fn depth(mut self, calls: u32) -> Self {
        self.depth = calls;
        self
    }

    /// A file of invariants that relate the two versions' affected parts.
    #[must_use]
    pub fn coupling(mut self, path: impl Into<PathBuf>) -> Self {
        self.coupling = Some(path.into());
        self
    }

    /// The time limit, and which actions to compare.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }
}
