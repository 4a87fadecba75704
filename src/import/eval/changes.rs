//! What one iteration of a loop does to the objects outside it.

use std::mem;

use super::carried::Pass;
use super::memory::{Slot, Watch};
use super::{DataKind, Item, Machine, Many, Value};
use crate::import::trace::Term;

/// What one iteration does to one slot.
#[derive(Clone)]
pub enum Change {
    Append(Vec<Item>),
    /// Any elements may be gone, and any number like this one added.
    Scramble(Item),
    /// `is_final` if no iteration can undo it.
    Assign {
        when: Term,
        value: Value,
        is_final: bool,
    },
}

impl Machine {
    /// How the current state differs from the one in which the body began.
    pub(super) fn changes(&mut self, pass: &Pass, watch: &Watch) -> Vec<(Slot, Change)> {
        let mut changes = Vec::new();
        for (&(id, slot), constant) in &watch.writes {
            let is_new = id.0 >= watch.floor;
            let pristine = self
                .run
                .heap
                .own
                .get(id)
                .filter(|_| is_new && pass.kept.iter().any(|it| it.1 == id))
                .cloned();
            if is_new && pristine.is_none() || self.is_stamp(slot) {
                continue;
            }
            let end = self.peek(id, slot);
            let heap = mem::replace(&mut self.run.heap, pass.start.heap.clone());
            pristine
                .into_iter()
                .for_each(|object| self.run.heap.own.insert(id, object));
            let start = self.peek(id, slot);
            self.run.heap = heap;
            let end = self.narrow(&end);
            if end == start || end == self.narrow(&start) {
                continue;
            }
            let change = match slot == self.slots.items {
                true => self.change_of_items(start, end),
                false => self.change_of_value(pass, &start, &end, constant.is_some()),
            };
            changes.extend(change.map(|change| ((id, slot), change)));
        }
        changes
    }

    fn change_of_items(&mut self, start: Value, end: Value) -> Option<Change> {
        let (before, after) = (self.held(start), self.held(end));
        if let Some(added) = after.strip_prefix(&before[..]) {
            return (!added.is_empty()).then(|| Change::Append(added.to_vec()));
        }
        let is_new = |item: &&Item| {
            !before
                .iter()
                .any(|it| (&it.key, &it.value) == (&item.key, &item.value))
        };
        let added: Vec<_> = after.iter().filter(is_new).cloned().collect();
        let when = !self.is_empty(&added);
        let [key, value] = self.any_item(&added, Value::Nil, false);
        let key = added.first().and_then(|it| it.key.as_ref()).map(|_| key);
        Some(Change::Scramble(Item {
            when,
            key,
            value,
            many: None,
        }))
    }

    fn change_of_value(
        &mut self,
        pass: &Pass,
        start: &Value,
        end: &Value,
        is_final: bool,
    ) -> Option<Change> {
        let mut new = Vec::new();
        for (when, value) in end.alternatives() {
            let was_it = self.test(start, |this, old| match (old, value) {
                (&Value::Bool(old), &Value::Bool(new)) => this.trace.iff(old, new),
                _ => Term::truth(old == value),
            });
            // What only stands for the work of earlier iterations is no change of this one's.
            let is_stale = was_it != Term::FALSE
                && match *value {
                    Value::Object(id, _) => {
                        id.0 >= pass.entry_floor && pass.kept.iter().all(|it| it.1 != id)
                    }
                    Value::Data(_, term) | Value::Term(term) => {
                        self.trace.varies_in(term, pass.each.depth)
                    }
                    Value::Proc(ref closure) => closure.frame.0 >= pass.entry_floor,
                    _ => false,
                };
            let when = self.trace.and(when, !was_it);
            if !is_stale && self.decide(when) != Some(false) {
                let value = match (value, start) {
                    (Value::Bool(_), &Value::Bool(old)) => Value::Bool(!old),
                    _ => value.clone(),
                };
                new.push((when, value));
            }
        }
        let when = self
            .trace
            .either(&Vec::from_iter(new.iter().map(|it| it.0)));
        (when != Term::FALSE).then(|| Change::Assign {
            when,
            value: self.combine(new),
            is_final,
        })
    }

    /// An iteration that adds many elements is taken to add any one of them, any number of times.
    pub(super) fn flatten(&mut self, changes: &mut [(Slot, Change)]) {
        for (_, change) in changes {
            let Change::Append(items) = change else {
                continue;
            };
            for item in items.iter_mut().filter(|item| item.many.is_some()) {
                let (when, [key, value]) = (self.presence(item), self.sample(item));
                let many = Some(Many::ANY);
                *item = Item {
                    when,
                    key: item.key.as_ref().map(|_| key),
                    value,
                    many,
                };
            }
        }
    }

    /// A count or a text that an iteration derives from the last one's may be anything.
    pub(super) fn widened(&mut self, value: &Value, is_growing: bool) -> Value {
        let each = value.alternatives().map(|(when, value)| match value {
            Value::Int(_) => (when, self.unknown(DataKind::Number)),
            Value::Str(_) | Value::Sym(_) if is_growing => (when, self.unknown(DataKind::Text)),
            _ => (when, value.clone()),
        });
        let each = each.collect();
        self.combine(each)
    }
}
