//! Twins: copies that stand for one object, and so have to see what is done to each other.
//!
//! An element that is taken out of a collection is a copy of its prototype, where it can look that up.
//! An iteration that puts an object in several places makes a copy for each, and one more as their prototype.

use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::carried::{Effects, Pass};
use super::heap::Object;
use super::memory::Slot;
use super::outside::EXPOSED;
use super::pattern::Mapper;
use super::value::Closure;
use super::{Eval, Machine, ObjId, Value};
use crate::import::ruby::{Line, Sym, sym};
use crate::import::trace::{Op, Term};

/// Marks a log: a list of the prelude's that only grows, and whose elements may be out of date.
const ASIDE: &str = "@__aside";
/// Marks a prototype that is in no collection. The loops further out keep its copies together too.
const SHARED: &str = "%shared";
const OUT_OF_DATE: &str = "an object that is changed in one place and read in another";

#[derive(Default)]
pub struct Twins {
    /// For each slot that may be out of date in some twin, the slot of its stamp.
    stamps: FxHashMap<Sym, Sym>,
    /// The values of `stamps`.
    are_stamps: FxHashSet<Sym>,
    writes: i64,
    /// The symbols that the application's calls under way have for blocks, each with the first object after it.
    symbols: Vec<(Sym, u32)>,
}

/// Tells one write from every other. A copy whose stamp is not its prototype's is out of date.
#[derive(Clone, Copy)]
pub struct Stamp {
    slot: Sym,
    write: i64,
}

/// An object of an iteration's, a copy of it for use outside, and the object that holds the copy.
#[derive(Clone, Copy)]
pub struct Copied {
    pub original: ObjId,
    pub copy: ObjId,
    pub holder: ObjId,
    /// What stands for the loop's member in the copy.
    pub member: Term,
}

impl Machine {
    /// Gives the objects that have several copies a prototype. `all` are the effects of the same iterations.
    pub(super) fn pair_twins(&mut self, pass: &Pass, all: &mut [Effects]) {
        let mut copies = Vec::from_iter(all.iter().flat_map(|it| &it.copies).copied());
        copies.retain(|it| it.original != it.copy && !self.is_aside(it.holder));
        let objects = all.iter_mut().flat_map(|it| &mut it.objects);
        let mut objects = FxHashMap::from_iter(objects.map(|it| (it.0, &mut it.1)));
        let links = [self.slots.prototype, self.slots.value];
        let is_unlinked = |it: &Object| links.iter().all(|&slot| it.get(slot).is_none());
        copies.retain(|it| objects.get(&it.copy).is_some_and(|it| is_unlinked(it)));
        copies.sort_by_key(|it| (it.original, it.copy));
        let families = copies.chunk_by(|a, b| a.original == b.original);
        let mut shared =
            Vec::from_iter(families.filter(|it| it.len() > 1).map(|it| it[0].original));
        shared.retain(|&it| pass.is_own || self.peek(it, sym(SHARED)) != Value::Unset);
        if shared.is_empty() {
            return;
        }
        let population = self.new_id();
        let mut exporter = self.exporter(pass, Some(population), Term::TRUE);
        if pass.has_rows {
            let sort = self.trace.sort(pass.each.current);
            exporter.members[0] = self.trace.node(Op::Element, sort, &[]);
        }
        for original in shared {
            exporter.object(self, original);
        }
        for copied in copies {
            let prototype = exporter.copies.get(&copied.original);
            if let Some((&prototype, copy)) = prototype.zip(objects.get_mut(&copied.copy)) {
                let is_nested = self.peek(copied.original, self.slots.population) != Value::Unset;
                self.link_to_prototype(copy, prototype, (!is_nested).then_some(copied.member));
            }
        }
        for (_, prototype) in &mut exporter.made {
            prototype.set(sym(SHARED), Value::TRUE);
        }
        if let Some(first) = all.first_mut() {
            first.objects.push((population, Object::default()));
            first.objects.extend(exporter.made);
        }
    }

    pub(super) fn is_aside(&mut self, list: ObjId) -> bool {
        self.peek(list, sym(ASIDE)) != Value::Unset
    }

    /// A loop is the application's own if it runs a block that the same run made before it. A callback is older.
    pub(super) fn note_block(&mut self, closure: &Closure) {
        let frame = closure.frame.0;
        if frame >= self.base.objects && !self.sources[closure.routine.line.file].is_prelude {
            self.own_loops_after(frame);
        }
    }

    /// The same, for a block that is a symbol.
    pub(super) fn note_symbol(&mut self, name: Sym) {
        if let Some(&(_, floor)) = self.twins.symbols.last().filter(|it| it.0 == name) {
            self.own_loops_after(floor);
        }
    }

