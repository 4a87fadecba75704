//! The class of a value, where a stored object may have any of several.

use super::{ClassId, Classes, DataKind, Machine, ObjId, Value};
use crate::import::trace::{Read, Term};

impl Machine {
    /// For a value that is neither a choice nor an object of several classes.
    pub(super) fn class_of(&self, value: &Value) -> ClassId {
        let builtin = &self.builtin;
        match *value {
            Value::Nil | Value::Unset => builtin.nil,
            Value::Bool(_) => builtin.boolean,
            Value::Int(_) | Value::Data(DataKind::Number, _) => builtin.integer,
            Value::Str(_) | Value::Data(DataKind::Text, _) => builtin.string,
            Value::Data(DataKind::Time, _) => builtin.time,
            Value::Data(DataKind::Param, _) => builtin.param,
            Value::Data(..) => builtin.data,
            Value::Sym(_) => builtin.symbol,
            Value::Object(_, Classes::One(class)) => class,
            Value::Object(_, several) => self
                .classes
                .members(several)
                .first()
                .copied()
                .unwrap_or(builtin.object),
            Value::Class(class) => self.classes.singleton(class),
            Value::Proc(_) => builtin.proc,
            Value::Term(_) | Value::Items(_) | Value::Choice(_) => builtin.object,
        }
    }

    /// Sorts a value's alternatives, and a stored object's classes, by what `key` says of each class.
    pub fn by_class<K: PartialEq>(
        &mut self,
        value: &Value,
        mut key: impl FnMut(&mut Self, ClassId, &Value) -> K,
    ) -> Vec<(Term, (K, Value))> {
        let mut groups: Vec<(K, Vec<(Term, Value)>)> = Vec::new();
        for (when, value) in self.narrow(value).alternatives() {
            let parts = match *value {
                Value::Object(id, several @ Classes::Several(_)) => {
                    self.subtypes(id, several, |this, class| key(this, class, value))
                }
                _ => vec![(
                    Term::TRUE,
                    key(self, self.class_of(value), value),
                    value.clone(),
                )],
            };
            for (is_part, key, value) in parts {
                let when = self.trace.and(when, is_part);
                match groups.iter_mut().find(|group| group.0 == key) {
                    Some(group) => group.1.push((when, value)),
                    None => groups.push((key, vec![(when, value)])),
                }
            }
        }
        let is_only = groups.len() == 1;
        let each = groups.into_iter().map(|(key, all)| {
            let when = if is_only {
                Term::TRUE
            } else {
                self.trace
                    .either(&Vec::from_iter(all.iter().map(|it| it.0)))
            };
            (when, (key, self.choice(all)))
        });
        each.collect()
    }

    fn subtypes<K: PartialEq>(
        &mut self,
        id: ObjId,
        classes: Classes,
        mut key: impl FnMut(&mut Self, ClassId) -> K,
    ) -> Vec<(Term, K, Value)> {
        let all = self.classes.members(classes);
        let mut groups: Vec<(K, Vec<ClassId>)> = Vec::new();
        for &class in all.iter() {
            let key = key(self, class);
            match groups.iter_mut().find(|group| group.0 == key) {
                Some(group) => group.1.push(class),
                None => groups.push((key, vec![class])),
            }
        }
        let mut parts = Vec::new();
        let is_only = groups.len() == 1;
        for (key, members) in groups {
            let when = if is_only {
                Term::TRUE
            } else {
                self.has_class(id, &members, &all)
            };
            if self.decide(when) != Some(false) {
                parts.push((when, key, Value::Object(id, self.classes.set_of(members))));
            }
        }
        parts
    }

    /// Whether a stored object, which has one of `all` for its class, has one of `members`.
    fn has_class(&mut self, id: ObjId, members: &[ClassId], all: &[ClassId]) -> Term {
        let [row, at] = [self.slots.row, self.slots.read_at].map(|slot| {
            let value = self.get(id, slot);
            value.alternatives().find_map(|it| it.1.term())
        });
        let (Some(row), Some(at)) = (row, at) else {
            return self.unknown_truth();
        };
        // Superclasses come first, so each step overrides those above it.
        let mut holds = Term::truth(all.first().is_some_and(|top| members.contains(top)));
        for &class in all.iter().skip(1) {
            let above = self
                .classes
                .lineage(class)
                .skip(1)
                .find(|it| all.contains(it))
                .unwrap_or(all[0]);
            let is_member = members.contains(&class);
            if let Some(entity) = self.classes[class].entity.filter(|_| {
                is_member != members.contains(&above)
                    || !self.classes.lineage(class).any(|it| it == above)
            }) {
                let own = self.trace.only(row, &[entity]);
                let is_one = self.trace.read(Read::Some, at, &[own]);
                holds = self.trace.ite(is_one, Term::truth(is_member), holds);
            }
        }
        holds
    }
}
