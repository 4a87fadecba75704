//! One value, or one heap, for two branches.

use std::rc::Rc;

use super::heap::{Heap, Object};
use super::{DataKind, Item, Machine, Many, Value};
use crate::import::ruby::sym;
use crate::import::trace::{Question, Sort, Term};

/// With more alternatives, constants become plain data, and then everything else unknown.
const MOST_CONSTANTS: usize = 40;
const MOST_OBJECTS: usize = 100;
/// Data that may be any of more things than this is unknown.
const MOST_BRANCHES: usize = 32;

impl Machine {
    pub fn choose(&mut self, condition: Term, then: &Value, otherwise: &Value) -> Value {
        match condition.known() {
            Some(holds) => return if holds { then } else { otherwise }.clone(),
            None if then == otherwise => return then.clone(),
            None => {}
        }
        let (then, otherwise) = (
            self.given(condition, then),
            self.given(!condition, otherwise),
        );
        if let Some(spare) = [then, otherwise].into_iter().find(|it| self.is_spare(it)) {
            return spare.clone();
        }
        if let Some(both) = self.blend(condition, then, otherwise) {
            return both;
        }
        let mut all: Vec<(Term, Value)> = Vec::new();
        for (when, value) in then.alternatives() {
            all.push((self.trace.and(condition, when), value.clone()));
        }
        let firsts = all.len();
        for (when, value) in otherwise.alternatives() {
            let same =
                (0..firsts).find_map(|at| Some((at, self.blend(condition, &all[at].1, value)?)));
            let when = self.trace.and(!condition, when);
            match same {
                Some((at, both)) => all[at] = (self.trace.or(all[at].0, when), both),
                None => all.push((when, value.clone())),
            }
        }
        self.choice(all)
    }

