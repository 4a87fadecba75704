//! Reading and writing the slots of objects.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::heap::Object;
use super::twins::Stamp;
use super::{ClassId, Machine, ObjId, Value};
use crate::import::ruby::Sym;
use crate::import::trace::{Op, Sort, Term};

pub type Slot = (ObjId, Sym);

/// The objects as the application's files have left them.
#[derive(Default)]
pub struct Base {
    pub slots: FxHashMap<ObjId, Object>,
    /// How many ids they have taken.
    pub objects: u32,
    pub classes: usize,
    /// How many terms there were then.
    pub terms: usize,
    /// The slots that some run has written.
    pub mutable: FxHashSet<Slot>,
    /// The hashes in which some run has kept unknown data.
    pub caches: FxHashSet<ObjId>,
}

/// What a loop's body does to the objects that are older than it.
#[derive(Default)]
pub struct Watch {
    pub floor: u32,
    pub reads: FxHashSet<Slot>,
    /// With whether each write gave the same constant, if so.
    pub writes: IndexMap<Slot, Option<Value>, FxBuildHasher>,
    /// The condition under which this iteration has last written each, so that a read sees no other's.
    pub written_when: FxHashMap<Slot, Term>,
    /// Each slot that has been given a spare, and that spare.
    pub spares: Vec<(Slot, ObjId)>,
    /// Whether the loop runs a block of the application's.
    pub is_own: bool,
}

impl Watch {
    fn wrote(&mut self, slot: Slot, constant: Option<Value>) {
        let known = self.writes.entry(slot).or_insert_with(|| constant.clone());
        *known = constant.filter(|it| Some(it) == known.as_ref());
    }
}

impl Machine {
    pub(super) fn new_id(&mut self) -> ObjId {
        if self.objects + 1 >= ObjId::LIMIT {
            self.deadline = 0;
        } else {
            self.objects += 1;
        }
        ObjId(self.objects - 1)
    }

    pub(super) fn allocate(&mut self, object: Object) -> ObjId {
        let id = self.new_id();
        self.run.heap.own.insert(id, object);
        id
    }

    pub fn instance(&mut self, class: ClassId) -> Value {
        Value::Object(self.allocate(Object::default()), class.into())
    }

    pub fn get(&mut self, id: ObjId, slot: Sym) -> Value {
        let own = self.get_to_copy(id, slot);
        self.newer_than_twin(id, slot).unwrap_or(own)
    }

    pub(super) fn get_to_copy(&mut self, id: ObjId, slot: Sym) -> Value {
        if let Some(inputs) = &mut self.run.inputs {
            inputs.is_spoilt |= slot == self.slots.items && inputs.logs.contains(&id);
        }
        if let Some(watch) = self.run.watches.last().filter(|_| self.is_watched(id))
            && watch
                .written_when
                .get(&(id, slot))
                .is_none_or(|&when| self.decide(when) != Some(true))
            && let Some(watch) = self.run.watches.last_mut()
        {
            watch.reads.insert((id, slot));
        }
        self.peek(id, slot)
    }

    /// Stands for the reads of all the slots that a loop may yet give it.
    pub(super) fn read_any_slot(&mut self, id: ObjId) {
        self.get_to_copy(id, self.slots.population);
    }

    /// Whether it may be there before and after the innermost loop.
    pub(super) fn is_watched(&self, id: ObjId) -> bool {
        self.run.watches.last().is_some_and(|watch| {
            id.0 < watch.floor
                || self
                    .run
                    .heap
                    .own
                    .get(id)
                    .is_some_and(|it| self.is_hoisted(it))
        })
    }

    /// Reads a slot only to add to it, which doesn't make one iteration depend on another.
    pub(super) fn peek(&mut self, id: ObjId, slot: Sym) -> Value {
        let own = match self.run.heap.own.get(id) {
            Some(object) if !self.is_hoisted(object) => {
                return object.get(slot).cloned().unwrap_or(Value::Unset);
            }
            object => object.map(|it| it.get(slot).cloned().unwrap_or(Value::Unset)),
        };
        if own.is_none()
            && id.0 < self.base.objects
            && !self.is_booting
            && !self.base.mutable.contains(&(id, slot))
        {
            self.rest_on_constant((id, slot));
            return self.constant_slot(id, slot);
        }
        self.constant_calls.impurities += 1;
        let written = self
            .run
            .heap
            .changes
            .get(id)
            .and_then(|object| object.get(slot))
            .cloned();
        self.unless_unset(written.unwrap_or(Value::Unset), |this| {
            own.unwrap_or_else(|| this.initial(id, slot))
        })
    }

