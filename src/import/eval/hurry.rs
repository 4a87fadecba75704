//! Sharing a run's steps among its parts, once it has run out of them in one.

use super::{Eval, Machine, Value};

/// A part gets one in so many of the steps that are left.
const SHARE: u64 = 8;

#[derive(Default)]
pub struct Hurry {
    is_on: bool,
    is_needed: bool,
}

impl Machine {
    /// For the next run.
    pub fn set_hurry(&mut self, is_on: bool) {
        self.hurry = Hurry {
            is_on,
            is_needed: false,
        };
    }

    pub fn needs_hurry(&self) -> bool {
        self.hurry.is_needed
    }

    /// Whether `part` was followed to its end. If not, it has left no trace.
    pub fn in_time(&mut self, part: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let result = if self.hurry.is_on {
            let left = self.deadline.saturating_sub(self.steps());
            self.within(left / SHARE, part)
        } else {
            let result = part(self);
            self.hurry.is_needed |= self.is_overdue();
            Some(result)
        };
        let is_done = result.transpose()?.is_some();
        Ok(Value::truth(is_done))
    }
}
