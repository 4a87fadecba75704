//! The changes of a loop's iterations, as later ones and the code after the loop see them.

use super::changes::Change;
use super::flow::State;
use super::heap::Object;
use super::memory::Slot;
use super::pattern::{Exporter, Instance, Mapper, Part};
use super::twins::Copied;
use super::{Item, Machine, Many, ObjId, Value};
use crate::import::trace::{Leaving, Op, Read, Sort, Term};

/// Changes, in terms that hold outside the iteration, and the objects that they need.
#[derive(Clone, Default)]
pub struct Effects {
    pub changes: Vec<(Slot, Change)>,
    pub objects: Vec<(ObjId, Object)>,
    pub copies: Vec<Copied>,
    /// What has only become better known. It puts no copy out of date.
    pub learnt: Vec<(Slot, Value)>,
}

impl Effects {
    /// Takes the objects that have been made for a holder.
    pub fn take_copies(&mut self, holder: ObjId, exporter: Exporter) {
        let copied = |(original, copy)| Copied {
            original,
            copy,
            holder,
            member: exporter.members[0],
        };
        self.copies.extend(exporter.copies.into_iter().map(copied));
        self.objects.extend(exporter.made);
    }
}

/// One pass over a loop's body.
#[derive(Clone)]
pub struct Pass {
    pub each: Leaving,
    pub floor: u32,
    /// The objects before this one are older than the loop.
    pub entry_floor: u32,
    /// The state in which the body began.
    pub start: State,
    pub source: Option<Item>,
    pub element: Option<Instance>,
    pub is_closed: bool,
    /// Whether there is one iteration for each row of the domain.
    pub has_rows: bool,
    /// The spares that its iterations load for older objects. They count as older too.
    pub kept: Vec<(Slot, ObjId)>,
    /// Whether the loop is the application's, and not the prelude's.
    pub is_own: bool,
}