    /// The value, with another where it is unset.
    pub fn unless_unset(&mut self, value: Value, other: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some((when, _)) = value.alternatives().find(|it| *it.1 == Value::Unset) else {
            return value;
        };
        let rest = value.alternatives().filter(|it| *it.1 != Value::Unset);
        let rest: Vec<_> = rest.map(|(when, it)| (when, it.clone())).collect();
        match self.decide(when) {
            _ if rest.is_empty() => other(self),
            Some(false) => self.choice(rest),
            _ => {
                let (other, rest) = (other(self), self.choice(rest));
                self.choose(when, &other, &rest)
            }
        }
    }

    fn initial(&mut self, id: ObjId, slot: Sym) -> Value {
        if self.run.inputs.is_some() {
            self.import_slot(id, slot)
        } else {
            self.constant_slot(id, slot)
        }
    }

    fn constant_slot(&self, id: ObjId, slot: Sym) -> Value {
        self.base
            .slots
            .get(&id)
            .and_then(|object| object.get(slot))
            .cloned()
            .unwrap_or(Value::Unset)
    }

    pub fn set(&mut self, id: ObjId, slot: Sym, value: Value) {
        let constant = value.is_constant().then(|| value.clone());
        self.store(id, slot, value, constant);
    }

    /// `constant` is what it gives the slot, where it changes it at all.
    pub(super) fn store(&mut self, id: ObjId, slot: Sym, value: Value, constant: Option<Value>) {
        let stamp = self.new_stamp(id, slot);
        self.store_stamped((id, slot), value, constant, stamp);
    }

    fn store_stamped(
        &mut self,
        (id, slot): Slot,
        value: Value,
        constant: Option<Value>,
        stamp: Option<Stamp>,
    ) {
        if let Some(stamp) = stamp {
            self.put_stamp(id, stamp);
        }
        let object = self.run.heap.own.get(id).filter(|it| !self.is_hoisted(it));
        // A spare is one object, and a prototype stands for many.
        let is_spare = || value.alternatives().any(|it| self.is_spare(it.1));
        let prototype = object.and_then(|it| it.get(self.slots.prototype)?.object());
        match prototype.filter(|_| !is_spare()) {
            Some(prototype) => {
                self.store_alone(id, slot, value.clone(), constant);
                let all = self.written_through(id, prototype, slot, &value);
                let constant = all.is_constant().then(|| all.clone());
                self.store_stamped((prototype, slot), all, constant, stamp);
            }
            None => self.store_alone(id, slot, value, constant),
        }
    }

    /// The same, for this very object and not what it is a copy of.
    pub(super) fn store_alone(
        &mut self,
        id: ObjId,
        slot: Sym,
        value: Value,
        constant: Option<Value>,
    ) {
        self.escape(&value);
        if id.0 < self.run.raising.floor {
            self.run.raising.last = None;
        }
        let (spare, is_watched) = (
            value.object().filter(|_| self.is_spare(&value)),
            self.is_watched(id),
        );
        let is_hoisted =
            (spare.and_then(|it| self.run.heap.own.get(it))).is_some_and(|it| self.is_hoisted(it));
        match (self.run.watches.last_mut(), spare) {
            // A copy of a spare may be an ordinary object, which a loop copies in turn.
            (Some(watch), Some(spare)) if is_hoisted => watch.spares.push(((id, slot), spare)),
            (Some(watch), None) if is_watched => watch.wrote((id, slot), constant),
            _ => {}
        }
        if self
            .run
            .heap
            .own
            .get(id)
            .is_some_and(|it| !self.is_hoisted(it))
        {
            return self.run.heap.own.set(id, slot, value);
        }
        if !self.is_booting && id.0 < self.base.objects && self.base.mutable.insert((id, slot)) {
            self.summaries.forget_readers((id, slot));
            self.constant_calls.clear();
        }
        self.constant_calls.impurities += 1;
        self.run.heap.changes.set(id, slot, value);
    }

