//! One state from those at the ends of two branches. What differs gets a variable that both set.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::rc::Rc;

use super::state::{Id, Instance, Outcome, Slot, State};
use super::translator::{Side, Translator};
use super::value::{Relation, Value};
use crate::import::rails::app::{ColumnKind, ModelId};
use crate::import::spec::{Expr, Stmt, StmtKind};

pub struct Join<'t, 'a> {
    translator: &'t mut Translator<'a>,
    sides: [Side; 2],
    /// Objects from before the branches have smaller ids.
    watermark: Id,
    joined: BTreeMap<[Option<Id>; 2], Id>,
    /// Each new truth variable, with what the two branches give it.
    flags: Vec<(Expr, [Expr; 2])>,
}

impl<'t, 'a> Join<'t, 'a> {
    /// Updates the translator's state. Returns the branches' value, and their statements.
    pub fn of(
        translator: &'t mut Translator<'a>,
        ends: [(Side, Value); 2],
        watermark: Id,
    ) -> (Value, [Vec<Stmt>; 2]) {
        let [(first, a), (second, b)] = ends;
        let mut join = Self {
            translator,
            sides: [first, second],
            watermark,
            joined: BTreeMap::new(),
            flags: Vec::new(),
        };
        let older: Vec<Id> = join.translator.state.heap.keys().copied().collect();
        for id in older {
            let [a, b] = join.each(|state| state.instance(id));
            let merged = match Rc::ptr_eq(&a, &b) {
                true => a,
                false => Rc::new(join.instance([Some(id); 2])),
            };
            join.translator.state.heap.insert(id, merged);
        }
        for slot in keys(join.each(|state| state.slots.keys().cloned().collect())) {
            let [a, b] = join.each(|state| state.slots.get(&slot).cloned());
            let (hint, absent) = match &slot {
                Slot::Local(_, name) => (name.as_str(), Value::Nil),
                Slot::Exited(_) | Slot::Performed => ("done", Value::bool(false)),
                Slot::Result(_) => ("result", Value::Nil),
            };
            let value = join.value(hint, [a, b].map(|value| value.unwrap_or(absent.clone())));
            join.translator.state.slots.insert(slot, value);
        }
        let value = join.value("result", [a, b]);
        let [a, b] = join.each(|state| state.writes);
        join.translator.state.writes = a.max(b);
        join.record_outcomes();
        (value, join.sides.map(|side| side.out))
    }

    /// A flag that one branch sets to a constant tells, when it is otherwise, that the other ran.
    fn record_outcomes(&mut self) {
        let literal = |flag: &Expr, truth: bool| {
            if truth {
                flag.clone()
            } else {
                flag.clone().negated()
            }
        };
        for (taken, side) in self.sides.iter().enumerate() {
            let constants = self.flags.iter().filter_map(|(flag, values)| {
                match side.state.simplify(values[taken].clone()) {
                    Expr::Bool(truth) => Some(literal(flag, truth)),
                    _ => None,
                }
            });
            let joined = self.translator.state.heap.iter();
            let saved = joined.filter(|&(id, both)| {
                !both.pending.is_empty()
                    && side
                        .state
                        .heap
                        .get(id)
                        .is_some_and(|own| own.pending.is_empty())
            });
            let outcome = Outcome {
                facts: constants.collect(),
                saved: saved
                    .map(|(&id, both)| (id, both.pending.clone()))
                    .collect(),
            };
            for (flag, values) in &self.flags {
                if let Expr::Bool(truth) = values[1 - taken] {
                    let mut outcome = outcome.clone();
                    outcome.facts.extend(
                        matches!(values[taken], Expr::Var(_))
                            .then(|| literal(&values[taken], !truth)),
                    );
                    self.translator
                        .outcomes
                        .insert(literal(flag, !truth).to_string(), outcome);
                }
            }
        }
    }

    fn each<T>(&self, read: impl Fn(&State) -> T) -> [T; 2] {
        self.sides.each_ref().map(|side| read(&side.state))
    }

