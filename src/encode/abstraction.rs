//! Loops that can't be coexecuted: all that the body can write is arbitrary, but for invariants.

use std::rc::Rc;

use super::Encoder;
use super::expr::{Progress, View};
use super::havoc::Havoc;
use super::iteration::LoopSite;
use super::reference::{Birth, Origin, origins_of};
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
        let store = self.havocked(site);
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

    fn havocked(&self, site: &LoopSite) -> Store {
        let footprint = self.model.footprint(self.action, &site.spec.body);
        let origins = footprint.creates.iter().map(|&entity| {
            Origin::Batch(Rc::new(Birth {
                stmt: site.id,
                entity,
                iterations: origins_of(site.within),
            }))
        });
        Havoc::new(self, site, origins.collect()).store(self, site, site.within)
    }
}
