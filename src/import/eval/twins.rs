//! Twins: copies that stand for one object. What is done to one is not done to the others.
//!
//! An iteration that puts an object in several places makes a copy for each, and those share a ledger.
//! To read in one what another has been given is a gap.
//! An element that is taken out of a collection is a copy of its prototype, where it can look that up.

use std::collections::BTreeMap;
use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::carried::{Effects, Pass};
use super::heap::Object;
use super::memory::Slot;
use super::value::Closure;
use super::{Eval, Machine, ObjId, Value};
use crate::import::ruby::{Line, Sym, sym};
use crate::import::trace::Term;

/// Marks a list of the prelude's whose elements may be out of date.
const ASIDE: &str = "@__aside";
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

/// Tells one write from every other. A copy whose stamp is not its ledger's or its prototype's is out of date.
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
}

impl Machine {
    /// `all` are the effects of the same iterations.
    pub(super) fn pair_twins(&mut self, pass: &Pass, all: &mut [Effects]) {
        let slot = self.slots.ledger;
        let copies = Vec::from_iter(all.iter().flat_map(|it| &it.copies).copied());
        let objects = all.iter_mut().flat_map(|it| &mut it.objects);
        let mut objects = FxHashMap::from_iter(objects.map(|it| (it.0, &mut it.1)));
        let mut families: BTreeMap<ObjId, Vec<Copied>> = BTreeMap::new();
        for &copied in copies.iter().filter(|it| it.original != it.copy) {
            families.entry(copied.original).or_default().push(copied);
        }
        // Twins from an inner loop keep to one copy of their ledger.
        let firsts = families
            .values()
            .flat_map(|all| all.iter().map(|it| (it.copy, all[0].copy)));
        let firsts = FxHashMap::from_iter(firsts);
        let mut ledgers = Vec::new();
        for family in families.values() {
            let mut twins = Vec::new();
            for copied in family {
                let Some(object) = objects.get_mut(&copied.copy) else {
                    continue;
                };
                if self.peek(copied.holder, sym(ASIDE)) != Value::Unset {
                    object.0.retain(|it| it.0 != slot);
                } else if let Some(ledger) = object.get(slot).and_then(Value::object) {
                    let first = *firsts.get(&ledger).unwrap_or(&ledger);
                    object.set(slot, Value::Object(first, self.builtin.object.into()));
                } else if pass.is_own && object.get(self.slots.prototype).is_none() {
                    twins.push(copied.copy);
                }
            }
            if twins.len() < 2 {
                continue;
            }
            let (ledger, mut stamps) = (self.new_id(), Object::default());
            for twin in twins {
                if let Some(object) = objects.get_mut(&twin) {
                    stamps.0 =
                        Vec::from_iter(object.0.iter().filter(|it| self.is_stamp(it.0)).cloned());
                    object.set(slot, Value::Object(ledger, self.builtin.object.into()));
                }
            }
            ledgers.push((ledger, stamps));
        }
        if let Some(first) = all.first_mut() {
            first.objects.extend(ledgers);
        }
    }

    /// A loop is the application's own if it runs a block that the same run made before it. A callback is older.
    pub(super) fn note_block(&mut self, closure: &Closure) {
        let frame = closure.frame.0;
        if frame >= self.base.objects && !self.sources[closure.routine.line.file].is_prelude {
            (self.run.watches.iter_mut()).for_each(|it| it.is_own |= frame < it.floor);
        }
    }

    /// The same, for a block that is a symbol.
    pub(super) fn note_symbol(&mut self, name: Sym) {
        if let Some(&(_, floor)) = self.twins.symbols.last().filter(|it| it.0 == name) {
            (self.run.watches.iter_mut()).for_each(|it| it.is_own |= floor < it.floor);
        }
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

    /// Its ledger and its prototype.
    fn links_of(&self, id: ObjId) -> [Option<ObjId>; 2] {
        let object = self.run.heap.own.get(id);
        let links = [self.slots.ledger, self.slots.prototype];
        links.map(|slot| object?.get(slot)?.object())
    }

    /// Itself, what it is a copy of, and the ledgers of those.
    fn lineage(&self, id: ObjId) -> impl Iterator<Item = ObjId> {
        let copies = iter::successors(Some(id), |&it| self.links_of(it)[1]);
        copies.flat_map(|it| iter::once(it).chain(self.links_of(it)[0]))
    }

    fn may_have_twins(&self, object: &Object) -> bool {
        let links = [
            self.slots.ledger,
            self.slots.prototype,
            self.slots.population,
        ];
        object.0.iter().any(|it| links.contains(&it.0))
    }

    /// The prelude's caches don't count.
    pub(super) fn is_telling(&self, slot: Sym) -> bool {
        let name = slot.text();
        !name.starts_with('%') && !name.starts_with("@__")
            || [self.slots.items, self.slots.row].contains(&slot)
            || self.writers.observable.contains(&slot)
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
        let caches = self
            .writers
            .caches
            .get(&slot)
            .map_or(&[][..], Vec::as_slice);
        let is_affected =
            |name| [slot, self.slots.population].contains(&name) || caches.contains(&name);
        let is_alike = |it: &Slot| is_affected(it.1) && it.0 != id;
        let mut others = others.into_iter().filter(is_alike);
        others.any(|other| self.lineage(other.0).any(|it| own.contains(&it)))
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
        let slot = twins.stamps.get(&slot).copied().unwrap_or_else(|| {
            let stamp = sym(&format!("%last {slot}"));
            let caches = self.writers.caches.get(&slot).into_iter().flatten();
            twins
                .stamps
                .extend(caches.chain([&slot]).map(|&it| (it, stamp)));
            twins.are_stamps.insert(stamp);
            stamp
        });
        twins.writes += 1;
        let write = twins.writes;
        Some(Stamp { slot, write })
    }

    pub(super) fn put_stamp(&mut self, id: ObjId, stamp: Stamp) {
        for each in self.links_of(id)[0].into_iter().chain([id]) {
            self.store_alone(each, stamp.slot, Value::Int(stamp.write), None);
        }
    }

    /// What another copy has since given the slot. Where that can't be told, it is a gap.
    pub(super) fn newer_than_twin(&mut self, id: ObjId, slot: Sym) -> Option<Value> {
        let stamp = *self.twins.stamps.get(&slot)?;
        // A pattern is read only to make an element, which looks for itself.
        self.run
            .heap
            .own
            .get(id)
            .filter(|it| it.get(self.slots.population).is_none())?;
        let (mut copy, mut lags_a_prototype) = (id, false);
        loop {
            let [ledger, prototype] = self.links_of(copy);
            if ledger.is_some_and(|it| self.lags(copy, it, stamp)) {
                break;
            }
            match prototype {
                Some(prototype) => {
                    lags_a_prototype |= self.lags(copy, prototype, stamp);
                    copy = prototype;
                }
                None if !lags_a_prototype => return None,
                None => match self.take_again(id, slot) {
                    None => break,
                    newer => return newer,
                },
            }
        }
        tracing::debug!(%slot, lags_a_prototype, at = %self.whereabouts(), "out of date");
        self.gap(OUT_OF_DATE, None);
        None
    }

    fn lags(&mut self, id: ObjId, ledger: ObjId, stamp: Sym) -> bool {
        let [own, last] = [id, ledger].map(|it| self.peek(it, stamp));
        let differs = self.test(&last, |this, last| {
            this.test(&own, |_, own| {
                Term::truth(own != last && *last != Value::Unset)
            })
        });
        self.decide(differs) != Some(false)
    }
}
