//! Guesses about what the loop leaves alone: what only grows, only shrinks, or stays.

use super::body::Change;
use super::terms::{all, at_entry, common, follow, forall, implies, minus, no, some, within};
use super::{Candidates, Role};
use crate::model::{
    EntityId, Expression, FieldId, Formula, Kind, OnDelete, Relation, SetExpr, Step,
};

impl Candidates<'_> {
    pub(super) fn frames(&mut self) {
        for relation in self.footprint.writes.clone() {
            let halves = match relation {
                Relation::Live(entity) => self.rows(entity),
                Relation::Field(field) => self.field(field),
                Relation::Stale(field) => self.grows_or_shrinks(&SetExpr::Stale(field)),
                Relation::Var(var) => self.grows_or_shrinks(&SetExpr::Var(var)),
            };
            for half in &halves {
                self.guess(half.clone());
            }
            self.guess(implies(&no(&SetExpr::Visited), &all(&halves)));
        }
        self.around_pending();
        self.values_in_use();
    }

    pub(super) fn touches(&self, field: FieldId) -> bool {
        let relation = Relation::Field(field);
        self.footprint.reads.contains(&relation) || self.footprint.writes.contains(&relation)
    }

    /// That a set has gained nothing, and that it has lost nothing but deleted objects.
    pub(super) fn grows_or_shrinks(&self, now: &SetExpr) -> [Formula; 2] {
        let (kind, then) = (self.kind_of(now), at_entry(now));
        [
            within(&kind, now, &then),
            within(&kind, &self.surviving(&then, &kind), now),
        ]
    }

    fn rows(&mut self, entity: EntityId) -> [Formula; 2] {
        let now = SetExpr::All(entity);
        let then = at_entry(&now);
        let kept = |part: &SetExpr| Formula::Subset(part.clone(), now.clone());
        if self.footprint.deletes.contains(&entity) {
            self.guess(implies(&some(&then), &some(&now)));
            for var in self.scope.clone() {
                let var = SetExpr::Var(var);
                if self.can_meet(&var, &now) {
                    self.guess(Formula::Subset(at_entry(&var), var));
                }
            }
            if self.can_meet(&SetExpr::Visited, &now) {
                let survivors = common(&SetExpr::Visited, &now);
                self.guess(kept(&minus(&then, &SetExpr::Visited)));
                self.guess(kept(&common(&self.pending(), &then)));
                self.guess(no(&survivors));
                self.guess(implies(&some(&SetExpr::Visited), &some(&survivors)));
            }
            for step in self.steps_from_members() {
                let reached = at_entry(&follow(&SetExpr::Visited, step));
                if self.can_meet(&reached, &now) {
                    self.guess(kept(&minus(&then, &reached)));
                }
            }
            let named = self.deleted_so_far(entity, &mut Vec::new());
            let spared = named
                .iter()
                .fold(then.clone(), |rest, part| minus(&rest, &at_entry(part)));
            self.guess(kept(&spared));
        }
        [Formula::Subset(now.clone(), then.clone()), kept(&then)]
    }

    /// Sets that cover what the visited iterations can have deleted of a type, cascades included.
    fn deleted_so_far(&self, entity: EntityId, path: &mut Vec<EntityId>) -> Vec<SetExpr> {
        const DEEPEST_CASCADE: usize = 3;
        let rows = SetExpr::All(entity);
        let named = self
            .body
            .writes
            .iter()
            .filter_map(|write| match &write.change {
                Change::Delete(targets) if self.can_meet(targets, &rows) => {
                    Some(self.image(&SetExpr::Visited, targets))
                }
                _ => None,
            });
        let mut sets: Vec<SetExpr> = named
            .filter(|set| set.variables().is_subset(&self.scope))
            .collect();
        path.push(entity);
        for &field in &self.model.entities[entity].fields {
            let link = &self.model.fields[field];
            let (OnDelete::Cascade, Kind::Objects(targets)) = (link.on_delete, &link.ty.kind)
            else {
                continue;
            };
            for &target in targets.intersection(&self.footprint.deletes) {
                let step = Step::Backward(field);
                if target == entity {
                    let below = sets
                        .iter()
                        .map(|set| SetExpr::Closure(Box::new(set.clone()), vec![step]));
                    sets.extend(below.collect::<Vec<_>>());
                } else if !path.contains(&target) && path.len() <= DEEPEST_CASCADE {
                    sets.extend(
                        self.deleted_so_far(target, path)
                            .iter()
                            .map(|set| follow(set, step)),
                    );
                }
            }
        }
        path.pop();
        sets
    }

    fn field(&mut self, field: FieldId) -> [Formula; 2] {
        let row = self.binder(Role::Row);
        let halves = self.cell_halves(&SetExpr::Bound(row), field);
        let owners = SetExpr::All(self.model.fields[field].owner);
        let old_rows = self.surviving(&at_entry(&owners), &self.kind_of(&owners));
        let written = self
            .body
            .writes
            .iter()
            .filter_map(|write| match &write.change {
                Change::Field {
                    owners,
                    field: written,
                    ..
                } if *written == field => Some(self.image(&SetExpr::Visited, owners)),
                _ => None,
            });
        let unwritten = written.fold(old_rows.clone(), |rest, part| {
            minus(&rest, &at_entry(&part))
        });
        let mut untouched = vec![unwritten];
        if self.can_meet(&SetExpr::Visited, &owners) {
            untouched.push(minus(&old_rows, &SetExpr::Visited));
            untouched.push(common(&old_rows, &self.pending()));
        }
        for rows in untouched {
            self.guess(forall(row, &rows, all(&halves)));
        }
        halves.map(|half| forall(row, &old_rows, half))
    }

    fn cell_halves(&self, owner: &SetExpr, field: FieldId) -> [Formula; 2] {
        let kind = &self.model.fields[field].ty.kind;
        let now = follow(owner, Step::Forward(field));
        let then = at_entry(&now);
        [
            within(kind, &now, &then),
            within(kind, &self.surviving(&then, kind), &now),
        ]
    }

    /// What the members still to come link to, and the set that the loop runs over.
    fn around_pending(&mut self) {
        let pending = self.pending();
        for step in self.steps_from_members() {
            let now = follow(&self.loop_variable(), step);
            let (kind, then) = (self.kind_of(&now), at_entry(&now));
            self.guess(self.for_each(&pending, &within(&kind, &now, &then)));
            self.guess(self.for_each(&pending, &within(&kind, &then, &now)));
        }
        let domain = self.spec.domain.clone();
        self.guess(Formula::Subset(domain.clone(), pending.clone()));
        self.guess(Formula::Subset(pending, domain.clone()));
        self.guess(Formula::Subset(domain, self.members()));
    }

    /// Loops that remove duplicates keep every value, though not every row.
    fn values_in_use(&mut self) {
        for relation in &self.footprint.reads | &self.footprint.writes {
            let Relation::Field(field) = relation else {
                continue;
            };
            let owners = SetExpr::All(self.model.fields[field].owner);
            let in_use = follow(&owners, Step::Forward(field));
            for half in self.grows_or_shrinks(&in_use) {
                self.guess(half);
            }
        }
    }
}
