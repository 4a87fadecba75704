//! Sharing a run's steps among its parts, once it has run out of them in one.

use super::{Args, Eval, Machine, Value};

/// A part gets one in so many of the steps that are left.
const SHARE: u64 = 8;
/// What is followed also has to be committed, and that is in no part.
const MOST_FOR_A_PART: u64 = 125_000;
/// Less than makes a method count as too long, so that the one turn can still call it.
const MOST_FOR_A_LOOP: u64 = 500_000;
const LATER_TURNS: &str = "the later turns of a loop that is too long to follow";

/// A call gets one in so many of the steps that its caller has left, or the least ration if there are as many.
const RATION: u64 = 3;
const LEAST_RATION: u64 = 10_000;

/// How much of an action is followed. It goes down a level each time that the steps run out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    #[default]
    Full,
    /// Long cascades, inner saves and loops are cut short.
    Hurried,
    /// So is any of the application's methods that would starve its caller.
    Rationed,
}

#[derive(Default)]
pub struct Hurry {
    pace: Pace,
    cuts_loops: bool,
    is_needed: bool,
    is_saving: bool,
}

impl Machine {
    /// For the next run.
    pub fn set_pace(&mut self, pace: Pace, is_named: bool) {
        self.hurry = Hurry {
            pace,
            cuts_loops: pace != Pace::Full && is_named,
            ..Hurry::default()
        };
    }

    pub fn needs_hurry(&self) -> bool {
        self.hurry.is_needed
    }

    /// In a hurry, a save inside another is a part.
    pub fn saving(&mut self, save: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let is_nested = std::mem::replace(&mut self.hurry.is_saving, true);
        let result = match self.hurry.pace != Pace::Full && is_nested {
            true => self
                .within(self.share(), save)
                .unwrap_or_else(|| self.give_up()),
            false => save(self),
        };
        self.hurry.is_saving = is_nested;
        result
    }

    /// In a hurry, a named action's own loop that is too long is followed for one element.
    pub(super) fn looping(
        &mut self,
        array: &Value,
        args: &Args,
        all: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let is_own = |block: &Value| matches!(block, Value::Proc(it) if !self.sources[it.routine.line.file].is_prelude);
        if !self.hurry.cuts_loops || !args.block.as_ref().is_some_and(is_own) {
            return all(self);
        }
        if let Some(result) = self.within(
            self.ration()
                .map_or(MOST_FOR_A_LOOP, |it| it.min(MOST_FOR_A_LOOP)),
            all,
        ) {
            return result;
        }
        self.gap(LATER_TURNS, None);
        self.yield_any(array, args)?;
        Ok(array.clone())
    }

    /// The steps for a call of one of the application's methods, if they are limited.
    pub(super) fn ration(&self) -> Option<u64> {
        let left = self.deadline.saturating_sub(self.steps());
        (self.hurry.pace == Pace::Rationed).then_some((left / RATION).max(LEAST_RATION))
    }

    fn share(&self) -> u64 {
        (self.deadline.saturating_sub(self.steps()) / SHARE).min(MOST_FOR_A_PART)
    }

    /// Whether `part` was followed to its end. If not, it has left no trace.
    pub fn in_time(&mut self, part: impl FnOnce(&mut Self) -> Eval) -> Eval {
        let result = if self.hurry.pace != Pace::Full {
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