    /// Runs more code at the end of one branch.
    fn extend<T>(&mut self, index: usize, run: impl FnOnce(&mut Translator) -> T) -> T {
        let (side, translator) = (&mut self.sides[index], &mut *self.translator);
        let mut swap = |translator: &mut Translator| {
            mem::swap(&mut side.state, &mut translator.state);
            mem::swap(&mut side.out, &mut translator.out);
        };
        swap(translator);
        let result = run(translator);
        swap(translator);
        result
    }

    fn variable(&mut self, hint: &str, initial: Expr, values: [Expr; 2]) -> Expr {
        if values[0] == values[1] {
            return values[0].clone();
        }
        let var = self.translator.name(hint);
        if initial == Expr::Bool(false) {
            self.flags.push((Expr::var(&var), values.clone()));
        }
        for (index, value) in values.into_iter().enumerate() {
            if value != initial && !(value.is_none() && initial.is_none()) {
                self.extend(index, |this| {
                    this.emit(StmtKind::SetVar(var.clone(), value))
                });
            }
        }
        self.translator.emit(StmtKind::Let(var.clone(), initial));
        Expr::Var(var)
    }

    fn rows(&mut self, models: [&[ModelId]; 2], rows: [Expr; 2]) -> (Vec<ModelId>, Expr) {
        let app = self.translator.app;
        let all = keys(models.map(<[_]>::to_vec));
        let is_widest =
            |&id: &ModelId| app.lineage(id).skip(1).all(|parent| !all.contains(&parent));
        let models: Vec<_> = all.iter().copied().filter(is_widest).collect();
        let (hint, none) = (
            self.translator.hint(&models),
            self.translator.no_row(&models),
        );
        let rows = self.variable(&hint, none, rows);
        (models, rows)
    }

    fn value(&mut self, hint: &str, values: [Value; 2]) -> Value {
        let [a, b] = values;
        if a == b {
            return a;
        }
        let [a, b] = [self.like(0, a.clone(), &b), self.like(1, b, &a)];
        let id = |value: &Value| match value {
            Value::Record(id) | Value::Object(_, id) => Some(*id),
            _ => None,
        };
        match (&a, &b) {
            (Value::Truth(a), Value::Truth(b)) => {
                Value::Truth(self.variable(hint, Expr::Bool(false), [a.clone(), b.clone()]))
            }
            (Value::Record(_) | Value::Nil, Value::Record(_) | Value::Nil) => {
                Value::Record(self.pair([id(&a), id(&b)]))
            }
            (Value::Object(class, _), Value::Nil) | (Value::Nil, Value::Object(class, _)) => {
                Value::Object(class.clone(), self.pair([id(&a), id(&b)]))
            }
            (Value::Object(class, _), Value::Object(other, _)) if class == other => {
                Value::Object(class.clone(), self.pair([id(&a), id(&b)]))
            }
            (Value::Key(of_a, a), Value::Key(of_b, b)) => {
                let (models, row) = self.rows([of_a, of_b], [a.clone(), b.clone()]);
                Value::Key(models, row)
            }
            (Value::Rows(a), Value::Rows(b)) => {
                let (models, set) =
                    self.rows([&a.models, &b.models], [a.set.clone(), b.set.clone()]);
                let is_exact = a.is_known() && b.is_known();
                Value::Rows(Relation {
                    is_exact,
                    ..Relation::of(models, set)
                })
            }
            (Value::Scalar(kind, a), Value::Scalar(other, b)) if kind == other => {
                // There is no way to write an empty set of enum values.
                let initial = match kind {
                    ColumnKind::Enum(values) if !values.is_empty() => Expr::word(&values[0].name),
                    _ => Expr::word("none(value)"),
                };
                Value::Scalar(
                    kind.clone(),
                    self.variable(hint, initial, [a.clone(), b.clone()]),
                )
            }
            (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
                let pairs = a.iter().zip(b);
                Value::Array(
                    pairs
                        .map(|(a, b)| self.value(hint, [a.clone(), b.clone()]))
                        .collect(),
                )
            }
            (Value::Hash(first), Value::Hash(second)) => {
                let names =
                    [first, second].map(|pairs| pairs.iter().map(|pair| pair.0.clone()).collect());
                let pairs = keys(names).into_iter().map(|key| {
                    let values =
                        [&a, &b].map(|hash| hash.get(&key).cloned().unwrap_or(Value::Unknown));
                    let value = self.value(&key, values);
                    (key, value)
                });
                Value::Hash(pairs.collect())
            }
            (Value::Permitted(a), Value::Permitted(b)) => {
                Value::Permitted([a.as_slice(), b].concat())
            }
            (Value::Permitted(_), Value::Hash(empty)) if empty.is_empty() => a,
            (Value::Hash(empty), Value::Permitted(_)) if empty.is_empty() => b,
            (
                Value::Present | Value::Text(_) | Value::Int(_),
                Value::Present | Value::Text(_) | Value::Int(_),
            ) => Value::Present,
            _ => Value::Unknown,
        }
    }

