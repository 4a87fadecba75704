//! Loops, and what their bodies may do to the variables outside them.

use super::branch::Test;
use super::state::{Instance, Slot, State};
use super::translator::{INPUTS, Translator};
use super::value::{Relation, Value};
use crate::import::spec::{Expr, StmtKind};

/// How often a body is gone through to find all that it changes.
const PASSES: usize = 3;
pub const LONGEST_UNROLLED: usize = 8;

/// A loop's body, given the member whose turn it is.
pub type Body<'b, 'a> = &'b dyn Fn(&mut Translator<'a>, Value);

impl<'a> Translator<'a> {
    pub fn for_each(&mut self, collection: &Value, body: Body<'_, 'a>) {
        match collection {
            Value::Nil => {}
            Value::Record(_) => body(self, collection.clone()),
            Value::Array(items) if items.len() <= LONGEST_UNROLLED => {
                for item in items {
                    self.unless_exited(|this| {
                        body(this, item.clone());
                        Value::Nil
                    });
                }
            }
            Value::Rows(rows) => self.for_rows(rows, body),
            Value::Keys(rows) => self.for_rows(rows, &|this, record| {
                let key = this.key_of(&record);
                body(this, key);
            }),
            other => {
                let item = match other {
                    Value::Param(_) => Value::Param(self.name("item")),
                    _ => Value::Unknown,
                };
                let turns = self.any_subset("items", Expr::var(INPUTS), None);
                self.repeat("item", turns, &|this, _| body(this, item.clone()));
            }
        }
    }

    pub fn for_rows(&mut self, rows: &Relation, body: Body<'_, 'a>) {
        let (set, hint) = (self.load(rows), self.hint(&rows.models));
        self.repeat(&hint, set, &|this, row| {
            let id = this.allocate(Instance::new(rows.models.clone(), row, Expr::Bool(true)));
            body(this, Value::Record(id));
        });
    }

    fn repeat(&mut self, hint: &str, mut set: Expr, body: &dyn Fn(&mut Self, Expr)) {
        if set.is_none() {
            return;
        }
        let (var, gaps) = (self.name(hint), self.gaps.len());
        let pass = |this: &mut Self| {
            let run = |this: &mut Self| body(this, Expr::var(&var));
            this.aside(|this| this.within(|context| context.in_loop = true, run))
                .0
        };
        let mut side = pass(self);
        for _ in 1..PASSES {
            if !self.forget_changes(&side.state) {
                break;
            }
            side = pass(self);
        }
        if side.state.is_dead {
            let is_empty = self.freeze("is_empty", set.some().negated());
            return self.assume(is_empty);
        }
        self.forget_changes(&side.state);
        if side.state.writes > self.state.writes {
            let is_read = self.gaps.len() == gaps;
            self.shared
                .loops
                .borrow_mut()
                .insert((self.place.clone(), is_read));
        }
        self.state.writes = side.state.writes;
        let exits = side
            .state
            .slots
            .keys()
            .filter(|slot| matches!(slot, Slot::Exited(_)));
        let exits: Vec<_> = exits
            .filter(|slot| side.state.flag(slot) != self.state.flag(slot))
            .collect();
        if !exits.is_empty() {
            set = self.any_subset("some", set, Some("a loop that may end early"));
        }
        self.emit(StmtKind::For(var, set, side.out));
        for slot in exits {
            let flag = self.decide(Test::UNKNOWN);
            self.state.slots.insert(slot.clone(), Value::Truth(flag));
        }
    }

    /// Makes unknown whatever an iteration has changed. Returns whether anything was known.
    fn forget_changes(&mut self, after: &State) -> bool {
        let (before, mut forgot) = (self.state.clone(), false);
        for (slot, value) in &after.slots {
            let is_outer = before.slots.contains_key(slot) || matches!(slot, Slot::Result(_));
            if is_outer
                && matches!(slot, Slot::Local(..) | Slot::Result(_))
                && let Some(vague) = self.vague(before.slots.get(slot), value, after)
            {
                forgot |= matches!(slot, Slot::Local(..));
                self.state.slots.insert(slot.clone(), vague);
            }
        }
        for (&id, old) in &before.heap {
            let new = after.instance(id);
            for (name, value) in &new.ivars {
                if let Some(vague) = self.vague(old.ivars.get(name), value, after) {
                    forgot = true;
                    self.state.edit(id).ivars.insert(name.clone(), vague);
                }
            }
            for (field, value) in &new.pending {
                if old.pending.get(field) != Some(value) {
                    forgot = true;
                    self.assign_field(id, field, Value::Unknown);
                }
            }
            if old.is_new != new.is_new || old.children != new.children {
                self.gap("a loop that builds or first saves a record from outside it");
            }
        }
        forgot
    }

    /// What stands for both values, if `old` does not.
    fn vague(&mut self, old: Option<&Value>, new: &Value, after: &State) -> Option<Value> {
        if old == Some(new) || old == Some(&Value::Unknown) {
            return None;
        }
        Some(match new {
            Value::Record(id) => self.any_record(&after.instance(*id).models, &Value::Unknown),
            _ => Value::Unknown,
        })
    }
}
