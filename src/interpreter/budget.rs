//! Limits on a search, and how a search ends.

use std::time::Instant;

/// How much a search may do. Without a deadline, its result depends on its input alone.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Roughly, how many statements it may run.
    pub steps: u64,
    pub deadline: Option<Instant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Search<T> {
    Found(T),
    /// Every choice and order was tried.
    Absent,
    GaveUp,
}

impl Budget {
    pub const fn steps(steps: u64) -> Self {
        let deadline = None;
        Self { steps, deadline }
    }
}

impl<T> Search<T> {
    pub fn found(self) -> Option<T> {
        match self {
            Self::Found(found) => Some(found),
            Self::Absent | Self::GaveUp => None,
        }
    }

    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }
}
