//! Sharing a run's steps among its parts, once it has run out of them in one.

use super::{Eval, Machine, Value};

/// A part gets one in so many of the steps that are left.
const SHARE: u64 = 8;
/// What is followed also has to be committed, and that is in no part.
const MOST_FOR_A_PART: u64 = 125_000;

#[derive(Default)]
pub struct Hurry {
    is_on: bool,
    is_needed: bool,
    is_saving: bool,
}

impl Machine {
    /// For the next run.
    pub fn set_hurry(&mut self, is_on: bool) {
        self.hurry = Hurry {
            is_on,
            ..Hurry::default()
        };
    }

    pub fn needs_hurry(&self) -> bool {
        self.hurry.is_needed
    }

    /// In a hurry, a save inside another is a part.
    pub fn saving(&mut self, save: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let is_nested = std::mem::replace(&mut self.hurry.is_saving, true);
        let result = match self.hurry.is_on && is_nested {
            true => self
                .within(self.share(), save)
                .unwrap_or_else(|| self.give_up()),
            false => save(self),
        };
        self.hurry.is_saving = is_nested;
        result
    }

    fn share(&self) -> u64 {
        (self.deadline.saturating_sub(self.steps()) / SHARE).min(MOST_FOR_A_PART)
    }

    /// Whether `part` was followed to its end. If not, it has left no trace.
    pub fn in_time(&mut self, part: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let result = if self.hurry.is_on {
            self.within(self.share(), part)
        } else {
            let result = part(self);
            self.hurry.is_needed |= self.is_overdue();
            Some(result)
        };
        let is_done = result.transpose()?.is_some();
        Ok(Value::truth(is_done))
    }
}
