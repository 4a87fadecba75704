//! Objects that are loaded on first use.
//!
//! Code that may load one in each of ten places would leave a choice of ten objects. So the first
//! is *hoisted*: it is as if it had been made before any branch, and what is written to it is a
//! change like any other. Its owner keeps it as a *spare*, for the runs that have not loaded it yet.

use super::carried::{Effects, Pass};
use super::changes::Change;
use super::heap::{Heap, Object};
use super::memory::Slot;
use super::pattern::Mapper;
use super::{Classes, Item, Machine, Many, ObjId, Value};
use crate::import::ruby::Sym;
use crate::import::trace::Term;

/// Marks a spare that stands for whatever an iteration of a loop that is under way may load.
const FOR_THE_LOOP: Value = Value::FALSE;
/// Marks one that is not to be used again.
pub(super) const RETIRED: Value = Value::Nil;

impl Machine {
    pub(super) fn is_hoisted(&self, object: &Object) -> bool {
        object
            .0
            .first()
            .is_some_and(|it| it.0 == self.slots.hoisted)
    }

    pub(super) fn is_spare(&self, value: &Value) -> bool {
        matches!(value, Value::Object(_, Classes::One(class)) if *class == self.builtin.spare)
    }

    /// Keeps a spare from being used again.
    pub(super) fn retire(&self, heap: &mut Heap, spare: ObjId) {
        if heap.own.get(spare).is_some_and(|it| self.is_hoisted(it)) {
            heap.own.set(spare, self.slots.hoisted, RETIRED);
        }
    }

    /// An object with these slots. If `keeper` is given, no run here may have had one from it before.
    pub fn loaded(&mut self, keeper: Option<(ObjId, Sym)>, slots: &[(Sym, Value)]) -> ObjId {
        let Some((owner, name)) = keeper else {
            return self.allocate(Object(slots.to_vec()));
        };
        if let Some(spare) = self.peek(owner, name).object() {
            let mark = self.peek(spare, self.slots.hoisted);
            if mark == FOR_THE_LOOP {
                return spare;
            }
            let floor = self.run.watches.last().map_or(0, |watch| watch.floor);
            if mark == Value::TRUE && spare.0 >= floor {
                // An unknown that no run here has used is as good as a new one.
                for (slot, value) in slots.iter().filter(|it| !matches!(it.1, Value::Data(..))) {
                    if self.peek(spare, *slot) != *value {
                        self.set(spare, *slot, value.clone());
                    }
                }
                return spare;
            }
        }
        let id = self.allocate(Object(
            [&[(self.slots.hoisted, Value::TRUE)], slots].concat(),
        ));
        self.set(owner, name, Value::Object(id, self.builtin.spare.into()));
        id
    }

    /// Adds the spares that an iteration has given to objects that outlast it.
    pub(super) fn find_kept(spares: &[(Slot, ObjId)], floor: u32, kept: &mut Vec<(Slot, ObjId)>) {
        while let Some(&next) = spares.iter().find(|it| {
            !kept.contains(it) && (it.0.0.0 < floor || kept.iter().any(|own| own.1 == it.0.0))
        }) {
            kept.push(next);
        }
    }

    /// Those spares, as if each had been loaded at any moment of the loop.
    pub(super) fn kept_effects(&mut self, pass: &Pass) -> Effects {
        let (mut effects, mut exporter) =
            (Effects::default(), self.exporter(pass, None, Term::TRUE));
        for &(slot, id) in &pass.kept {
            let Some(mut spare) = self.run.heap.own.get(id).cloned() else {
                continue;
            };
            (spare.0.iter_mut()).for_each(|it| it.1 = exporter.value(self, &it.1));
            let mark = match spare.get(self.slots.hoisted) {
                Some(Value::Bool(_)) if pass.is_closed => Value::TRUE,
                Some(Value::Bool(_)) => FOR_THE_LOOP,
                _ => RETIRED,
            };
            spare.set(self.slots.hoisted, mark);
            effects.objects.push((id, spare));
            let value = Value::Object(id, self.builtin.spare.into());
            effects.changes.push((
                slot,
                Change::Assign {
                    when: Term::TRUE,
                    value,
                    is_final: false,
                },
            ));
        }
        effects
    }

    /// An array with an object for each of some rows, whose pattern has these slots.
    pub fn loaded_array(
        &mut self,
        keepers: Option<(ObjId, [Sym; 3])>,
        rows: Term,
        classes: Classes,
        slots: &[(Sym, Value)],
    ) -> Value {
        let keeper = |at: usize| keepers.map(|(owner, names)| (owner, names[at]));
        let population = self.loaded(keeper(0), &[(self.slots.key, Value::Nil)]);
        let value = Value::Object(population, self.builtin.object.into());
        let prototype = self.loaded(
            keeper(1),
            &[slots, &[(self.slots.population, value.clone())]].concat(),
        );
        if self.peek(population, self.slots.value) == Value::Unset {
            self.run.heap.own.set(
                population,
                self.slots.value,
                Value::Object(prototype, classes),
            );
        }
        let many = Some(Many {
            rows: Some([rows, self.trace.now()]),
            ..Many::ANY
        });
        let items = Value::Items(
            [Item {
                many,
                ..Item::one(None, value)
            }]
            .into(),
        );
        Value::Object(
            self.loaded(keeper(2), &[(self.slots.items, items)]),
            self.builtin.array.into(),
        )
    }
}
