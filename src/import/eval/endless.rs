//! Giving up on those of the application's methods that are too long, so that their callers end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::Key;
use super::{Eval, Machine, NoteKind};
use crate::import::ruby::Line;

pub const TOO_LONG: &str = "code that is too long to follow to its end";

/// The innermost method that has taken more steps than this when a run is cut short is to blame.
const PATIENCE: u64 = 600_000;
/// What a method gets that has once been too long, as it may be short for this caller. It gets more
/// if it has ended in more before.
const SECOND_CHANCE: u64 = 60_000;
/// That halves each time it isn't enough for a call on some line.
const MOST_HALVINGS: u32 = 6;
/// A filter runs for each action. A call of Rails in one is given up too, once it has so often led
/// to a callback that is too long.
const MOST_DETOURS: u32 = 3;

/// A method, and the line that calls it.
type Call = (Key, Option<Line>);

#[derive(Default)]
pub struct Endless {
    /// Those that have taken most of a run's steps and not ended.
    methods: FxHashSet<Key>,
    /// The most steps in which each has ended, where that is near a second chance or more.
    longest: FxHashMap<Key, u64>,
    /// How often each has failed its second chance, by the line that calls it.
    failures: FxHashMap<Call, u32>,
    detours: FxHashMap<Call, u32>,
    pub is_in_shared_filter: bool,
    /// Whether the run was cut short by a method that later runs will pass over.
    pub has_grown: bool,
}

impl Machine {
    /// Gives every method a full chance again, for this one run.
    pub fn afresh<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.forget_summaries();
        let known = std::mem::take(&mut self.endless);
        let result = run(self);
        let learnt = std::mem::replace(&mut self.endless, known);
        self.endless.methods.extend(learnt.methods);
        result
    }

    /// For one of the application's methods.
    pub(super) fn unless_endless(
        &mut self,
        key: Key,
        call: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        if let Some(ration) = self.ration() {
            return self.within(ration, call).unwrap_or_else(|| self.give_up());
        }
        if self.endless.methods.contains(&key) {
            let caller = (key, self.site.map(|it| it.line));
            let longest = self.endless.longest.get(&key).copied().unwrap_or(0);
            let failures = self.endless.failures.get(&caller).copied().unwrap_or(0);
            let chance = (SECOND_CHANCE >> failures.min(MOST_HALVINGS)).max(longest + longest / 2);
            return self.within(chance, call).unwrap_or_else(|| {
                *self.endless.failures.entry(caller).or_default() += 1;
                self.give_up()
            });
        }
        let steps = self.steps();
        let result = call(self);
        let (steps, is_overdue) = (self.steps() - steps, self.is_overdue());
        let endless = &mut self.endless;
        if !is_overdue && steps >= SECOND_CHANCE / 2 {
            let longest = endless.longest.entry(key).or_default();
            *longest = steps.max(*longest);
        } else if is_overdue && !endless.has_grown && steps > PATIENCE {
            endless.methods.insert(key);
            endless.has_grown = true;
        }
        result
    }

    /// For one of the prelude's methods.
    pub(super) fn unless_detour(&mut self, key: Key, call: impl FnOnce(&mut Self) -> Eval) -> Eval {
        if !self.endless.is_in_shared_filter || !self.is_own_call {
            return call(self);
        }
        let (caller, notes) = ((key, self.site.map(|it| it.line)), self.run.notes.len());
        if self.endless.detours.get(&caller) >= Some(&MOST_DETOURS) {
            return (self.within(SECOND_CHANCE >> MOST_HALVINGS, call))
                .unwrap_or_else(|| self.give_up());
        }
        let result = call(self);
        let mut made = self.run.notes.iter().skip(notes);
        if made.any(|it| matches!(&it.kind, NoteKind::Gap(gap) if &*gap.what == TOO_LONG)) {
            *self.endless.detours.entry(caller).or_default() += 1;
        }
        result
    }

    pub(super) fn give_up(&mut self) -> Eval {
        self.may_raise()?;
        self.unread(TOO_LONG)
    }
}
