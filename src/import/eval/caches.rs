//! A hash that outlives requests, and in which they keep unknown data, such as settings.
//!
//! It may hold any such data from an earlier request, so to add more changes nothing. Were its pairs
//! followed, no summary of a method that reads it would fit twice.

use super::{DataKind, Item, Machine, Value};

impl Machine {
    /// Whether to store a value in a hash comes to nothing, as that is a cache from now on.
    pub(super) fn takes_as_cache(&mut self, hash: &Value, value: &Value) -> bool {
        let Some(id) = (hash.object()).filter(|id| !self.is_booting && id.0 < self.base.objects)
        else {
            return false;
        };
        let mut all = value.alternatives().map(|it| it.1);
        let is_vague = all
            .clone()
            .any(|it| matches!(it, Value::Data(DataKind::Plain, _)))
            && all.all(|it| match *it {
                Value::Data(kind, _) => kind <= DataKind::Plain,
                Value::Class(_) => false,
                _ => !it.may_hold_objects(),
            });
        if is_vague && self.base.caches.insert(id) {
            self.forget_summaries();
        }
        is_vague
    }

    pub(super) fn cached_pairs(&mut self, hash: &Value) -> Option<Item> {
        let mut objects = hash.alternatives().filter_map(|it| it.1.object());
        objects.any(|id| self.base.caches.contains(&id)).then(|| {
            let has_any = self.unknown_truth();
            self.unknown_items(DataKind::Plain, true, has_any)
        })
    }
}
