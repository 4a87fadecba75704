//! Coexecution, and the cover check that licenses it.

use std::collections::BTreeSet;

use super::Encoder;
use super::iteration::LoopSite;
use super::reference::Origin;
use super::sets::Set;
use super::stmt::Outcome;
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
    pub(super) fn coexecute(&self, site: &LoopSite, keys: &Set) -> Outcome {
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
        Outcome {
            store: self.merge(site.entry, &branches),
            completes: logic.and(conditions),
        }
    }

    /// Whether one more iteration, run after the coexecution of some others, can end anywhere
    /// but where its own delta leads. If not, the loop is coexecutable, by induction on the order.
    pub(super) fn cover_fails(&self, site: &LoopSite) -> Prop {
        let logic = self.logic;
        let done = self.some_iterations(site);
        let between = self.coexecute(site, &done);
        let next = self
            .members(&self.difference(&site.keys, &done))
            .into_iter();
        let parts = next.map(|key| {
            let in_sequence = self.iterate(site, &key.member, &between.store);
            let alone = self.iterate(site, &key.member, site.entry);
            let deltas = [between.store.clone(), alone.store].map(Branches::only);
            let differ = self.differ(&in_sequence.store, &self.merge(site.entry, &deltas));
            let one_stops = logic.not(logic.iff(in_sequence.completes, alone.completes));
            let parted = logic.or([one_stops, logic.and([alone.completes, differ])]);
            logic.and([key.guard, parted])
        });
        logic.and([between.completes, logic.or(parts)])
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
