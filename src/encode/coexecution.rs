//! Coexecution, and the cover check that licenses it.

use std::collections::BTreeSet;

use super::Encoder;
use super::iteration::LoopSite;
use super::reach::Arrival;
use super::reference::Origin;
use super::sets::Set;
use super::stmt::PostState;
use super::store::Store;
use crate::logic::{Prop, Var};
use crate::model::Relation;

/// Results reached from one base store: one for each value of `vars` where `guard` holds.
#[derive(Clone)]
struct Branches<T> {
    vars: Vec<Var>,
    guard: Prop,
    result: T,
}

impl<T> Branches<T> {
    fn only(result: T) -> Self {
        let (vars, guard) = (Vec::new(), Prop::TRUE);
        Self {
            vars,
            guard,
            result,
        }
    }

    fn map<U>(&self, part: impl Fn(&T) -> U) -> Branches<U> {
        Branches {
            vars: self.vars.clone(),
            guard: self.guard,
            result: part(&self.result),
        }
    }
}

impl Encoder<'_> {
    /// Runs each of `keys` alone from the loop's entry, and applies the union of their deltas.
    pub(super) fn coexecute(&self, site: &LoopSite, keys: &Set) -> PostState {
        let logic = self.logic;
        let mut branches = Vec::new();
        let mut conditions = Vec::new();
        for key in self.members(keys) {
            let alone = self.iterate(site, &key.member, site.entry);
            conditions.push(logic.forall(&key.vars, logic.implies(key.guard, alone.completes)));
            branches.push(Branches {
                vars: key.vars,
                guard: key.guard,
                result: alone.store,
            });
        }
        PostState {
            store: self.merge(site.entry, &branches),
            completes: logic.and(conditions),
        }
    }

    /// Whether one more iteration, run after the coexecution of some others, can end anywhere
    /// but where its own delta leads. If not, the loop is coexecutable, by induction on the order.
    pub(super) fn cover_fails(&self, site: &LoopSite) -> Prop {
        let logic = self.logic;
        // One iteration has no other to disturb it.
        if site
            .keys
            .known_members()
            .is_some_and(|keys| keys.len() <= 1)
        {
            return Prop::FALSE;
        }
        let done = self.some_iterations(site);
        let between = self.coexecute(site, &done);
        let shift = |alone: &Store| {
            let deltas = [between.store.clone(), alone.clone()].map(Branches::only);
            let mut shifted = self.merge(site.entry, &deltas);
            for (&var, value) in &alone.variables {
                shifted
                    .variables
                    .entry(var)
                    .or_insert_with(|| value.clone());
            }
            shifted
        };
        let body = &site.spec.body;
        let next = self
            .members(&self.difference(&site.keys, &done))
            .into_iter();
        let parts = next.map(|key| {
            if body.iter().any(|stmt| self.is_abstracted(stmt)) {
                let mut store = site.entry.clone();
                store
                    .variables
                    .insert(site.spec.var, Set::of(self.element(&key.member)));
                let (path, within) = (key.guard, site.inside(&key.member));
                return self.runs_diverge(
                    body,
                    Arrival {
                        path,
                        within,
                        store,
                        turn: None,
                    },
                    &shift,
                );
            }
            let in_sequence = self.iterate(site, &key.member, &between.store);
            let alone = self.iterate(site, &key.member, site.entry);
            let coexecuted = shift(&alone.store);
            let completes = [in_sequence.completes, alone.completes];
            let diverged = self.outcomes_differ(completes, &in_sequence.store, &coexecuted);
            let only_in_sequence =
                self.no_choice_gives(site, &key.member, site.entry, &shift, &in_sequence.store);
            let only_coexecuted = self.no_choice_gives(
                site,
                &key.member,
                &between.store,
                &Store::clone,
                &coexecuted,
            );
            let unmatched = logic.or([
                logic.and([in_sequence.completes, only_in_sequence]),
                logic.and([alone.completes, only_coexecuted]),
            ]);
            logic.and([key.guard, diverged, unmatched])
        });
        logic.and([between.completes, logic.or(parts)])
    }

    /// Whether just one of two runs completes, or both do and end in different stores.
    pub(super) fn outcomes_differ(&self, completes: [Prop; 2], a: &Store, b: &Store) -> Prop {
        let logic = self.logic;
        let one_stops = logic.not(logic.iff(completes[0], completes[1]));
        logic.or([one_stops, logic.and([completes[1], self.differ(a, b)])])
    }

    fn merge(&self, base: &Store, branches: &[Branches<Store>]) -> Store {
        let mut store = base.clone();
        let mut written = BTreeSet::new();
        for branch in branches {
            store.created.extend(branch.result.created.iter().cloned());
            written.extend(branch.result.differing(base));
        }
        for relation in written {
            let results = branches.iter().map(|b| b.map(|s| s.snapshot(relation)));
            let results: Vec<_> = results.collect();
            store.rewrite(relation, move |encoder, fact, held| {
                let results = results.iter().map(|b| b.map(|r| r.holds(encoder, fact)));
                let cannot_appear = matches!(
                    (relation, &fact[0].origin),
                    (Relation::Live(_), Origin::Old(_))
                );
                encoder.merge_fact(held, results, cannot_appear)
            });
        }
        for (&var, value) in &mut store.variables {
            let results: Vec<_> = branches
                .iter()
                .map(|b| b.map(|s| s.variable(var)))
                .collect();
            if results.iter().any(|branch| branch.result != *value) {
                let mut origins = BTreeSet::from_iter(value.origins());
                origins.extend(results.iter().flat_map(|branch| branch.result.origins()));
                *value = self.comprehension(&Vec::from_iter(origins), |member| {
                    let results = results
                        .iter()
                        .map(|b| b.map(|set| self.contains(set, member)));
                    self.merge_fact(self.contains(value, member), results, false)
                });
            }
        }
        store
    }

    /// A fact that held stays if every branch keeps it; one that didn't appears if any creates it.
    fn merge_fact(
        &self,
        held: Prop,
        results: impl Iterator<Item = Branches<Prop>>,
        cannot_appear: bool,
    ) -> Prop {
        let logic = self.logic;
        let changing: Vec<_> = results.filter(|branch| branch.result != held).collect();
        let kept = changing
            .iter()
            .map(|b| logic.forall(&b.vars, logic.implies(b.guard, b.result)));
        let made = changing
            .iter()
            .map(|b| logic.exists(&b.vars, logic.and([b.guard, b.result])));
        let made = if cannot_appear {
            Prop::FALSE
        } else {
            logic.or(made)
        };
        logic.ite(held, logic.and(kept), made)
    }
}
