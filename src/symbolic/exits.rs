//! The statements that raise, rescue and roll back.

use super::obligation::{Raised, Role};
use super::run::Runner;
use super::sets::Set;
use super::store::State;
use crate::logic::Prop;
use crate::model::{Exception, Failure, Handler, RuleId, Stmt, assigned_variables};

impl<'a> Runner<'_, 'a> {
    pub(super) fn delete(&mut self, rows: &Set<'a>, state: &mut State<'a>) -> Prop {
        let (evaluator, logic, before) = (self.evaluator, &self.evaluator.logic, state.clone());
        let mut stops = Vec::new();
        for (field, blockers) in evaluator.delete(&mut state.store, rows) {
            let is_stopped = evaluator.non_empty(&blockers);
            // Of several failures, a run raises any one.
            let is_raised = logic.and([is_stopped, evaluator.fresh_flag()]);
            self.raise(
                &Exception::Failure(Failure::Restrict(field)),
                is_raised,
                &before,
            );
            stops.push(is_stopped);
        }
        logic.not(logic.or(stops))
    }

    pub(super) fn commit(&mut self, rules: &'a [RuleId], state: &State<'a>) -> Prop {
        let mut unrescued = Vec::new();
        for &rule in rules {
            let failure = Exception::Failure(Failure::Constraint(rule));
            match self.handler_of(&failure) {
                Some(_) => self.raise(&failure, self.evaluator.fresh_flag(), state),
                None => unrescued.push(rule),
            }
        }
        let passes = self.evaluator.fresh_flag();
        self.note(None, Role::Tested(unrescued), state, Prop::TRUE);
        self.note(None, Role::Passed(rules), state, passes);
        passes
    }

    fn handler_of(&self, exception: &Exception) -> Option<usize> {
        self.handlers.iter().rposition(|it| *it == exception)
    }

    pub(super) fn raise(&mut self, exception: &Exception, condition: Prop, state: &State<'a>) {
        let reach = self.evaluator.logic.and([self.reach, condition]);
        match (self.handler_of(exception), exception.failure()) {
            _ if reach == Prop::FALSE => {}
            (Some(handler), _) => self.caught.push((handler, reach, state.clone())),
            (None, Some(failure)) => self.record.failures.push(Raised {
                failure: failure.clone(),
                reach: self.evaluator.witnessed(reach),
                written: self.written.clone(),
                after: self.record.points.len(),
            }),
            (None, None) => {}
        }
    }

    pub(super) fn attempt(
        &mut self,
        body: &'a [Stmt],
        handlers: &'a [Handler],
        state: &mut State<'a>,
    ) -> Prop {
        let (logic, outer, scope) = (
            &self.evaluator.logic,
            self.handlers.len(),
            state.variables.len(),
        );
        // The first for an exception is the one that rescues it.
        (self.handlers).extend(handlers.iter().rev().map(|handler| &handler.rescues));
        let mut ways = vec![(self.block(body, state, Prop::TRUE), state.clone())];
        self.handlers.truncate(outer);
        let caught = Vec::from_iter(self.caught.extract_if(.., |(place, ..)| *place >= outer));
        for (place, handler) in (outer..).zip(handlers.iter().rev()) {
            let own = caught.iter().filter(|(other, ..)| *other == place);
            let own = own.map(|(_, reach, state)| (*reach, state.clone()));
            if let Some((entered, mut entry)) = self.one_of(own.collect(), scope) {
                let completes = self.block(&handler.body, &mut entry, entered);
                ways.push((logic.and([entered, completes]), entry));
            }
        }
        let Some((completes, end)) = self.one_of(ways, scope) else {
            return Prop::FALSE;
        };
        *state = end;
        completes
    }

    /// Whichever way the run takes, with the first so many variables.
    fn one_of(&self, mut ways: Vec<(Prop, State<'a>)>, scope: usize) -> Option<(Prop, State<'a>)> {
        ways.retain(|(is_taken, _)| *is_taken != Prop::FALSE);
        let any = self.evaluator.logic.or(ways.iter().map(|(it, _)| *it));
        let mut ways = ways.into_iter();
        let (_, mut state) = ways.next()?;
        state.end_scope(scope);
        ways.for_each(|(is_taken, way)| self.evaluator.join(is_taken, &way, &mut state));
        Some((any, state))
    }

    pub(super) fn transaction(&mut self, body: &'a [Stmt], state: &mut State<'a>) -> Prop {
        let (evaluator, before, earlier) = (self.evaluator, state.clone(), self.caught.len());
        let completes = self.block(body, state, Prop::TRUE);
        if self.caught.len() > earlier {
            let mut assigned = assigned_variables(body);
            assigned.retain(|var| before.variables.contains_key(var));
            for (_, _, left) in &mut self.caught[earlier..] {
                let inside = std::mem::replace(left, before.clone());
                for &var in &assigned {
                    let held = evaluator.living(&inside.store, &inside.variable(var));
                    left.bind(var, evaluator.living(&before.store, &held));
                }
            }
        }
        completes
    }
}
