//! Which objects a run can still get at.

use rustc_hash::FxHashSet;

use super::flow::Edge;
use super::{Machine, ObjId, Value};

impl Machine {
    /// Notes a value that the evaluator itself has in hand, until the expression round it is done.
    #[inline]
    pub(super) fn hold(&mut self, value: &Value) {
        if value.may_hold_objects() {
            self.run.held.push(value.clone());
        }
    }

    fn in_hand(&self) -> impl Iterator<Item = &Value> {
        let own = self.run.held.iter().chain(&self.rescuing);
        own.chain([&self.scope.this])
    }

    /// Those that are referred to from outside the heap, and so must keep their ids.
    pub(super) fn fixed_objects(&self) -> FxHashSet<ObjId> {
        let mut fixed = FxHashSet::default();
        for value in self.in_hand() {
            value.each_object(&mut |_| true, &mut |id| _ = fixed.insert(id));
        }
        if let Some(watch) = self.run.watches.last() {
            let mut kept = Vec::new();
            Self::find_kept(&watch.spares, watch.floor, &mut kept);
            fixed.extend(kept.iter().map(|it| it.1));
        }
        fixed
    }

    /// A spare doesn't count as reached by being one. It leaves the path at the edge's.
    pub(super) fn live_objects(&mut self, edge: &Edge) -> FxHashSet<ObjId> {
        self.run.paths.switch(edge.state.path.clone());
        let heap = &edge.state.heap;
        let older = heap.changes.objects().into_iter().map(|it| it.0);
        let mut pending: Vec<_> = older.filter(|&id| !heap.has(id)).collect();
        pending.extend(self.frames.running.iter().chain([&self.scope.frame]));
        let follow = |value: &Value, pending: &mut Vec<ObjId>| {
            let mut is_possible = |when| self.decide(when) != Some(false);
            if !self.is_spare(value) {
                value.each_object(&mut is_possible, &mut |id| pending.push(id));
            }
        };
        for value in self.in_hand().chain([&edge.value]) {
            follow(value, &mut pending);
        }
        let mut live = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if id.0 >= self.base.objects || heap.changes.get(id).is_some() {
                let slots = live.insert(id).then(|| heap.slots(id));
                (slots.into_iter().flatten()).for_each(|it| follow(&it.1, &mut pending));
            }
        }
        self.steps += live.len() as u64 / 4;
        live
    }
}
