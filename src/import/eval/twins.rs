//! Twins: the copies of one object that an iteration has put in several places.
//!
//! Each place has a pattern of its own, so what is done to one twin is not seen in another. To read it there is a gap.

use rustc_hash::FxHashMap;

use super::carried::Effects;
use super::heap::Object;
use super::{Machine, ObjId, Value};
use crate::import::ruby::{Sym, sym};

/// Which of them this one is.
const SIDE: &str = "%side";
/// Marks a list of the prelude's whose elements may be out of date.
const ASIDE: &str = "@__aside";

#[derive(Default)]
pub struct Twins {
    pub are_any: bool,
    /// How often one of the application's blocks has been run. The prelude's own loops allow for their twins.
    pub own_blocks_run: u64,
}

impl Machine {
    /// `copies` has each original with a copy of it, and the object that holds the copy.
    pub(super) fn pair_twins(&mut self, effects: &mut Effects, copies: &[[ObjId; 3]]) {
        let mut families: FxHashMap<ObjId, Vec<ObjId>> = FxHashMap::default();
        for &[original, copy, holder] in copies {
            if original != copy && self.peek(holder, sym(ASIDE)) == Value::Unset {
                families.entry(original).or_default().push(copy);
            }
        }
        let mut families = Vec::from_iter(families.into_values().filter(|it| it.len() > 1));
        families.sort();
        for twins in families {
            let ledger = self.new_id();
            effects.objects.push((ledger, Object::default()));
            let ledger = Value::Object(ledger, self.builtin.object.into());
            for (id, object) in &mut effects.objects {
                if let Some(side) = twins.iter().position(|it| it == id) {
                    object.set(self.slots.ledger, ledger.clone());
                    object.set(sym(SIDE), Value::symbol(&side.to_string()));
                }
            }
            self.twins.are_any = true;
        }
    }

    /// The ledger of a twin, its side, and the slot's name there. The prelude's caches don't count.
    fn entry_of(&mut self, id: ObjId, slot: Sym) -> Option<(Value, Value, Sym)> {
        let ledger = self.run.heap.own.get(id)?.get(self.slots.ledger)?.clone();
        let name = slot.text();
        let is_internal = name.starts_with('%') || name.starts_with("@__");
        (!is_internal
            || [self.slots.items, self.slots.row].contains(&slot)
            || self.writers.observable.contains(&slot))
        .then(|| {
            (
                ledger,
                self.peek(id, sym(SIDE)),
                sym(&format!("%of {name}")),
            )
        })
    }

    pub(super) fn note_write_to_twin(&mut self, id: ObjId, slot: Sym) {
        if let Some((ledger, side, entry)) = self.entry_of(id, slot) {
            self.set_slot(&ledger, entry, side);
        }
    }

    pub(super) fn note_read_of_twin(&mut self, id: ObjId, slot: Sym) {
        let Some((ledger, side, entry)) = self.entry_of(id, slot) else {
            return;
        };
        let ledgers = Vec::from_iter(ledger.alternatives().filter_map(|it| it.1.object()));
        let entries = Vec::from_iter(ledgers.into_iter().map(|it| self.peek(it, entry)));
        let is_other =
            |it: &Value| *it != Value::Unset && side.alternatives().all(|own| own.1 != it);
        let mut writers = entries.iter().flat_map(Value::alternatives);
        if writers.any(|(when, it)| is_other(it) && self.decide(when) != Some(false)) {
            self.gap(
                "an object that a loop has put in two places, and that is changed in one",
                None,
            );
        }
    }
}
