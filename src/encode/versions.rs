//! Two versions of an action, run from one store of a merged model.

use std::collections::BTreeSet;

use super::Encoder;
use super::expr::View;
use super::store::Store;
use crate::logic::Prop;
use crate::model::{Relation, RuleId, Stmt};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    /// The action's body is the old version's up to here, and the new one's from here on.
    pub split: usize,
    /// The relations that only the one version has.
    pub private: [BTreeSet<Relation>; 2],
    /// The constraints that can roll each version back.
    pub enforced: [Vec<RuleId>; 2],
    /// Rules over both versions that must hold again at the end.
    pub kept: Vec<RuleId>,
}

impl Encoder<'_> {
    /// That just one version commits, or that both do and end apart. For a proof, every loop
    /// must be coexecuted, since a run that doesn't complete has to be a real one too.
    pub(super) fn parted(&self, versions: &Versions) -> Prop {
        let logic = self.logic;
        let hold = |store: &Store, rules: &[RuleId]| {
            let formulas = rules.iter().map(|&id| &self.model.rules[id].claim.formula);
            logic.and(formulas.map(|formula| self.formula(&View::of(store), formula)))
        };
        let bodies: [&[Stmt]; 2] = self.action.body.split_at(versions.split).into();
        let [old, new] = [0, 1].map(|side| {
            // Cascades and restrictions must not cross to the other version.
            let mut start = self.start();
            for &relation in &versions.private[1 - side] {
                start.rewrite(relation, |_, _, _| Prop::FALSE);
            }
            let end = self.block(bodies[side], &[], &start);
            let commits = logic.and([end.completes, hold(&end.store, &versions.enforced[side])]);
            (end.store, commits, self.is_run(bodies[side], &start))
        });
        let by_old = with_part_of(&old.0, &new.0, &versions.private[1]);
        let by_new = with_part_of(&new.0, &old.0, &versions.private[0]);
        let parted = logic.or([
            self.outcomes_differ([old.1, new.1], &by_old, &by_new),
            logic.and([old.1, logic.not(hold(&by_old, &versions.kept))]),
        ]);
        let wanted = match self.size {
            Some(_) => logic.and([old.2, new.2, parted]),
            // Else a refusal could be matched by a `pick` that strays from its set.
            None => logic.or([logic.not(logic.iff(old.2, new.2)), parted]),
        };
        logic.and([self.arguments_given(&self.start()), wanted])
    }

    /// That the choices describe a run, whether or not it commits: each `pick` takes a member if
    /// there is one, and each unrolled loop finishes.
    fn is_run(&self, body: &[Stmt], start: &Store) -> Prop {
        self.never_fails.set(true);
        let completes = self.block(body, &[], start).completes;
        self.never_fails.set(false);
        completes
    }
}

/// `store` without its variables, and with these relations as `other` has them.
fn with_part_of(store: &Store, other: &Store, part: &BTreeSet<Relation>) -> Store {
    let mut changed = store.changed.clone();
    changed.retain(|relation, _| !part.contains(relation));
    let taken = other.changed.iter().filter(|(r, _)| part.contains(r));
    changed.extend(taken.map(|(&relation, version)| (relation, version.clone())));
    Store {
        changed,
        created: &store.created | &other.created,
        ..Store::default()
    }
}
