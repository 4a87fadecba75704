//! Stands in for a call that writes nothing and is mostly guesswork, such as a login check.

use super::branch::Test;
use super::state::{Id, Slot, State};
use super::translator::{Side, Translator};
use super::value::{Relation, Value};
use crate::import::spec::{self, Expr};

/// A call with more unknown conditions than this says too little to be worth its length.
const MOST_GUESSES: usize = 2;

impl Translator<'_> {
    /// Runs a call, and keeps either its statements or just the types of what it leaves.
    pub fn summarised(&mut self, call: impl FnOnce(&mut Self) -> Value) -> Value {
        let watermark = self.fresh_id();
        let (mut side, value) = self.aside(call);
        let is_vague =
            spec::guesses(&mut side.out) > MOST_GUESSES && side.state.writes == self.state.writes;
        if !is_vague || side.state.is_dead || self.changes_records(&side, &value, watermark) {
            self.out.extend(side.out);
            self.state = side.state;
            return value;
        }
        let (before, after) = (self.state.clone(), side.state);
        for (&id, old) in &before.heap {
            for (name, value) in &after.instance(id).ivars {
                if old.ivars.get(name) != Some(value) {
                    let outline = self.outline(value, &after, watermark);
                    self.state.edit(id).ivars.insert(name.clone(), outline);
                }
            }
        }
        for (slot, value) in &after.slots {
            if before.slots.get(slot) != Some(value) {
                let outline = match slot {
                    Slot::Exited(_) | Slot::Performed => Value::Truth(self.decide(Test::UNKNOWN)),
                    Slot::Local(..) | Slot::Result(_) => self.outline(value, &after, watermark),
                };
                self.state.slots.insert(slot.clone(), outline);
            }
        }
        self.outline(&value, &after, watermark)
    }

    /// Whether it leaves attributes or objects that a later save may need.
    fn changes_records(&self, side: &Side, value: &Value, watermark: Id) -> bool {
        let is_unsaved = |value: &Value| {
            value.leaves().into_iter().any(|leaf| match *leaf {
                Value::Object(_, id) => id > watermark,
                Value::Record(id) => id > watermark && !side.state.instance(id).pending.is_empty(),
                _ => false,
            })
        };
        let is_changed = self.state.heap.iter().any(|(&id, old)| {
            let new = side.state.instance(id);
            new.pending != old.pending
                || new.children != old.children
                || new.ivars.values().any(is_unsaved)
        });
        is_changed || is_unsaved(value) || side.state.slots.values().any(is_unsaved)
    }

    /// A value of the same kind that needs none of the call's variables.
    fn outline(&mut self, value: &Value, after: &State, watermark: Id) -> Value {
        let any_of = |this: &Self, rows: &Relation| {
            Relation::of(rows.models.clone(), this.table(&rows.models)).subset()
        };
        match value {
            Value::Record(id) if *id > watermark => {
                let instance = after.instance(*id);
                let source = if instance.exists == Expr::Bool(true) {
                    Value::Present
                } else {
                    Value::Unknown
                };
                self.any_record(&instance.models, &source)
            }
            Value::Key(models, _) => {
                let record = self.any_record(models, &Value::Unknown);
                self.key_of(&record)
            }
            Value::Rows(rows) => Value::Rows(any_of(self, rows)),
            Value::Keys(rows) => Value::Keys(any_of(self, rows)),
            Value::Array(items) => Value::Array(
                items
                    .iter()
                    .map(|item| self.outline(item, after, watermark))
                    .collect(),
            ),
            Value::Hash(pairs) => Value::Hash(
                pairs
                    .iter()
                    .map(|(key, item)| (key.clone(), self.outline(item, after, watermark)))
                    .collect(),
            ),
            Value::Truth(Expr::Bool(_)) => value.clone(),
            Value::Truth(_) | Value::Count(_) | Value::Scalar(..) | Value::Block(_) => {
                Value::Unknown
            }
            other => other.clone(),
        }
    }
}
