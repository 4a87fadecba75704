//! What arrays and hashes hold.

use std::rc::Rc;

use super::heap::Object;
use super::{Args, DataKind, Eval, Item, Machine, Many, Value};
use crate::import::ruby::Sym;
use crate::import::trace::{Op, Read, Sort, Term};

const LONGEST_RUN: usize = 8;
/// With more strings that may or may not be there, a list has any.
const MOST_STRINGS: usize = 64;
/// How far into arrays and hashes a value is searched, to see that it is only data.
const DEEPEST_DATA: usize = 5;

impl Machine {
    pub fn array(&mut self, items: Vec<Item>) -> Value {
        items.iter().for_each(|item| self.escape(&item.value));
        let id = self.allocate(Object(vec![(self.slots.items, Value::Items(items.into()))]));
        Value::Object(id, self.builtin.array.into())
    }

    pub fn array_of(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        self.array(
            values
                .into_iter()
                .map(|value| Item::one(None, value))
                .collect(),
        )
    }

    pub fn hash(&mut self, items: Vec<Item>) -> Value {
        items.iter().for_each(|item| self.escape(&item.value));
        let id = self.allocate(Object(vec![(self.slots.items, Value::Items(items.into()))]));
        Value::Object(id, self.builtin.hash.into())
    }

    pub fn is_array(&mut self, value: &Value) -> bool {
        value
            .alternatives()
            .all(|it| self.classes.is_a(self.class_of(it.1), self.builtin.array))
    }

    pub fn is_hash(&mut self, value: &Value) -> bool {
        value
            .alternatives()
            .all(|it| self.classes.is_a(self.class_of(it.1), self.builtin.hash))
    }

    pub fn items(&mut self, collection: &Value) -> Vec<Item> {
        let held = self.slot(collection, self.slots.items);
        let mut items = self.held(held);
        items.extend(self.cached_pairs(collection));
        items
    }

    /// To take anything else for an empty collection would drop a loop in silence.
    fn listed(&mut self, held: Value) -> Rc<[Item]> {
        match self.unless_unset(held, |_| Value::Items([].into())) {
            Value::Items(items) => items,
            _ => {
                self.gap("a collection whose elements are not known", None);
                [].into()
            }
        }
    }

    pub(super) fn held(&mut self, held: Value) -> Vec<Item> {
        let items = self.listed(held);
        if items.iter().all(|item| item.when == Term::TRUE) {
            return items.to_vec();
        }
        self.constant_calls.impurities += 1;
        self.steps += items.len() as u64 / 2;
        let possible = items
            .iter()
            .filter_map(|item| match self.decide(item.when) {
                Some(holds) => holds.then(|| Item {
                    when: Term::TRUE,
                    ..item.clone()
                }),
                None => Some(item.clone()),
            });
        possible.collect()
    }

    /// A long run of data that may or may not be there becomes any number of unknowns.
    fn condensed(&mut self, items: Vec<Item>) -> Vec<Item> {
        if items.len() <= LONGEST_RUN || self.is_booting {
            return items;
        }
        let is_doubtful =
            |it: &Item| it.key.is_none() && !it.is_certain() && matches!(it.value, Value::Str(_));
        let has_many_strings = items.iter().filter(|it| is_doubtful(it)).count() > MOST_STRINGS;
        let kind_of = |item: Item| {
            if has_many_strings && is_doubtful(&item) {
                return (Some(DataKind::Text), item);
            }
            let value = match item.many {
                Some(_) => self.element_of(&item),
                None => item.value.clone(),
            };
            match value {
                Value::Data(kind, _) if item.key.is_none() && !item.is_certain() => (
                    Some(kind).filter(|_| item.many.is_none_or(|it| it.rows.is_none())),
                    item,
                ),
                _ => (None, item),
            }
        };
        let kinds: Vec<_> = items.into_iter().map(kind_of).collect();
        let mut all = Vec::new();
        for run in kinds.chunk_by(|a, b| a.0 == b.0) {
            let own = Vec::from_iter(run.iter().map(|it| it.1.clone()));
            match run[0].0.filter(|_| run.len() > LONGEST_RUN) {
                Some(kind) => {
                    let is_there = self.unknown_truth();
                    all.push(self.unknown_items(kind, false, is_there));
                }
                None => all.extend(own),
            }
        }
        all
    }