    /// The alternative that a condition spells out, or else the whole value.
    fn given<'a>(&self, condition: Term, value: &'a Value) -> &'a Value {
        let Value::Choice(all) = value else {
            return value;
        };
        let parts = self.trace.parts(condition).unwrap_or_default();
        let implied = all
            .iter()
            .find(|it| it.0 == condition || parts.contains(&it.0));
        implied.map_or(value, |it| &it.1)
    }

    /// Two values of one sort as a single one, where there is such a thing.
    fn blend(&mut self, condition: Term, then: &Value, otherwise: &Value) -> Option<Value> {
        Some(match (then, otherwise) {
            (Value::Choice(_), _) | (_, Value::Choice(_)) => return None,
            _ if then == otherwise => then.clone(),
            (&Value::Bool(a), &Value::Bool(b)) => Value::Bool(self.trace.ite(condition, a, b)),
            (&Value::Term(a), &Value::Term(b)) => Value::Term(self.trace.ite(condition, a, b)),
            (&Value::Data(kind, a), &Value::Data(same, b))
                if kind == same
                    && self.trace.branches(a) + self.trace.branches(b) > MOST_BRANCHES =>
            {
                self.unknown(kind)
            }
            (&Value::Data(kind, a), &Value::Data(same, b)) if kind == same => {
                Value::Data(kind, self.trace.ite(condition, a, b))
            }
            (&Value::Object(id, a), &Value::Object(same, b)) if id == same => {
                Value::Object(id, self.classes.union(a, b))
            }
            (Value::Items(a), Value::Items(b)) => Value::Items(self.merge_items(condition, a, b)),
            _ => return None,
        })
    }

    /// From alternatives whose conditions exclude each other, and no two of which blend.
    pub fn choice(&mut self, mut all: Vec<(Term, Value)>) -> Value {
        if all.iter().any(|it| it.0 != Term::FALSE) {
            all.retain(|it| it.0 != Term::FALSE);
        }
        if all.len() <= 1 {
            return all.pop().map_or(Value::Nil, |it| it.1);
        }
        let is_scalar =
            |value: &Value| matches!(value, Value::Int(_) | Value::Str(_) | Value::Sym(_));
        if all.iter().filter(|it| is_scalar(&it.1)).count() > MOST_CONSTANTS {
            for (_, value) in all.iter_mut().filter(|it| is_scalar(&it.1)) {
                let kind = if matches!(value, Value::Int(_)) {
                    DataKind::Number
                } else {
                    DataKind::Text
                };
                *value = Value::Data(kind, self.data_term(value));
            }
            return self.combine(all);
        }
        if all.len() > MOST_OBJECTS && all.iter().all(|it| it.1 != Value::Unset) {
            return self.unknown(DataKind::Unknown);
        }
        Value::Choice(all.into())
    }

    /// From any values, of which the first whose condition holds counts, or else the last.
    pub fn combine(&mut self, all: Vec<(Term, Value)>) -> Value {
        let mut rest = all.into_iter().rev();
        let last = rest.next().map_or(Value::Nil, |it| it.1);
        rest.fold(last, |later, (when, value)| {
            self.choose(when, &value, &later)
        })
    }

    /// Without the alternatives that can't be here.
    pub fn narrow(&mut self, value: &Value) -> Value {
        match value {
            Value::Choice(all) => {
                self.constant_calls.impurities += 1;
                let known: Vec<_> = all.iter().map(|it| self.decide(it.0)).collect();
                if let Some(at) = known.iter().position(|&it| it == Some(true)) {
                    return self.narrow(&all[at].1);
                }
                let possible = all
                    .iter()
                    .zip(&known)
                    .filter(|it| it.1.is_none())
                    .map(|it| it.0.clone());
                match possible.collect::<Vec<_>>() {
                    possible if possible.is_empty() || possible.len() == all.len() => value.clone(),
                    possible => self.choice(possible),
                }
            }
            &Value::Bool(term) if term.known().is_none() => {
                self.constant_calls.impurities += 1;
                Value::Bool(self.decide(term).map_or(term, Term::truth))
            }
            _ => value.clone(),
        }
    }

    fn merge_items(&mut self, condition: Term, then: &[Item], otherwise: &[Item]) -> Rc<[Item]> {
        self.steps += (then.len() + otherwise.len()) as u64 / 8;
        let mut merged: Vec<Item> = Vec::new();
        let is_like = |a: &Item, b: &Item| match a.key {
            Some(_) if a.many.is_none() => a.key == b.key && b.many.is_none(),
            _ => {
                let form = |it: Many| {
                    Many {
                        is_whole: false,
                        ..it
                    }
                    .form()
                };
                a.value == b.value && a.many.map(form) == b.many.map(form) && a.key == b.key
            }
        };
        // Those of `otherwise` before this one have had their turn.
        let (mut next, mut is_taken) = (0, vec![false; otherwise.len()]);
        for item in then {
            let from = if item.key.is_some() { 0 } else { next };
            let Some(at) =
                (from..otherwise.len()).find(|&at| !is_taken[at] && is_like(item, &otherwise[at]))
            else {
                merged.push(Item {
                    when: self.trace.and(condition, item.when),
                    ..item.clone()
                });
                continue;
            };
            if item.key.is_none() {
                for skipped in next..at {
                    is_taken[skipped] = true;
                    let other = &otherwise[skipped];
                    merged.push(Item {
                        when: self.trace.and(!condition, other.when),
                        ..other.clone()
                    });
                }
                next = at + 1;
            }
            is_taken[at] = true;
            let when = if item.when == otherwise[at].when {
                item.when
            } else {
                self.trace.ite(condition, item.when, otherwise[at].when)
            };
            let rows = item
                .many
                .and_then(|it| it.rows)
                .zip(otherwise[at].many.and_then(|it| it.rows));
            let rows = rows.map(|(ours, theirs)| {
                [0, 1].map(|part| self.trace.ite(condition, ours[part], theirs[part]))
            });
            let is_whole = [item, &otherwise[at]]
                .iter()
                .all(|it| it.many.is_some_and(|many| many.is_whole));
            let (value, many) = (
                self.choose(condition, &item.value, &otherwise[at].value),
                item.many.map(|it| Many {
                    rows,
                    is_whole,
                    ..it
                }),
            );
            merged.push(Item {
                when,
                key: item.key.clone(),
                value,
                many,
            });
        }
        for (other, _) in otherwise.iter().zip(is_taken).filter(|it| !it.1) {
            merged.push(Item {
                when: self.trace.and(!condition, other.when),
                ..other.clone()
            });
        }
        merged.retain(|item| item.when != Term::FALSE);
        merged.into()
    }

    pub(super) fn merge_heaps(&mut self, condition: Term, then: &Heap, otherwise: &Heap) -> Heap {
        let mut join = |id, a: &Object, b: &Object| {
            if self.is_spent(id, a) {
                return None;
            }
            self.steps += 1;
            let only_second = b.0.iter().filter(|it| a.get(it.0).is_none());
            let slots = a.0.iter().chain(only_second).map(|&(slot, _)| {
                let [a, b] = [a, b].map(|side| side.get(slot).unwrap_or(&Value::Unset));
                (slot, self.choose(condition, a, b))
            });
            Some(Object(slots.collect()))
        };
        Heap {
            own: then.own.merge(&otherwise.own, false, &mut join),
            changes: then.changes.merge(&otherwise.changes, true, &mut join),
        }
    }

    /// The condition under which a value passes a test.
    pub fn test(
        &mut self,
        value: &Value,
        mut passes: impl FnMut(&mut Self, &Value) -> Term,
    ) -> Term {
        let value = self.narrow(value);
        let each: Vec<_> = value
            .alternatives()
            .map(|(when, it)| (when, passes(self, it)))
            .collect();
        // The shorter way to say it is often by what fails.
        let negate = each.iter().filter(|it| it.1 != Term::TRUE).count()
            < each.iter().filter(|it| it.1 != Term::FALSE).count();
        let each: Vec<_> = each
            .into_iter()
            .map(|(when, test)| self.trace.and(when, test.negated_if(negate)))
            .collect();
        self.trace.either(&each).negated_if(negate)
    }

    pub fn truth(&mut self, value: &Value) -> Term {
        match *value {
            Value::Unset | Value::Nil => Term::FALSE,
            Value::Bool(term) => term,
            // JSON can send `false`, which is one of the blank values.
            Value::Data(DataKind::Param, term) => {
                let both =
                    [Question::IsBlank, Question::IsFalse].map(|it| self.trace.ask(it, &[term]));
                !self.trace.all(&both)
            }
            Value::Data(kind, term) if kind.may_be_nil() => {
                let falsy =
                    [Question::IsNil, Question::IsFalse].map(|it| self.trace.ask(it, &[term]));
                !self.trace.either(&falsy)
            }
            Value::Choice(_) => self.test(value, Self::truth),
            _ => Term::TRUE,
        }
    }

    pub fn is_nil(&mut self, value: &Value) -> Term {
        match *value {
            Value::Unset | Value::Nil => Term::TRUE,
            Value::Data(kind, term) if kind.may_be_nil() => {
                self.trace.ask(Question::IsNil, &[term])
            }
            Value::Choice(_) => self.test(value, Self::is_nil),
            _ => Term::FALSE,
        }
    }

    pub fn unknown(&mut self, kind: DataKind) -> Value {
        Value::Data(kind, self.trace.unknown(Sort::Data))
    }

    pub fn unknown_truth(&mut self) -> Term {
        self.trace.unknown(Sort::Bool)
    }

    /// A value as data, for questions to be asked of it.
    pub fn data_term(&mut self, value: &Value) -> Term {
        match value {
            Value::Data(_, term) => *term,
            Value::Str(text) | Value::Sym(text) => self.trace.literal(*text),
            Value::Int(number) => self.trace.literal(sym(&number.to_string())),
            Value::Nil | Value::Unset => self.trace.literal(sym("")),
            Value::Choice(_) => self.fold_terms(value, Self::data_term),
            _ => self.trace.unknown_text(),
        }
    }

    /// One term for a value, from one for each of its alternatives.
    pub fn fold_terms(
        &mut self,
        value: &Value,
        mut term: impl FnMut(&mut Self, &Value) -> Term,
    ) -> Term {
        let value = self.narrow(value);
        let each: Vec<_> = value
            .alternatives()
            .map(|(when, it)| (when, term(self, it)))
            .collect();
        let folded = each.into_iter().rev().reduce(|later, (when, term)| {
            let when = self.simplify(when);
            (when, self.trace.ite(when, term, later.1))
        });
        folded.map_or(Term::EMPTY, |it| it.1)
    }
}
