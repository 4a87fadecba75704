//! Guesses about what the visited iterations have done, from the statements of the body.

use super::body::{Change, Write};
use super::terms::{
    all, at_entry, common, exists, follow, forall, held_at_entry, implies, minus, no, not, plus,
    some, within,
};
use super::{Candidates, Role};
use crate::model::{FieldId, Formula, Kind, Relation, SetExpr, Step, VarId, WriteOp};

impl Candidates<'_> {
    pub(super) fn effects(&mut self) {
        for write in self.body.writes.clone() {
            for effect in self.results_of(&write.change) {
                self.has_happened(&write, &effect);
            }
            match &write.change {
                Change::Variable(var, _, value) if self.scope.contains(var) => {
                    self.collects(*var, value, &write)
                }
                Change::Delete(targets) => self.only_if_guarded(&write, targets),
                _ => {}
            }
        }
        for relation in self.footprint.writes.clone() {
            if let Relation::Field(field) = relation {
                self.holds_only_what_is_written(field);
            }
        }
    }

    /// Each test of the body, either way round, for the members that are done or to come.
    pub(super) fn conditions(&mut self) {
        let (visited, pending) = (SetExpr::Visited, self.pending());
        let survivors = self.surviving(&visited, self.member_kind);
        for condition in self.body.conditions.clone() {
            for test in [condition.clone(), not(&condition)] {
                self.guess(test.clone());
                self.guess(self.for_each(&visited, &test));
                self.guess(self.for_each(&survivors, &test));
                self.guess(self.for_each(&pending, &implies(&held_at_entry(&test), &test)));
                self.guess(self.for_each(&visited, &implies(&held_at_entry(&test), &test)));
            }
        }
    }

    /// What is true just after a write.
    fn results_of(&self, change: &Change) -> Vec<Formula> {
        let row = self.binder(Role::Row);
        let cell = |field: FieldId| follow(&SetExpr::Bound(row), Step::Forward(field));
        match change {
            Change::Create(entity, with) => {
                let filled = with.iter().map(|(field, value)| {
                    within(&self.model.fields[*field].ty.kind, value, &cell(*field))
                });
                let filled: Vec<Formula> = filled.collect();
                let parts = filled.iter().cloned().chain([all(&filled)]);
                parts
                    .map(|part| exists(row, &SetExpr::All(*entity), part))
                    .collect()
            }
            Change::Delete(targets) => {
                let gone = no(&self.surviving(&at_entry(targets), &self.kind_of(targets)));
                vec![no(targets), gone]
            }
            Change::Field {
                owners,
                field,
                op,
                value,
            } => {
                let kind = &self.model.fields[*field].ty.kind;
                let results = written(kind, &cell(*field), *op, value);
                let then = self.surviving(&at_entry(owners), &self.kind_of(owners));
                let each = |result: &Formula| {
                    [owners, &then].map(|rows| forall(row, rows, result.clone()))
                };
                results.iter().flat_map(each).collect()
            }
            Change::Variable(var, op, value) => {
                let kind = &self.action.variables[*var].ty.kind;
                let target = SetExpr::Var(*var);
                [value.clone(), at_entry(value)]
                    .iter()
                    .flat_map(|value| written(kind, &target, *op, value))
                    .collect()
            }
        }
    }

    /// For each visited member; or for those whose guards hold, or held on entry.
    fn has_happened(&mut self, write: &Write, effect: &Formula) {
        let guard = all(&write.guards);
        let mut premises = vec![Formula::Const(true)];
        if !write.guards.is_empty() {
            premises.extend([held_at_entry(&guard), guard]);
        }
        // Inner tests are often the ones that the iterations change for each other.
        if write.guards.len() > 1 {
            premises.push(held_at_entry(&write.guards[0]));
        }
        for premise in premises {
            self.guess(self.for_each(&SetExpr::Visited, &implies(&premise, effect)));
        }
    }

    /// What a visited member was to delete is still there if one of the tests failed on entry.
    fn only_if_guarded(&mut self, write: &Write, targets: &SetExpr) {
        let Some(live) = self.live(&self.kind_of(targets)) else {
            return;
        };
        for guard in &write.guards {
            let spared = Formula::Subset(at_entry(targets), live.clone());
            self.guess(self.for_each(
                &self.members(),
                &implies(&not(&held_at_entry(guard)), &spared),
            ));
        }
    }

    /// An outer variable that gathers something from the members.
    fn collects(&mut self, var: VarId, value: &SetExpr, write: &Write) {
        let kind = &self.action.variables[var].ty.kind;
        let (now, visited) = (SetExpr::Var(var), SetExpr::Visited);
        let then = at_entry(&now);
        if *kind == Kind::Bool {
            let changed = not(&Formula::Iff(Box::new(some(&now)), Box::new(some(&then))));
            for guard in [all(&write.guards), held_at_entry(&all(&write.guards))] {
                self.guess(implies(&changed, &self.for_some(&visited, &guard)));
            }
            return;
        }
        let others = self
            .footprint
            .writes
            .iter()
            .filter_map(|relation| match relation {
                Relation::Var(other) if *other != var => Some(SetExpr::Var(*other)),
                _ => None,
            });
        let rest = others
            .filter(|other| self.can_meet(other, &visited))
            .map(|other| minus(&visited, &other));
        let sources: Vec<SetExpr> = rest.chain([visited.clone()]).collect();
        for source in sources {
            let gathered = self.image(&source, value);
            for gathered in [at_entry(&gathered), gathered] {
                self.guess(Formula::Subset(now.clone(), plus(&then, &gathered)));
                self.guess(Formula::Subset(gathered, now.clone()));
            }
        }
        if *value == self.loop_variable() {
            for guard in &write.guards {
                self.guess(self.for_each(&minus(&now, &then), guard));
                self.guess(self.for_each(&minus(&now, &then), &held_at_entry(guard)));
            }
        }
    }

    fn holds_only_what_is_written(&mut self, field: FieldId) {
        let link = &self.model.fields[field];
        let values = self
            .body
            .writes
            .iter()
            .flat_map(|write| match &write.change {
                Change::Create(_, with) => with
                    .iter()
                    .filter(|(f, _)| *f == field)
                    .map(|(_, value)| value)
                    .collect(),
                Change::Field {
                    field: f,
                    op,
                    value,
                    ..
                } if *f == field && *op != WriteOp::Remove => vec![value],
                _ => Vec::new(),
            });
        let values: Vec<SetExpr> = values
            .map(|value| self.image(&SetExpr::Visited, value))
            .collect();
        let row = self.binder(Role::Row);
        let now = follow(&SetExpr::Bound(row), Step::Forward(field));
        let owners = SetExpr::All(link.owner);
        if link.ty.kind == Kind::Bool {
            let new_rows = minus(&owners, &at_entry(&owners));
            self.guess(forall(row, &new_rows, some(&now)));
            self.guess(forall(row, &new_rows, no(&now)));
            return;
        }
        for read in [at_entry, SetExpr::clone] {
            let allowed = values
                .iter()
                .fold(at_entry(&now), |sum, value| plus(&sum, &read(value)));
            self.guess(forall(row, &owners, Formula::Subset(now.clone(), allowed)));
        }
        self.guess(forall(
            row,
            &owners,
            implies(&some(&at_entry(&now)), &some(&now)),
        ));
    }
}

/// What may be said of `target` once `value` has been written to it.
fn written(kind: &Kind, target: &SetExpr, op: WriteOp, value: &SetExpr) -> Vec<Formula> {
    match (op, value) {
        (WriteOp::Remove, _) => vec![no(&common(target, value))],
        (WriteOp::Add, _) => vec![within(kind, value, target)],
        (WriteOp::Assign, SetExpr::Empty) => vec![no(target)],
        (WriteOp::Assign, _) if *kind == Kind::Bool => {
            vec![within(kind, value, target), within(kind, target, value)]
        }
        (WriteOp::Assign, _) => vec![Formula::Equal(target.clone(), value.clone()), some(target)],
    }
}
