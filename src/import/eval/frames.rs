//! Which frames are still needed. One outlives its call only if a block of it has been stored or returned.

use rustc_hash::FxHashSet;

use super::heap::Object;
use super::{Machine, ObjId, Value};

#[derive(Default)]
pub struct Frames {
    /// In the order of their ids.
    pub running: Vec<ObjId>,
    escaped: FxHashSet<ObjId>,
}

impl Frames {
    pub fn is_needed(&self, frame: ObjId) -> bool {
        self.running.binary_search(&frame).is_ok() || self.escaped.contains(&frame)
    }
}

impl Machine {
    /// Keeps the frames of the blocks in a value.
    pub(super) fn escape(&mut self, value: &Value) {
        match value {
            Value::Proc(closure) => self.keep_frame(closure.frame),
            Value::Choice(all) => all.iter().for_each(|it| self.escape(&it.1)),
            Value::Items(items) => items.iter().for_each(|it| self.escape(&it.value)),
            _ => {}
        }
    }

    fn keep_frame(&mut self, frame: ObjId) {
        let Some(object) = self
            .run
            .heap
            .own
            .get(frame)
            .filter(|_| self.frames.escaped.insert(frame))
        else {
            return;
        };
        for (slot, value) in object.0.clone() {
            match value.object().filter(|_| slot == self.slots.parent) {
                Some(parent) => self.keep_frame(parent),
                None => self.escape(&value),
            }
        }
    }

    /// Adds an object that is a copy of another.
    pub(super) fn insert_copy(&mut self, id: ObjId, object: Object) {
        object.0.iter().for_each(|it| self.escape(&it.1));
        self.frames
            .escaped
            .extend(object.get(self.slots.this).map(|_| id));
        self.run.heap.own.insert(id, object);
    }

    /// Whether it is the frame of a call that is over, and of no further use.
    pub(super) fn is_spent(&self, id: ObjId, object: &Object) -> bool {
        object
            .0
            .iter()
            .any(|it| it.0 == self.slots.home || it.0 == self.slots.parent)
            && !self.frames.is_needed(id)
    }
}
