//! Loops that can't be coexecuted: all that the body can write is arbitrary, but for invariants.

use super::Encoder;
use super::expr::{Progress, View};
use super::iteration::LoopSite;
use super::sets::Set;
use super::stmt::PostState;
use super::store::Store;
use crate::logic::Prop;
use crate::model::Formula;

impl Encoder<'_> {
    /// Any store that the iterations `done` could have led to, as far as the invariants tell.
    pub(super) fn abstracted(
        &self,
        site: &LoopSite,
        invariants: &[Formula],
        done: &Set,
    ) -> PostState {
        let footprint = self.model.footprint(self.action, &site.spec.body);
        let store = self.havocked((site.id, site.within), footprint, site.entry);
        let holds = self
            .loop_invariants(site, invariants, &store, done)
            .into_iter()
            .enumerate();
        let assumed =
            holds.map(|(index, holds)| self.logic.or([self.disabled(site.id, index), holds]));
        let completes = self.logic.and(assumed);
        PostState { store, completes }
    }

    pub(super) fn loop_invariants(
        &self,
        site: &LoopSite,
        invariants: &[Formula],
        store: &Store,
        done: &Set,
    ) -> Vec<Prop> {
        let progress = Progress {
            entry: site.entry,
            visited: &self.elements(done),
        };
        let view = View::during(store, progress);
        invariants.iter().map(|f| self.formula(&view, f)).collect()
    }
}
