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

    #[cfg(test)]
    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }
}

/// The budget ran out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exhausted;

/// What is left of a budget.
pub(super) struct Meter {
    left: Budget,
    until_clock: u32,
}

impl Meter {
    /// Reading the clock costs about as much as a step, so it is read once in this many.
    const CLOCK_PERIOD: u32 = 32;

    pub fn new(left: Budget) -> Self {
        let until_clock = 0;
        Self { left, until_clock }
    }

    pub fn step(&mut self) -> Result<(), Exhausted> {
        if self.until_clock == 0 {
            if self.left.deadline.is_some_and(|end| Instant::now() >= end) {
                return Err(Exhausted);
            }
            self.until_clock = Self::CLOCK_PERIOD;
        }
        self.until_clock -= 1;
        self.left.steps = self.left.steps.checked_sub(1).ok_or(Exhausted)?;
        Ok(())
    }

    /// Runs `work` on at most `1 / parts` of the steps that are left, and charges what it used.
    pub fn share<T>(&mut self, parts: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let held_back = self.left.steps - self.left.steps / parts;
        self.left.steps -= held_back;
        let result = work(self);
        self.left.steps += held_back;
        result
    }
}
