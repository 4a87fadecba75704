//! Twins: copies that stand for one object. What is done to one is not done to the others.
//!
//! An iteration that puts an object in several places makes a copy for each, and those share a ledger.
//! To read in one what another has been given is a gap.
//! An element that is taken out of a collection is a copy of its prototype, where it can look that up.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::carried::{Effects, Pass};
use super::heap::Object;
use super::value::Closure;
use super::{Machine, ObjId, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::Term;

/// Marks a list of the prelude's whose elements may be out of date.
const ASIDE: &str = "@__aside";
/// Before the name of a slot, the slot that says where it was last written.
const STAMP: &str = "%last ";
const OUT_OF_DATE: &str = "an object that is changed in one place and read in another";

#[derive(Default)]
pub struct Twins {
    /// For each slot that some twin has been given, its stamp.
    stamps: FxHashMap<Sym, Sym>,
}

impl Machine {
    /// `copies` has each original with a copy of it, and the object that holds the copy.
    pub(super) fn pair_twins(&mut self, pass: &Pass, effects: &mut Effects, copies: &[[ObjId; 3]]) {
        let places = FxHashMap::from_iter(effects.objects.iter().map(|it| it.0).zip(0_usize..));
        let mut families: BTreeMap<ObjId, Vec<usize>> = BTreeMap::new();
        for &[original, copy, holder] in copies {
            let Some(&place) = places.get(&copy).filter(|_| original != copy) else {
                continue;
            };
            let object = &mut effects.objects[place].1;
            if self.peek(holder, sym(ASIDE)) != Value::Unset {
                object.0.retain(|it| it.0 != self.slots.ledger);
            } else if pass.is_own && object.get(self.slots.prototype).is_none() {
                families.entry(original).or_default().push(place);
            }
        }
        for twins in families.into_values().filter(|it| it.len() > 1) {
            let mut stamps = effects.objects[twins[0]].1.clone();
            stamps.0.retain(|it| it.0.text().starts_with(STAMP));
            let ledger = self.new_id();
            effects.objects.push((ledger, stamps));
            let ledger = Value::Object(ledger, self.builtin.object.into());
            for place in twins {
                effects.objects[place]
                    .1
                    .set(self.slots.ledger, ledger.clone());
            }
        }
    }

    /// A loop is the application's own if it runs a block that the same run made before it. A callback is older.
    pub(super) fn note_block(&mut self, closure: &Closure) {
        let frame = closure.frame.0;
        if frame >= self.base.objects && !self.sources[closure.routine.line.file].is_prelude {
            (self.run.watches.iter_mut()).for_each(|it| it.is_own |= frame < it.floor);
        }
    }

    fn ledgers_of(&self, id: ObjId) -> [Option<ObjId>; 2] {
        let object = self.run.heap.own.get(id);
        let links = [self.slots.ledger, self.slots.prototype];
        links.map(|slot| object?.get(slot)?.object())
    }

    /// The prelude's caches don't count.
    fn is_telling(&self, slot: Sym) -> bool {
        let name = slot.text();
        !name.starts_with('%') && !name.starts_with("@__")
            || [self.slots.items, self.slots.row].contains(&slot)
            || self.writers.observable.contains(&slot)
    }

    pub(super) fn note_write_to_twin(&mut self, id: ObjId, slot: Sym) {
        let is_prototype = |it: &Object| it.get(self.slots.population).is_some();
        let is_twin =
            self.ledgers_of(id) != [None; 2] || self.run.heap.own.get(id).is_some_and(is_prototype);
        let Some(site) = self.site.filter(|_| is_twin && self.is_telling(slot)) else {
            return;
        };
        let stamp =
            *(self.twins.stamps.entry(slot)).or_insert_with(|| sym(&format!("{STAMP}{slot}")));
        let place = Value::symbol(&format!("{}:{}", site.line.file.0, site.line.number));
        for each in self.ledgers_of(id).into_iter().flatten().chain([id]) {
            self.store_alone(each, stamp, place.clone(), Some(place.clone()));
        }
    }

    /// What another copy has since given the slot. Where that can't be told, it is a gap.
    pub(super) fn newer_than_twin(&mut self, id: ObjId, slot: Sym) -> Option<Value> {
        let stamp = *self.twins.stamps.get(&slot)?;
        let (mut copy, mut lags_a_prototype) = (id, false);
        loop {
            let [ledger, prototype] = self.ledgers_of(copy);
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