    /// A hash's items. Many pairs with unknown keys, such as a cache has, become any number of them.
    pub fn pairs(&mut self, hash: &Value) -> Vec<Item> {
        let all = self.items(hash);
        let is_open = |it: &Item| it.many.is_none() && matches!(it.key, Some(Value::Data(..)));
        if all.iter().filter(|it| is_open(it)).count() <= LONGEST_RUN || self.is_booting {
            return all;
        }
        let (open, mut rest): (Vec<_>, Vec<_>) = all.iter().cloned().partition(is_open);
        let kinds = open.iter().map(|it| self.kind_of(&it.value, DEEPEST_DATA));
        let Some(kind) = kinds
            .collect::<Option<Vec<_>>>()
            .and_then(|it| it.into_iter().max())
        else {
            return all;
        };
        let is_there = self.unknown_truth();
        rest.push(self.unknown_items(kind, true, is_there));
        self.set_items(hash, rest.clone());
        rest
    }

    /// The kind of data that covers a value, unless it has other objects than arrays and hashes in it.
    pub(super) fn kind_of(&mut self, value: &Value, depth: usize) -> Option<DataKind> {
        value
            .alternatives()
            .try_fold(DataKind::Plain, |most, (_, one)| {
                let kind = match *one {
                    Value::Data(kind, _) => kind,
                    Value::Object(..) if self.is_array(one) || self.is_hash(one) => {
                        let depth = depth.checked_sub(1)?;
                        self.items(one).iter().try_fold(most, |most, item| {
                            let element = match item.many {
                                Some(_) => self.element_of(item),
                                None => item.value.clone(),
                            };
                            Some(most.max(self.kind_of(&element, depth)?))
                        })?
                    }
                    Value::Object(..) | Value::Class(_) | Value::Proc(_) => return None,
                    _ => most,
                };
                Some(most.max(kind))
            })
    }

    pub fn set_items(&mut self, collection: &Value, items: Vec<Item>) {
        let items = self.condensed(items);
        self.set_slot(collection, self.slots.items, Value::Items(items.into()));
    }

    /// Adds to the end of one array.
    pub(super) fn append(&mut self, collection: &Value, more: Vec<Item>) {
        let Some(id) = collection.object().filter(|_| !more.is_empty()) else {
            return;
        };
        self.begin_adding(id);
        let held = self.latest(id, self.slots.items);
        let known = self.listed(held);
        let items = self.condensed(known.iter().cloned().chain(more).collect());
        self.set(id, self.slots.items, Value::Items(items.into()));
    }

    /// Whether it stands for at least one element.
    pub fn presence(&mut self, item: &Item) -> Term {
        let some = match item.many {
            Some(Many {
                rows: Some([rows, at]),
                has_lost_rows,
                ..
            }) => {
                let has_rows = self.trace.read(Read::Some, at, &[rows]);
                let had_rows = if has_lost_rows {
                    self.trace.node(Op::Arbitrary, Sort::Bool, &[rows])
                } else {
                    Term::FALSE
                };
                self.trace.or(has_rows, had_rows)
            }
            _ => Term::TRUE,
        };
        self.trace.and(item.when, some)
    }

    pub fn is_empty(&mut self, items: &[Item]) -> Term {
        let each: Vec<_> = items.iter().map(|item| !self.presence(item)).collect();
        self.trace.all(&each)
    }

