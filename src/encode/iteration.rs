//! What every model of a loop shares: its iterations, and running one of them.

use super::Encoder;
use super::exits::Exits;
use super::expr::View;
use super::reference::Ref;
use super::sets::Set;
use super::stmt::PostState;
use super::store::Store;
use crate::model::{Loop, StmtId};

/// A loop, at a moment when a run reaches it.
pub struct LoopSite<'a> {
    pub id: StmtId,
    pub spec: &'a Loop,
    /// The iterations of the enclosing loops.
    pub within: &'a [Ref],
    pub entry: &'a Store,
    /// What tells the iterations apart: the members, or the positions of a list.
    pub keys: Set,
}

impl LoopSite<'_> {
    pub fn inside(&self, key: &Ref) -> Vec<Ref> {
        [self.within, std::slice::from_ref(key)].concat()
    }
}

impl Encoder<'_> {
    pub(super) fn enter<'s>(
        &self,
        id: StmtId,
        spec: &'s Loop,
        within: &'s [Ref],
        entry: &'s Store,
    ) -> LoopSite<'s> {
        let keys = match spec.list {
            Some(list) => self.filter(&self.positions(list), |key| {
                self.live(entry, &self.element(key))
            }),
            None => self.set(&View::of(entry), &spec.domain),
        };
        LoopSite {
            id,
            spec,
            within,
            entry,
            keys,
        }
    }

    /// An iteration that leaves the loop doesn't complete.
    pub(super) fn iterate(&self, site: &LoopSite, key: &Ref, from: &Store) -> PostState {
        let binding = (site.spec.var, Set::of(self.element(key)));
        self.scoped(
            &site.spec.body,
            &site.inside(key),
            from,
            [binding],
            &mut Exits::default(),
        )
    }

    /// Any of the loop's iterations, standing for those that have run already.
    pub(super) fn some_iterations(&self, site: &LoopSite) -> Set {
        self.any_subset(self.fresh_family(), site.within, &site.keys)
    }
}
