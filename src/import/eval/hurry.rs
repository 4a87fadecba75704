//! Sharing a run's steps among its parts, once it has run out of them in one.

use super::{Args, Eval, Machine, Value};

/// A part gets one in so many of the steps that are left.
const SHARE: u64 = 8;
/// What is followed also has to be committed, and that is in no part.
const MOST_FOR_A_PART: u64 = 125_000;
/// Less than makes a method count as too long, so that the one turn can still call it.
const MOST_FOR_A_LOOP: u64 = 500_000;
const LATER_TURNS: &str = "the later turns of a loop that is too long to follow";

#[derive(Default)]
pub struct Hurry {
    is_on: bool,
    cuts_loops: bool,
    is_needed: bool,
    is_saving: bool,
}

impl Machine {
    /// For the next run.
    pub fn set_hurry(&mut self, is_on: bool, is_named: bool) {
        self.hurry = Hurry {
            is_on,
            cuts_loops: is_on && is_named,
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
        if let Some(result) = self.within(MOST_FOR_A_LOOP, all) {
            return result;
        }
        self.gap(LATER_TURNS, None);
        let items = self.items(array);
        let has_any = !self.is_empty(&items);
        self.when(has_any, |this| {
            let [_, element] = this.any_item(&items, Value::Nil, false);
            this.yield_to(args, [element])
        })?;
        Ok(array.clone())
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