    /// One side's value, in the form of the other side's if it can take that.
    fn like(&mut self, index: usize, value: Value, other: &Value) -> Value {
        let is_empty = value.is_falsy() || value == Value::Array(Vec::new());
        match (&value, other) {
            (_, Value::Record(_) | Value::Object(..)) if value.is_falsy() => Value::Nil,
            (Value::Nil, Value::Truth(_)) => Value::bool(false),
            (Value::Nil, Value::Key(models, _)) => Value::Key(models.clone(), Expr::none()),
            (Value::Nil, Value::Scalar(kind, _)) => Value::Scalar(kind.clone(), Expr::none()),
            (_, Value::Rows(rows)) if is_empty => {
                Value::Rows(Relation::of(rows.models.clone(), Expr::none()))
            }
            (Value::Unknown, Value::Record(id)) => {
                let models = self.sides[1 - index].state.instance(*id).models.clone();
                self.extend(index, |this| this.any_record(&models, &value))
            }
            _ => value,
        }
    }

    /// The object that is the one in the first branch, and the other in the second.
    fn pair(&mut self, ids: [Option<Id>; 2]) -> Id {
        if let Some(&id) = self.joined.get(&ids) {
            return id;
        }
        let id = match ids {
            [Some(a), Some(b)] if a == b && a < self.watermark => return a,
            _ => self.translator.fresh_id(),
        };
        self.joined.insert(ids, id);
        let instance = Rc::new(self.instance(ids));
        self.translator.state.heap.insert(id, instance);
        id
    }

    fn instance(&mut self, ids: [Option<Id>; 2]) -> Instance {
        let [a, b] = [0, 1].map(|index| match ids[index] {
            Some(id) => self.sides[index].state.instance(id),
            None => Rc::new(Instance::nil()),
        });
        let both = [&*a, &*b];
        let (models, row) = self.rows([&a.models, &b.models], both.map(|each| each.row.clone()));
        let mut flag = |hint, values| self.variable(hint, Expr::Bool(false), values);
        let mut joined = Instance::new(
            models,
            row,
            flag("found", both.map(|each| each.exists.clone())),
        );
        joined.is_new = flag("is_new", both.map(|each| each.is_new.clone()));
        for field in keys(both.map(|each| each.pending.keys().cloned().collect())) {
            let values = [0, 1].map(|index| match ids[index] {
                Some(id) => self.extend(index, |this| this.read_field(id, &field)),
                None => Value::Nil,
            });
            let value = self.value(&field, values);
            joined.pending.insert(field, value);
        }
        for name in keys(both.map(|each| each.ivars.keys().cloned().collect())) {
            let values = both.map(|each| each.ivars.get(&name).cloned().unwrap_or(Value::Nil));
            let value = self.value(name.trim_start_matches('@'), values);
            joined.ivars.insert(name, value);
        }
        joined.was_tried = both
            .iter()
            .all(|each| each.was_tried || each.is_new == Expr::Bool(false));
        joined.cached = a.cached.clone();
        joined
            .cached
            .retain(|name, value| b.cached.get(name) == Some(value));
        for index in 0..a.children.len().max(b.children.len()) {
            let children = both.map(|each| each.children.get(index).cloned().unwrap_or(Value::Nil));
            joined.children.push(self.value("child", children));
        }
        joined
    }
}

fn keys<K: Ord>(lists: [Vec<K>; 2]) -> BTreeSet<K> {
    lists.into_iter().flatten().collect()
}
