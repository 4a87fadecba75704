//! Loops run in sequence, in any order, for a bounded number of iterations.

use super::Encoder;
use super::iteration::LoopSite;
use super::sets::Set;
use super::stmt::PostState;
use super::symbols::SymbolFamily;
use crate::logic::Prop;

impl Encoder<'_> {
    /// The runs of the whole loop that have at most `steps` iterations.
    pub(super) fn unroll(&self, site: &LoopSite, steps: u32) -> PostState {
        let (done, mut outcome) = self.unroll_prefix(site, steps);
        let finished = self.subset(&site.keys, &done);
        outcome.completes = self.logic.and([outcome.completes, finished]);
        outcome
    }

    /// Up to `steps` distinct iterations, and where they lead. A step may be idle.
    pub(super) fn unroll_prefix(&self, site: &LoopSite, steps: u32) -> (Set, PostState) {
        let most = site
            .keys
            .known_members()
            .map_or(usize::MAX, |keys| keys.len());
        let mut done = Set::default();
        let mut store = site.entry.clone();
        let mut conditions: Vec<Prop> = Vec::new();
        for step in (0..steps).take(most) {
            let turn = SymbolFamily::Turn(site.id, step);
            let offered = self.at_most_one(turn, site.within, &site.keys.origins());
            let running = self.intersection(&self.difference(&site.keys, &done), &offered);
            let before = store.clone();
            for key in self.members(&running) {
                let after = self.iterate(site, &key.member, &before);
                conditions.push(self.logic.implies(key.guard, after.completes));
                store = self.either(key.guard, &after.store, &store);
            }
            done = self.union([done, running]);
        }
        let completes = self.logic.and(conditions);
        (done, PostState { store, completes })
    }
}