    /// What the prototype's slot is to hold, as an element that was taken out of a collection is still in it.
    fn written_through(&mut self, id: ObjId, prototype: ObjId, slot: Sym, value: &Value) -> Value {
        let [own, theirs] = [id, prototype].map(|it| self.peek(it, self.slots.row).term());
        let is_by_row = theirs.is_some_and(|it| self.trace.op(it) == Op::Element);
        let population = self.peek(prototype, self.slots.population).object();
        // A pattern may be for only some of the elements, and the collections inside elements may share a row.
        let is_one = [Some(id), population]
            .into_iter()
            .flatten()
            .all(|it| self.peek(it, self.slots.population) == Value::Unset);
        let mut is_it = if is_one && is_by_row && own.is_some() {
            Term::TRUE
        } else {
            self.trace.hole(Sort::Bool)
        };
        if let Some(row) = own.filter(|_| is_by_row) {
            let element = self.trace.node(Op::Element, self.trace.sort(row), &[]);
            let both = self.trace.intersection(element, row);
            let has_the_row = self.trace.some(both);
            is_it = self.trace.and(is_it, has_the_row);
        }
        let old = self.peek(prototype, slot);
        self.choose(is_it, value, &old)
    }

    pub(super) fn slot_names(&mut self, id: ObjId) -> Vec<Sym> {
        let is_own = |it: &&(Sym, Value)| it.0 != self.slots.hoisted && !self.is_spare(&it.1);
        let names = |object: Option<&Object>| {
            object
                .iter()
                .flat_map(|it| &it.0)
                .filter(is_own)
                .map(|it| it.0)
                .collect::<Vec<_>>()
        };
        let (own, mut all) = (
            self.run.heap.own.get(id),
            names(self.run.heap.changes.get(id)),
        );
        match own.is_none() && self.run.inputs.is_some() && id.0 >= self.base.objects {
            true => all.extend(self.import_slot_names(id)),
            false => all.extend(names(own.or_else(|| self.base.slots.get(&id)))),
        }
        all.sort();
        all.dedup();
        all
    }

    /// A slot of whichever object a value is.
    pub fn slot(&mut self, owner: &Value, slot: Sym) -> Value {
        if let Some(id) = owner.object() {
            return self.get(id, slot);
        }
        let owner = self.narrow(owner);
        let each = owner.alternatives().map(|(when, it)| {
            let held = it.object().map_or(Value::Unset, |id| self.get(id, slot));
            if !matches!(held, Value::Choice(_)) {
                return (when, held);
            }
            let path = self.run.paths.current.clone();
            self.learn_alternative(&owner, when);
            let held = self.narrow(&held);
            self.run.paths.switch(path);
            (when, held)
        });
        let each = each.collect();
        self.combine(each)
    }

    /// The same, and nil if it is unset.
    pub fn ivar(&mut self, owner: &Value, slot: Sym) -> Value {
        let value = self.slot(owner, slot);
        self.unless_unset(value, |_| Value::Nil)
    }

    /// One that is removed is left nil, so such a nil may mean either.
    pub(super) fn has_ivar(&mut self, owner: &Value, slot: Sym) -> Term {
        let (value, is_removable) = (self.slot(owner, slot), self.writers.is_removable(slot));
        self.test(&value, |this, it| match it {
            Value::Nil if is_removable => this.unknown_truth(),
            _ => Term::truth(*it != Value::Unset),
        })
    }

    pub fn set_slot(&mut self, owner: &Value, slot: Sym, value: Value) {
        let owner = self.narrow(owner);
        if let Some(id) = owner.object() {
            return self.set(id, slot, value);
        }
        for (when, id) in owner
            .alternatives()
            .filter_map(|(when, it)| Some((when, it.object()?)))
        {
            let old = self.latest(id, slot);
            let new = self.choose(when, &value, &old);
            self.set(id, slot, new);
        }
    }

    /// Makes all that has been done part of the state that runs start from.
    pub(super) fn commit(&mut self) {
        let heap = std::mem::take(&mut self.run.heap);
        for (id, object) in heap.own.objects() {
            self.base.slots.insert(id, object.clone());
        }
        for (id, object) in heap.changes.objects() {
            for (slot, value) in &object.0 {
                let value = self.unless_unset(value.clone(), |this| this.initial(id, *slot));
                self.base.slots.entry(id).or_default().set(*slot, value);
            }
        }
    }

    /// Sets a variable, whose old value is then of no further account here.
    pub(super) fn overwrite(&mut self, id: ObjId, slot: Sym, value: Value) {
        self.set(id, slot, value);
        let guard = self.guard();
        if let Some(watch) = self
            .run
            .watches
            .last_mut()
            .filter(|watch| id.0 < watch.floor)
        {
            watch.written_when.insert((id, slot), guard);
        }
    }
}