impl Machine {
    /// `among` is the condition that the iteration at hand met.
    pub(super) fn exporter<'a>(
        &mut self,
        pass: &'a Pass,
        population: Option<ObjId>,
        among: Term,
    ) -> Exporter<'a> {
        let (each, is_pattern) = (&pass.each, population.is_some());
        let any = match pass.has_rows {
            false => Term::EMPTY,
            true => {
                let rows = if pass.is_closed {
                    self.trace.members_where(each, among)
                } else {
                    each.domain
                };
                let seed = if is_pattern {
                    self.trace.hole(Sort::Data)
                } else {
                    self.trace.unknown(Sort::Data)
                };
                let one = self.trace.read(Read::Pick, each.entry, &[rows, seed]);
                let now = self.trace.now();
                let deleted = if rows == each.domain {
                    Term::FALSE
                } else {
                    self.trace.deleted_between(each.entry, now, rows)
                };
                let is_gone = if is_pattern {
                    self.trace.hole(Sort::Bool)
                } else {
                    self.unknown_truth()
                };
                let is_gone = self.trace.and(deleted, is_gone);
                self.trace.ite(is_gone, Term::EMPTY, one)
            }
        };
        Exporter {
            each,
            floor: pass.floor,
            population,
            members: [any; 2],
            is_closed: pass.is_closed,
            element: pass.element.as_ref(),
            is_update: false,
            copies: pass.kept.iter().map(|it| (it.1, it.1)).collect(),
            made: Vec::new(),
            substitutions: Default::default(),
            is_nested: false,
        }
    }

    /// What any number of iterations have done. If `is_exact`, they are all of them.
    pub(super) fn effects(
        &mut self,
        pass: &Pass,
        changes: &[(Slot, Change)],
        is_exact: bool,
    ) -> Effects {
        let (mut effects, mut conditions) =
            (self.kept_effects(pass), rustc_hash::FxHashMap::default());
        for (slot, change) in changes {
            let population = self.peek(slot.0, self.slots.population).object();
            let change = match change {
                Change::Append(items) => Change::Append(
                    items
                        .iter()
                        .map(|it| self.repeated(pass, it, is_exact, slot.0, &mut effects))
                        .collect(),
                ),
                Change::Scramble(item) => {
                    Change::Scramble(self.repeated(pass, item, false, slot.0, &mut effects))
                }
                Change::Assign {
                    when,
                    value,
                    is_final,
                } => {
                    let among = if self.trace.has_holes(*when) {
                        Term::TRUE
                    } else {
                        *when
                    };
                    let mut exporter = self.exporter(pass, population, among);
                    let value = exporter.value(self, value);
                    effects.take_copies(slot.0, exporter);
                    let when = match population {
                        Some(_) => self.trace.hole(Sort::Bool),
                        None if among != *when => self.sometimes(pass, among, false),
                        // What changes together in an iteration does so in all of them.
                        None => *conditions
                            .entry((among, is_exact && *is_final))
                            .or_insert_with(|| self.sometimes(pass, among, is_exact && *is_final)),
                    };
                    Change::Assign {
                        when,
                        value,
                        is_final: *is_final,
                    }
                }
            };
            effects.changes.push((*slot, change));
        }
        effects
    }

    /// Whether some iteration met a condition, or if that need not be exact, may have.
    fn sometimes(&mut self, pass: &Pass, when: Term, is_exact: bool) -> Term {
        let ever = if pass.is_closed {
            self.trace.ever(&pass.each, when)
        } else {
            Term::truth(when != Term::FALSE)
        };
        let counts = if is_exact {
            Term::TRUE
        } else {
            self.unknown_truth()
        };
        self.trace.and(ever, counts)
    }

    /// The elements that the iterations add, given what one adds.
    fn repeated(
        &mut self,
        pass: &Pass,
        item: &Item,
        is_exact: bool,
        holder: ObjId,
        effects: &mut Effects,
    ) -> Item {
        let by_row = pass.has_rows && is_exact && item.many.is_none();
        let source = pass
            .source
            .as_ref()
            .and_then(|it| Some((&it.value, it.many?)));
        let is_element = item.many.is_none()
            && pass.element.as_ref().is_some_and(|it| {
                it.pair == [item.key.clone().unwrap_or(Value::Nil), item.value.clone()]
            })
            && (by_row || source.is_some_and(|it| it.1.rows.is_none()));
        let present = match item.many {
            None => self.simplify(item.when),
            Some(_) => item.when,
        };
        let value = match source.filter(|_| is_element) {
            Some((population, _)) => population.clone(),
            None => {
                let population = self.new_id();
                let mut exporter = self.exporter(
                    pass,
                    Some(population),
                    if by_row { Term::TRUE } else { present },
                );
                if by_row {
                    exporter.members[0] =
                        self.trace
                            .node(Op::Element, self.trace.sort(pass.each.current), &[]);
                }
                // It is exported only where it is there.
                let path = self.run.paths.current.clone();
                self.learn(&[present]);
                let pair = [item.key.clone().unwrap_or(Value::Nil), item.value.clone()]
                    .map(|it| self.narrow(&it));
                let [key, value] = pair.map(|it| exporter.value(self, &it));
                self.run.paths.switch(path);
                effects.take_copies(holder, exporter);
                effects.objects.push((
                    population,
                    Object(vec![(self.slots.key, key), (self.slots.value, value)]),
                ));
                Value::Object(population, self.builtin.object.into())
            }
        };
        let is_whole = !is_element
            || is_exact && present == Term::TRUE && source.is_some_and(|it| it.1.is_whole);
        let rows = by_row.then(|| {
            [
                self.trace.members_where(&pass.each, present),
                pass.each.entry,
            ]
        });
        let now = self.trace.now();
        let has_lost_rows = rows.is_some_and(|[rows, at]| {
            self.trace.is_before(at, rows)
                && self.trace.deleted_between(at, now, rows) != Term::FALSE
        });
        let rows = rows.map(|[rows, at]| {
            [
                rows,
                if self.trace.is_before(at, rows) {
                    now
                } else {
                    at
                },
            ]
        });
        Item {
            when: if by_row {
                Term::TRUE
            } else {
                self.sometimes(pass, present, is_exact)
            },
            key: item.key.as_ref().map(|_| Value::Nil),
            value,
            many: Some(Many {
                rows,
                is_whole,
                repeats: source.is_some_and(|it| it.1.repeats),
                has_lost_rows,
            }),
        }
    }

    /// What the iterations have made of the elements themselves.
    pub(super) fn element_effects(&mut self, pass: &Pass, is_exact: bool) -> Effects {
        let mut effects = Effects::default();
        let (
            Some(element),
            Some(Item {
                value,
                many: Some(many),
                ..
            }),
        ) = (&pass.element, &pass.source)
        else {
            return effects;
        };
        let mut exporter = Exporter {
            is_update: true,
            ..self.exporter(pass, value.object(), Term::TRUE)
        };
        let mut is_among = if many.is_whole && is_exact {
            Term::TRUE
        } else {
            self.trace.hole(Sort::Bool)
        };
        if pass.has_rows {
            exporter.members[0] =
                self.trace
                    .node(Op::Element, self.trace.sort(pass.each.current), &[]);
            if is_exact && !many.is_whole {
                let shared = self
                    .trace
                    .intersection(exporter.members[0], pass.each.domain);
                is_among = self.trace.some(shared);
            }
        }
        for &Part {
            id,
            prototype,
            is_nested,
        } in &element.parts
        {
            exporter.is_nested = is_nested;
            // A nested pattern can't say which of the outer elements it is for.
            let when = match is_nested && is_among != Term::TRUE {
                true => self.trace.hole(Sort::Bool),
                false => is_among,
            };
            let (Some(end), Some(start)) = (
                self.run.heap.own.get(id).cloned(),
                pass.start.heap.own.get(id),
            ) else {
                continue;
            };
            for (slot, value) in end
                .0
                .iter()
                .filter(|it| !self.is_spare(&it.1) && !self.is_stamp(it.0))
                .collect::<Vec<_>>()
            {
                let is_written = Some(value) != start.get(*slot);
                if !is_written && (is_nested || is_among != Term::TRUE) {
                    continue;
                }
                let value = self.narrow(value);
                if is_written && Some(&value) != start.get(*slot) {
                    let change = Change::Assign {
                        when,
                        value: exporter.value(self, &value),
                        is_final: false,
                    };
                    effects.changes.push(((prototype, *slot), change));
                } else if is_among == Term::TRUE
                    && (matches!(value, Value::Data(..) | Value::Choice(_))
                        || Some(&value) != start.get(*slot))
                {
                    let value = exporter.value(self, &value);
                    effects.learnt.push(((prototype, *slot), value));
                }
            }
        }
        if let Some(population) = value.object() {
            effects.take_copies(population, exporter);
        }
        effects
    }

    pub(super) fn apply_effects(&mut self, effects: &Effects) {
        for (id, object) in &effects.objects {
            self.insert_copy(*id, object.clone());
        }
        for &((id, slot), ref value) in &effects.learnt {
            self.store_alone(id, slot, value.clone(), None);
        }
        for &((id, slot), ref change) in &effects.changes {
            let collection = Value::Object(id, self.builtin.object.into());
            match change {
                Change::Append(items) => self.append(&collection, items.clone()),
                Change::Scramble(item) => {
                    let known = self.items(&collection);
                    let mut items = self.some_of(&known);
                    items.extend((item.when != Term::FALSE).then(|| item.clone()));
                    self.set_items(&collection, items);
                }
                Change::Assign {
                    when,
                    value,
                    is_final,
                } => {
                    let old = self.latest(id, slot);
                    let new = self.choose(*when, value, &old);
                    self.store(
                        id,
                        slot,
                        new,
                        Some(value.clone()).filter(|it| *is_final && it.is_constant()),
                    );
                }
            }
        }
    }
}
