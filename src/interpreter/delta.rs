//! Deltas: what a piece of a run changes, apart from the store that it ran in.

use std::collections::BTreeSet;

use super::{Fact, Store};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Delta {
    pub created: BTreeSet<Fact>,
    pub deleted: BTreeSet<Fact>,
}

impl Delta {
    pub fn between(before: &Store, after: &Store) -> Self {
        let only_in = |one: &Store, other: &Store| {
            let missing = one.iter().filter(|fact| !other.contains(fact));
            missing.cloned().collect()
        };
        Self {
            created: only_in(after, before),
            deleted: only_in(before, after),
        }
    }

    /// Deltas from one store never disagree: a fact that one can delete, no other can create.
    pub fn union(&self, other: &Self) -> Self {
        Self {
            created: &self.created | &other.created,
            deleted: &self.deleted | &other.deleted,
        }
    }

    /// `store ⊕ self`: adds and removes its facts, then drops those that mention a deleted object.
    pub fn apply(&self, store: &Store) -> Store {
        let facts = store.iter().chain(&self.created);
        let kept = facts.filter(|fact| !self.deleted.contains(fact));
        let mut result: Store = kept.cloned().collect();
        result.drop_dead_facts();
        result
    }
}