    fn own_loops_after(&mut self, object: u32) {
        (self.run.watches.iter_mut()).for_each(|it| it.is_own |= object < it.floor);
    }

    /// Runs a call whose block is a symbol.
    pub(super) fn giving_symbol(
        &mut self,
        name: Sym,
        line: Line,
        call: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let outer = self.twins.symbols.len();
        if !self.sources[line.file].is_prelude {
            let floor = self.new_id().0;
            self.twins.symbols.push((name, floor));
        }
        let result = call(self);
        self.twins.symbols.truncate(outer);
        result
    }

    pub(super) fn prototype_of(&self, id: ObjId) -> Option<ObjId> {
        (self.run.heap.own.get(id)?.get(self.slots.prototype))?.object()
    }

    /// Itself, and what it is a copy of.
    pub(super) fn lineage(&self, id: ObjId) -> impl Iterator<Item = ObjId> {
        iter::successors(Some(id), |&it| self.prototype_of(it))
    }

    fn may_have_twins(&self, object: &Object) -> bool {
        let links = [self.slots.prototype, self.slots.population];
        object.0.iter().any(|it| links.contains(&it.0))
    }

    /// Whether the copies of an object have to agree on the slot.
    pub(super) fn is_telling(&self, slot: Sym) -> bool {
        slot == self.slots.items
            || slot.is(EXPOSED)
            || !slot.text().starts_with('%') && !self.writers.per_copy.contains(&slot)
    }

    /// Whether writing the slot changes what a read of one of the others gives, by way of a twin.
    pub(super) fn shows_in_a_twin(
        &self,
        (id, slot): Slot,
        others: impl IntoIterator<Item = Slot>,
    ) -> bool {
        let object = self.run.heap.own.get(id);
        if !object.is_some_and(|it| self.may_have_twins(it)) || !self.is_telling(slot) {
            return false;
        }
        let own = Vec::from_iter(self.lineage(id));
        let is_alike = |it: &Slot| [slot, self.slots.population].contains(&it.1) && it.0 != id;
        let mut others = others.into_iter().filter(is_alike);
        others.any(|other| self.lineage(other.0).any(|it| own.contains(&it)))
    }

