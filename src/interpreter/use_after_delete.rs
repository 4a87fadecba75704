//! Searches the runs from one start for a statement that goes through a deleted row.
//!
//! The machine's variables drop deleted rows, where real code keeps holding them. So what they
//! would hold is worked out from the run's events.

use std::collections::{BTreeMap, BTreeSet};

use super::budget::Meter;
use super::machine::{Machine, Pause, Program};
use super::{Atom, Budget, Event, EventKind, Fact, Object, Start, Store};
use crate::model::{
    Action, Model, SetExpr, Stmt, StmtId, StmtKind, VarId, WriteOp, first_value, statements,
};
use crate::source::Span;

type Statements<'a> = BTreeMap<StmtId, &'a Stmt>;

/// A run, as far as a statement that goes through a variable that has lost a row.
pub struct UseAfterDelete {
    pub start: Start,
    pub events: Vec<Event>,
    pub end: Store,
    pub variable: VarId,
    pub row: Object,
    pub deleted_at: Span,
}

pub fn find_use_after_delete(
    model: &Model,
    action: &Action,
    start: &Start,
    target: &Stmt,
    budget: Budget,
) -> Option<UseAfterDelete> {
    let program = Program::new(model, action, start);
    let mut meter = Meter::new(budget);
    let mut root = Machine::new(&program);
    root.events = Some(Vec::new());
    // No explorer: it merges runs that meet in one store, whatever their variables have lost.
    let mut waiting = vec![root];
    let by_id = Statements::from_iter(statements(&action.body).into_iter().map(|it| (it.id, it)));
    while let Some(mut machine) = waiting.pop() {
        let seen = machine.events.as_ref()?.len();
        let pause = machine.advance(&mut meter).ok()?;
        let events = machine.events.as_deref()?;
        if events.iter().skip(seen).any(|it| it.stmt == target.id)
            && let Some(found) = first_use(&program, &by_id, events, target)
        {
            return Some(found);
        }
        match pause {
            Pause::Choice(options) => waiting.extend((0..options).rev().map(|option| {
                let mut next = machine.clone();
                next.choose(option);
                next
            })),
            Pause::LoopReached => waiting.push(machine),
            Pause::CutOff | Pause::Stopped(_) => {}
        }
    }
    None
}

fn first_use(
    program: &Program,
    by_id: &Statements,
    events: &[Event],
    target: &Stmt,
) -> Option<UseAfterDelete> {
    let mut holdings = Holdings::default();
    for (&param, members) in program.action.params.iter().zip(&program.start.arguments) {
        holdings.bind(param, members, Vec::new());
    }
    let used = target.goes_through();
    for (index, event) in events.iter().enumerate() {
        let is_use = event.stmt == target.id && !matches!(event.kind, EventKind::Iteration(..));
        let lost = |&var: &VarId| Some((var, holdings.lost([var]).into_iter().next()?));
        if is_use && let Some((variable, row)) = used.iter().find_map(lost) {
            let events = events[..=index].to_vec();
            return Some(UseAfterDelete {
                start: program.start.clone(),
                end: store_after(&program.start.store, &events),
                events,
                variable,
                deleted_at: *holdings.deleted.get(&row)?,
                row,
            });
        }
        if let Some(stmt) = by_id.get(&event.stmt) {
            holdings.follow(stmt, event);
        }
    }
    None
}

fn store_after(start: &Store, events: &[Event]) -> Store {
    let mut store = start.clone();
    for Event { delta, .. } in events {
        store.retain(|fact| !delta.deleted.contains(fact));
        store.extend(delta.created.iter().cloned());
    }
    store.without_variables()
}

/// The rows that each variable would hold if it never dropped one.
#[derive(Default)]
struct Holdings {
    held: BTreeMap<VarId, BTreeSet<Object>>,
    /// With the statement that deleted each.
    deleted: BTreeMap<Object, Span>,
}

impl Holdings {
    fn lost(&self, vars: impl IntoIterator<Item = VarId>) -> Vec<Object> {
        let held = vars.into_iter().filter_map(|var| self.held.get(&var));
        let lost = held.flatten().filter(|row| self.deleted.contains_key(row));
        lost.cloned().collect()
    }

    fn passed_on(&self, value: Option<&SetExpr>) -> Vec<Object> {
        self.lost(value.into_iter().flat_map(SetExpr::passes_on))
    }

    fn bind(&mut self, var: VarId, members: &[Atom], lost: Vec<Object>) {
        let rows = members.iter().filter_map(Atom::as_object).cloned();
        self.held.insert(var, rows.chain(lost).collect());
    }

    fn follow(&mut self, stmt: &Stmt, event: &Event) {
        match &event.kind {
            EventKind::Deleted(_) => {
                for fact in &event.delta.deleted {
                    if let Fact::Live(row) = fact {
                        self.deleted.insert(row.clone(), event.span);
                    }
                }
            }
            EventKind::RolledBack => {
                for fact in &event.delta.created {
                    if let Fact::Live(row) = fact {
                        self.deleted.remove(row);
                    }
                }
            }
            EventKind::Created(row) => {
                if let StmtKind::Create {
                    binds: Some(var), ..
                } = stmt.kind
                {
                    self.bind(var, &[Atom::Object(row.clone())], Vec::new());
                }
            }
            EventKind::Assigned(var, members) => {
                let lost = self.lost_after_assigning(stmt, *var);
                self.bind(*var, members, lost);
            }
            EventKind::Picked(var, members) => self.bind(*var, members, Vec::new()),
            EventKind::Iteration(var, iteration) => {
                self.bind(*var, std::slice::from_ref(&iteration.member), Vec::new());
            }
            EventKind::Called(arguments) => {
                for (param, members) in arguments {
                    self.bind(*param, members, self.passed_on(first_value(stmt, *param)));
                }
            }
            _ => {}
        }
    }

    fn lost_after_assigning(&self, stmt: &Stmt, var: VarId) -> Vec<Object> {
        let StmtKind::SetVar(_, op, value) = &stmt.kind else {
            return self.passed_on(first_value(stmt, var));
        };
        let (before, given) = (self.lost([var]), self.passed_on(Some(value)));
        match op {
            WriteOp::Assign => given,
            WriteOp::Add => [before, given].concat(),
            WriteOp::Remove => before
                .into_iter()
                .filter(|row| !given.contains(row))
                .collect(),
        }
    }
}