    pub fn count(&mut self, items: &[Item]) -> Value {
        let certain = items.iter().filter(|item| item.is_certain()).count() as i64;
        let others: Vec<_> = items.iter().filter(|item| !item.is_certain()).collect();
        let count = match others[..] {
            [] => return Value::Int(certain),
            [
                &Item {
                    when, many: None, ..
                },
            ] => return self.choose(when, &Value::Int(certain + 1), &Value::Int(certain)),
            [
                &Item {
                    many:
                        Some(Many {
                            rows: Some([rows, at]),
                            repeats: false,
                            ..
                        }),
                    when,
                    ..
                },
            ] if certain == 0 => {
                let size = Value::Data(DataKind::Number, self.trace.data(Op::Size, &[at, rows]));
                return self.choose(when, &size, &Value::Int(0));
            }
            _ => self.positive_number(),
        };
        let is_empty = self.is_empty(items);
        self.choose(is_empty, &Value::Int(0), &count)
    }

    pub fn positive_number(&mut self) -> Value {
        let seed = self.trace.unknown(Sort::Data);
        Value::Data(DataKind::Number, self.trace.data(Op::Positive, &[seed]))
    }

    /// The key and the value of one of the elements that an item stands for.
    pub(super) fn sample(&mut self, item: &Item) -> [Value; 2] {
        let (Some(many), Some(population)) = (item.many, item.value.object()) else {
            return [item.key.clone().unwrap_or(Value::Nil), item.value.clone()];
        };
        let row = many.rows.map_or(Term::EMPTY, |[rows, at]| {
            let seed = self.trace.unknown(Sort::Data);
            let one = self.trace.read(Read::Pick, at, &[rows, seed]);
            // It may be an element whose row is gone.
            let (has_lost_rows, is_gone) = (self.has_lost_rows(many), self.unknown_truth());
            let is_gone = self.trace.and(has_lost_rows, is_gone);
            self.trace.ite(is_gone, Term::EMPTY, one)
        });
        self.instantiate(population, row, true).pair
    }

    /// From the end if `index` is negative.
    pub fn item_at(&mut self, items: &[Item], index: i64, absent: Value) -> Value {
        let ordered: Vec<_> = if index < 0 {
            items.iter().rev().collect()
        } else {
            items.iter().collect()
        };
        let index = if index < 0 { -1 - index } else { index } as usize;
        if ordered.iter().take(index).any(|item| !item.is_certain()) {
            return self.any_item(items, absent, true)[1].clone();
        }
        let mut cases = Vec::new();
        for item in ordered.into_iter().skip(index) {
            cases.push((self.presence(item), self.sample(item)[1].clone()));
            if cases.last().is_some_and(|it| it.0 == Term::TRUE) {
                return self.combine(cases);
            }
        }
        cases.push((Term::TRUE, absent));
        self.combine(cases)
    }

    /// One turn of a loop, for any element, unless there is none.
    pub fn yield_any(&mut self, array: &Value, args: &Args) -> Eval {
        let items = self.items(array);
        let has_any = !self.is_empty(&items);
        self.when(has_any, |this| {
            let [_, element] = this.any_item(&items, Value::Nil, false);
            this.yield_to(args, [element])
        })
    }

    /// The key and the value of any element. `may_miss` lets it be absent though there are some.
    pub fn any_item(&mut self, items: &[Item], absent: Value, may_miss: bool) -> [Value; 2] {
        let mut pair = [absent.clone(), absent];
        let mut is_last = Term::truth(!may_miss);
        for item in items.iter().rev() {
            let (is_there, is_chosen) = (self.presence(item), self.unknown_truth());
            let is_chosen = self.trace.or(is_chosen, is_last);
            let is_chosen = self.trace.and(is_there, is_chosen);
            let own = self.sample(item);
            pair = [0, 1].map(|side| self.choose(is_chosen, &own[side], &pair[side]));
            is_last = self.trace.and(is_last, !is_there);
        }
        pair
    }

    /// Any of them.
    pub fn some_of(&mut self, items: &[Item]) -> Vec<Item> {
        let each = items.iter().map(|item| match item.many {
            Some(
                many @ Many {
                    rows: Some([rows, at]),
                    ..
                },
            ) => {
                let seed = self.trace.unknown(Sort::Data);
                let rows = Some([self.trace.read(Read::Subset, at, &[rows, seed]), at]);
                Item {
                    many: Some(Many {
                        rows,
                        is_whole: false,
                        ..many
                    }),
                    ..item.clone()
                }
            }
            many => {
                let is_kept = self.unknown_truth();
                Item {
                    when: self.trace.and(item.when, is_kept),
                    many: many.map(|it| Many {
                        is_whole: false,
                        ..it
                    }),
                    ..item.clone()
                }
            }
        });
        each.collect()
    }

