//! What the interpreter has seen happen.

use std::ops::Deref;

use crate::interpreter::{self, Budget, Exploration, Run, Start, Witness};
use crate::model::{Action, Model, Property, StmtId};

/// The interpreter found this, from a start that is well formed and keeps every rule.
#[derive(Clone)]
pub struct Replayed<'a, T> {
    model: &'a Model,
    action: &'a Action,
    found: T,
}

pub struct Violation {
    pub property: Property,
    pub run: Run,
}

pub struct Interference {
    pub of_loop: StmtId,
    pub witness: Witness,
}

impl<T> Deref for Replayed<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.found
    }
}

impl<'a, T> Replayed<'a, T> {
    fn new(model: &'a Model, action: &'a Action, start: &Start, found: T) -> Option<Self> {
        is_valid(model, action, start).then_some(Self {
            model,
            action,
            found,
        })
    }

    pub(super) fn about(&self) -> (&'a Model, &'a Action) {
        (self.model, self.action)
    }
}

fn is_valid(model: &Model, action: &Action, start: &Start) -> bool {
    interpreter::well_formed(model, action, start)
        && interpreter::broken_rules(model, &start.store).is_empty()
}

impl<'a> Replayed<'a, Violation> {
    pub fn violation(
        model: &'a Model,
        action: &'a Action,
        start: &Start,
        property: &Property,
        exploration: Exploration,
    ) -> Option<Self> {
        let run =
            interpreter::find_violation(model, action, start, property, exploration).found()?;
        let property = property.clone();
        Self::new(model, action, start, Violation { property, run })
    }
}

impl<'a> Replayed<'a, Interference> {
    pub fn interference(
        model: &'a Model,
        action: &'a Action,
        start: &Start,
        of_loop: StmtId,
        exploration: Exploration,
    ) -> Option<Self> {
        let witness =
            interpreter::find_interference(model, action, start, of_loop, exploration).found()?;
        Self::new(model, action, start, Interference { of_loop, witness })
    }
}

impl<'a> Replayed<'a, Run> {
    /// One run for each way in which the action can end, unless they were not all found.
    pub fn runs_by_end(
        model: &'a Model,
        action: &'a Action,
        start: &Start,
        budget: Budget,
    ) -> Option<Vec<Self>> {
        let runs = interpreter::runs_by_end(model, action, start, budget)?;
        Self::each(model, action, start, runs)
    }

    /// Every run that reaches no cut-off, and whether others do.
    pub fn every_run(
        model: &'a Model,
        action: &'a Action,
        start: &Start,
        budget: Budget,
    ) -> Option<(Vec<Self>, bool)> {
        let runs = interpreter::every_run(model, action, start, budget)?;
        Some((Self::each(model, action, start, runs.all)?, runs.is_cut_off))
    }

    fn each(
        model: &'a Model,
        action: &'a Action,
        start: &Start,
        runs: Vec<Run>,
    ) -> Option<Vec<Self>> {
        let replayed = |found| Self {
            model,
            action,
            found,
        };
        is_valid(model, action, start).then(|| runs.into_iter().map(replayed).collect())
    }
}