    /// Whether one of the slots is in another copy of the element of one of the application's loops.
    pub(super) fn has_twin_among<'s>(
        &self,
        pass: &Pass,
        mut slots: impl Iterator<Item = &'s Slot>,
    ) -> bool {
        let parts = pass.element.as_ref().map_or(&[][..], |it| &it.parts);
        let is_prototype = |id: ObjId| parts.iter().any(|it| it.prototype == id);
        pass.is_own
            && !parts.is_empty()
            && slots.any(|it| self.lineage(it.0).skip(1).any(is_prototype))
    }

    /// Stamps are not carried out of a loop or a summary, as each write that is gets a new one.
    pub(super) fn is_stamp(&self, slot: Sym) -> bool {
        self.twins.are_stamps.contains(&slot)
    }

    pub(super) fn new_stamp(&mut self, id: ObjId, slot: Sym) -> Option<Stamp> {
        let object = self.run.heap.own.get(id)?;
        if !self.may_have_twins(object) || !self.is_telling(slot) {
            return None;
        }
        let twins = &mut self.twins;
        let slot = *twins.stamps.entry(slot).or_insert_with(|| {
            let stamp = sym(&format!("%last {slot}"));
            twins.are_stamps.insert(stamp);
            stamp
        });
        twins.writes += 1;
        let write = twins.writes;
        Some(Stamp { slot, write })
    }

    /// A pattern can't look anything up, so one that is out of date stays so.
    pub(super) fn put_stamp(&mut self, id: ObjId, stamp: Stamp) {
        if !self.is_pattern(id) || !self.is_out_of_date(id, stamp.slot) {
            self.store_alone(id, stamp.slot, Value::Int(stamp.write), None);
        }
    }

    fn is_pattern(&self, id: ObjId) -> bool {
        let object = self.run.heap.own.get(id);
        object.is_some_and(|it| it.get(self.slots.population).is_some())
    }

    /// What another copy has since given the slot. Where that can't be told, it is a gap.
    pub(super) fn newer_than_twin(&mut self, id: ObjId, slot: Sym) -> Option<Value> {
        let stamp = *self.twins.stamps.get(&slot)?;
        // A pattern is read only to make an element, which looks for itself.
        if self.is_pattern(id) || !self.is_out_of_date(id, stamp) || self.has_last_write(id, stamp)
        {
            return None;
        }
        let newer = self.take_again(id, slot);
        match &newer {
            Some(value) => self.catch_up((id, slot), stamp, value),
            None => {
                tracing::debug!(%slot, at = %self.whereabouts(), "out of date");
                self.gap(OUT_OF_DATE, None);
            }
        }
        newer
    }

    /// So that two reads with no write between them agree. A loop would take it for a write.
    fn catch_up(&mut self, (id, slot): Slot, stamp: Sym, value: &Value) {
        let is_hoisted = (self.run.heap.own.get(id)).is_none_or(|it| self.is_hoisted(it));
        if !is_hoisted && !self.is_watched(id) {
            let last = self.last_stamp(id, stamp);
            self.run.heap.own.set(id, slot, value.clone());
            self.run.heap.own.set(id, stamp, last);
        }
    }

    /// That of the last write to any twin, as each goes through to the first prototype.
    fn last_stamp(&mut self, mut id: ObjId, stamp: Sym) -> Value {
        while let Some(prototype) = self.peek(id, self.slots.prototype).object() {
            id = prototype;
        }
        self.peek(id, stamp)
    }

    /// Then it is up to date, though a pattern that it came by is not.
    fn has_last_write(&mut self, id: ObjId, stamp: Sym) -> bool {
        let (own, last) = (self.peek(id, stamp), self.last_stamp(id, stamp));
        own == last && last.alternatives().all(|it| *it.1 != Value::Unset)
    }

    /// Whether two objects are one, which two copies of elements may be.
    pub(super) fn same_object(&mut self, a: &Value, b: &Value) -> Term {
        let (&Value::Object(first, own), &Value::Object(second, theirs)) = (a, b) else {
            return Term::FALSE;
        };
        if first == second {
            return Term::TRUE;
        }
        let [own, theirs] = [own, theirs].map(|it| self.classes.members(it));
        let is_alike = own.iter().any(|it| theirs.contains(it));
        let marks = [self.slots.is_copy, self.slots.prototype];
        let mut is_copy = |id| marks.iter().any(|&it| self.peek(id, it) != Value::Unset);
        match is_alike && is_copy(first) && is_copy(second) {
            true => self.unknown_truth(),
            false => Term::FALSE,
        }
    }

    /// A summary that makes an element holds only where the pattern's prototypes have stamps for the same slots.
    pub(super) fn rest_on_stamps(&mut self, pattern: ObjId) {
        if self.run.inputs.is_some() {
            self.slots_of_prototypes(pattern);
        }
    }

    /// Where to find what any other copy of an object has been given.
    pub(super) fn slots_of_prototypes(&mut self, mut id: ObjId) -> Vec<Slot> {
        let mut all = Vec::new();
        while let Some(prototype) = self.peek(id, self.slots.prototype).object() {
            id = prototype;
            let names = self.slot_names(id).into_iter();
            all.extend(names.filter(|&it| self.is_telling(it)).map(|it| (id, it)));
        }
        all
    }

    /// The slots that an object may have, for code that goes through them all.
    pub(super) fn list_slots(&mut self, id: ObjId) -> Vec<Sym> {
        self.read_any_slot(id);
        let mut names = self.slot_names(id);
        if id.0 < self.base.objects && !self.is_booting {
            self.constant_calls.impurities += 1;
            if self.run.inputs.is_some() {
                names.extend(self.import_slot_names(id));
            }
        }
        names.extend(self.slots_of_prototypes(id).into_iter().map(|it| it.1));
        names.sort();
        names.dedup();
        names
    }

    /// What a write that changes the slot only in part, or on some runs, starts from.
    pub(super) fn latest(&mut self, id: ObjId, slot: Sym) -> Value {
        (self.newer_than_twin(id, slot)).unwrap_or_else(|| self.peek(id, slot))
    }

    fn is_out_of_date(&mut self, mut id: ObjId, stamp: Sym) -> bool {
        let mut next = self.prototype_of(id);
        while let Some(prototype) = next {
            if self.lags(id, prototype, stamp) {
                return true;
            }
            (id, next) = (
                prototype,
                self.peek(prototype, self.slots.prototype).object(),
            );
        }
        false
    }

    fn lags(&mut self, id: ObjId, prototype: ObjId, stamp: Sym) -> bool {
        let [own, last] = [id, prototype].map(|it| self.peek(it, stamp));
        let differs = self.test(&last, |this, last| {
            this.test(&own, |_, own| {
                Term::truth(own != last && *last != Value::Unset)
            })
        });
        self.decide(differs) != Some(false)
    }
}
