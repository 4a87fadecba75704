//! A slot that holds a value only while some code runs.
//!
//! To assign the old value in an `ensure` would leave a slot that was unset as a choice, which every
//! later merge, loop and summary has to carry.

use super::exceptions::SUSPENDED;
use super::flow::ExitKind;
use super::heap::Heap;
use super::{Eval, Machine, ObjId, Value};
use crate::import::ruby::{Sym, sym};

impl Machine {
    pub(super) fn temporarily(
        &mut self,
        owner: &Value,
        (slot, value): (Sym, Value),
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let (holders, before) = (self.holders(owner), self.run.heap.clone());
        let exits = self.run.exits.len();
        self.set_slot(owner, slot, value);
        let result = body(self);
        let put_back = |heap: &mut Heap| {
            holders
                .iter()
                .for_each(|&id| heap.put_back(&before, id, slot))
        };
        put_back(&mut self.run.heap);
        let unwinds = |kind| ![ExitKind::Fatal, ExitKind::Throw(sym(SUSPENDED))].contains(&kind);
        for exit in self.run.exits[exits..]
            .iter_mut()
            .filter(|it| unwinds(it.kind))
        {
            put_back(&mut exit.edge.state.heap);
        }
        self.run.raising.last = None;
        result
    }

    /// The objects that a write to a value goes to. They are held, so that they keep their ids.
    fn holders(&mut self, owner: &Value) -> Vec<ObjId> {
        let objects = owner.alternatives().filter_map(|it| it.1.object());
        let all = Vec::from_iter(objects.flat_map(|it| self.lineage(it)));
        for &id in &all {
            self.hold(&Value::Object(id, self.builtin.object.into()));
        }
        all
    }
}