    /// Any number of elements of which nothing is known but their kind.
    pub fn unknown_items(&mut self, kind: DataKind, is_hash: bool, when: Term) -> Item {
        let [key, value] = [kind.min(DataKind::Plain), kind]
            .map(|kind| Value::Data(kind, self.trace.hole(Sort::Data)));
        let population = self.allocate(Object(vec![
            (self.slots.key, if is_hash { key } else { Value::Nil }),
            (self.slots.value, value),
        ]));
        Item {
            when,
            key: is_hash.then_some(Value::Nil),
            value: Value::Object(population, self.builtin.object.into()),
            many: Some(Many::ANY),
        }
    }

    /// The value under a key.
    pub fn lookup(&mut self, pairs: &[Item], key: &Value, absent: Value) -> Value {
        // Which of many unknown values an unknown key finds says nothing.
        let is_vague = |pair: &&Item| matches!(pair.value, Value::Data(DataKind::Plain, _));
        let is_table = key.alternatives().any(|it| matches!(it.1, Value::Data(..)))
            && pairs.iter().filter(is_vague).count() > 2 * LONGEST_RUN;
        let mut cases = Vec::new();
        if is_table {
            cases.push((self.unknown_truth(), self.unknown(DataKind::Plain)));
        }
        for pair in pairs.iter().rev().filter(|it| !is_table || !is_vague(it)) {
            let [own, value] = self.sample(pair);
            let is_same = self.equal(&own, key);
            if is_same != Term::FALSE {
                let is_there = self.presence(pair);
                let is_chosen = if pair.many.is_some() {
                    self.unknown_truth()
                } else {
                    Term::TRUE
                };
                cases.push((self.trace.all(&[is_there, is_same, is_chosen]), value));
                if cases.last().is_some_and(|it| it.0 == Term::TRUE) {
                    return self.combine(cases);
                }
            }
        }
        cases.push((Term::TRUE, absent));
        self.combine(cases)
    }

    /// Adds a pair, in place of one that surely has its key.
    pub fn put(&mut self, pairs: &mut Vec<Item>, new: Item) {
        let is_same =
            |pair: &&mut Item| pair.many.is_none() && new.many.is_none() && pair.key == new.key;
        match pairs
            .iter_mut()
            .rev()
            .take_while(|pair| pair.many.is_none())
            .find(is_same)
        {
            Some(pair) => {
                pair.value = self.choose(new.when, &new.value, &pair.value);
                pair.when = self.trace.or(pair.when, new.when);
            }
            None => pairs.push(new),
        }
    }

    /// All the names that a slot may list.
    pub fn every_name(&self, listed: &Value) -> Vec<Sym> {
        let lists = listed.alternatives().filter_map(|it| {
            if let Value::Items(items) = it.1 {
                Some(items)
            } else {
                None
            }
        });
        let mut names: Vec<_> = lists
            .flat_map(|items| items.iter().filter_map(|it| it.value.name()))
            .collect();
        names.sort();
        names.dedup();
        names
    }

    /// Has a slot list a name on every run from here.
    pub fn add_name(&mut self, owner: &Value, slot: Sym, name: Sym) {
        let (listed, item) = (self.slot(owner, slot), Item::one(None, Value::Sym(name)));
        if !matches!(&listed, Value::Items(items) if items.contains(&item)) {
            let mut names = self.every_name(&listed);
            if let Err(at) = names.binary_search(&name) {
                names.insert(at, name);
            }
            let items = names.into_iter().map(|it| Item::one(None, Value::Sym(it)));
            self.set_slot(owner, slot, Value::Items(items.collect()));
        }
    }

    /// The pattern for the elements that an item stands for.
    pub fn element_of(&mut self, item: &Item) -> Value {
        self.slot(&item.value, self.slots.value)
    }
}
