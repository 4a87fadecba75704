//! Which objects a run can still get at.

use rustc_hash::FxHashSet;

use super::flow::Edge;
use super::{Machine, ObjId, Value};
use crate::import::trace::Term;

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
            value.each_object(&mut |id| _ = fixed.insert(id));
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
        let frames = self.frames.running.iter().chain([&self.scope.frame]);
        let mut search = Search::default();
        for id in older.filter(|&id| !heap.has(id)).chain(frames.copied()) {
            search.add(id);
        }
        for value in self.in_hand().chain([&edge.value]) {
            self.follow(value, &mut search);
        }
        while let Some(id) = search.pending.pop() {
            (heap.slots(id)).for_each(|it| self.follow(&it.1, &mut search));
        }
        self.steps += search.live.len() as u64 / 4;
        search.live
    }

    /// Deciding a condition is the costly part, so that is done only where it may add an object.
    fn follow(&self, value: &Value, search: &mut Search) {
        let mut under = |when: Term, part: &Value| {
            let is_new = |id: ObjId| id.0 >= self.base.objects && !search.live.contains(&id);
            let may_add = match part {
                Value::Object(id, _) => is_new(*id),
                other => other.may_hold_objects(),
            };
            if may_add && self.decide(when) != Some(false) {
                self.follow(part, search);
            }
        };
        match value {
            Value::Items(items) => {
                for item in items.iter() {
                    let parts = item.key.iter().chain([&item.value]);
                    parts.for_each(|part| under(item.when, part));
                }
            }
            Value::Choice(all) => all.iter().for_each(|(when, part)| under(*when, part)),
            Value::Object(id, _) if id.0 >= self.base.objects && !self.is_spare(value) => {
                search.add(*id)
            }
            Value::Proc(closure) if closure.frame.0 >= self.base.objects => {
                search.add(closure.frame)
            }
            _ => {}
        }
    }
}

#[derive(Default)]
struct Search {
    live: FxHashSet<ObjId>,
    pending: Vec<ObjId>,
}

impl Search {
    fn add(&mut self, id: ObjId) {
        if self.live.insert(id) {
            self.pending.push(id);
        }
    }
}
