//! Two versions of an action, run from one store of a merged model.

use std::collections::BTreeSet;

use super::Encoder;
use super::expr::View;
use super::store::Store;
use crate::logic::Prop;
use crate::model::{Action, Loop, Model, Relation, RuleId, Stmt, StmtId, StmtKind, statements};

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

/// Why the encoding of an action may not have just its runs, those that fail included.
#[derive(Clone, Copy, Debug)]
pub enum Inexactness<'a> {
    Recurses,
    IsPartial,
    /// It can go on from a failure, or keep writes after one.
    OutlivesFailure,
    NotCoexecuted(&'a Loop),
    /// A cover matches the choices that complete, and says nothing of those that fail.
    ChoosesAndFails(&'a Loop),
}

/// Two versions are proved alike only where there is none, since a run that doesn't complete has
/// to be a real one too.
pub fn inexactness<'a>(
    model: &Model,
    action: &'a Action,
    coexecutes: impl Fn(StmtId) -> bool,
) -> Option<Inexactness<'a>> {
    use StmtKind::{Assert, Maybe, PickOne, PickSubset, Raise, Require};
    if action.recurses {
        return Some(Inexactness::Recurses);
    }
    if action.is_partial() {
        return Some(Inexactness::IsPartial);
    }
    if !action.atomic || action.rescues() {
        return Some(Inexactness::OutlivesFailure);
    }
    action.loops().into_iter().find_map(|(stmt, each)| {
        if !coexecutes(stmt.id) {
            return Some(Inexactness::NotCoexecuted(each));
        }
        let inside = statements(&each.body);
        let has = |test: fn(&StmtKind) -> bool| inside.iter().any(|stmt| test(&stmt.kind));
        let can_fail = has(|kind| matches!(kind, Require(_) | Assert(_) | PickOne(..) | Raise(_)))
            || !model.footprint(action, &each.body).restricts.is_empty();
        let chooses = has(|kind| matches!(kind, Maybe(..) | PickOne(..) | PickSubset(..)));
        (can_fail && chooses).then_some(Inexactness::ChoosesAndFails(each))
    })
}

/// How one version's run ends.
struct End {
    store: Store,
    commits: Prop,
    is_run: Prop,
}

impl Encoder<'_> {
    /// That just one version commits, or that both do and end apart.
    pub(super) fn versions_differ(&self, versions: &Versions) -> Prop {
        let logic = self.logic;
        let [old, new] = self.ends(versions);
        let by_old = with_part_of(&old.store, &new.store, &versions.private[1]);
        let by_new = with_part_of(&new.store, &old.store, &versions.private[0]);
        let differ = logic.or([
            self.outcomes_differ([old.commits, new.commits], &by_old, &by_new),
            logic.and([old.commits, logic.not(self.hold(&by_old, &versions.kept))]),
        ]);
        let wanted = match self.search {
            Some(_) => logic.and([old.is_run, new.is_run, differ]),
            // Else a refusal could be matched by a `pick` that strays from its set.
            None => logic.or([logic.not(logic.iff(old.is_run, new.is_run)), differ]),
        };
        logic.and([self.arguments_given(&self.start()), wanted])
    }

    pub(super) fn versions_commit(&self, versions: &Versions) -> Prop {
        let [old, new] = self.ends(versions);
        let given = self.arguments_given(&self.start());
        self.logic.and([given, old.commits, new.commits])
    }

    fn ends(&self, versions: &Versions) -> [End; 2] {
        let bodies: [&[Stmt]; 2] = self.action.body.split_at(versions.split).into();
        [0, 1].map(|side| {
            // Cascades and restrictions must not cross to the other version.
            let mut start = self.start();
            for &relation in &versions.private[1 - side] {
                start.rewrite(relation, |_, _, _| Prop::FALSE);
            }
            let end = self.block(bodies[side], &[], &start);
            let is_accepted = self.hold(&end.store, &versions.enforced[side]);
            End {
                commits: self.logic.and([end.completes, is_accepted]),
                is_run: self.is_run(bodies[side], &start),
                store: end.store,
            }
        })
    }

    fn hold(&self, store: &Store, rules: &[RuleId]) -> Prop {
        let formulas = rules.iter().map(|&id| &self.model.rules[id].claim.formula);
        (self.logic).and(formulas.map(|formula| self.formula(&View::of(store), formula)))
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
