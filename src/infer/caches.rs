//! Guesses that a variable which the loop updates keeps track of something in the store.

use super::Candidates;
use super::terms::{at_entry, common, follow, minus, no, within};
use crate::model::{Formula, Relation, SetExpr, Step, StmtKind, VarId, statements};

impl Candidates<'_> {
    pub(super) fn caches(&mut self) {
        for relation in self.footprint.writes.clone() {
            if let Relation::Var(var) = relation {
                self.keeps_its_definition(var);
                self.mirrors_a_field(var);
            }
        }
    }

    /// The variable still is what its `let` would make it now.
    fn keeps_its_definition(&mut self, var: VarId) {
        let (now, kind) = (SetExpr::Var(var), &self.action.variables[var].ty.kind);
        for stmt in statements(&self.action.body) {
            if let StmtKind::Let(defined, value) = &stmt.kind
                && *defined == var
                && *value != SetExpr::Empty
            {
                self.guess(within(kind, &now, value));
                self.guess(within(kind, value, &now));
            }
        }
    }

    /// What the variable gains is what a field holds, in new rows or in any; or it has what the
    /// field does not.
    fn mirrors_a_field(&mut self, var: VarId) {
        let now = SetExpr::Var(var);
        let gained = minus(&now, &at_entry(&now));
        for relation in self.footprint.writes.clone() {
            let Relation::Field(field) = relation else {
                continue;
            };
            let rows = SetExpr::All(self.model.fields[field].owner);
            let held = follow(&rows, Step::Forward(field));
            if !self.can_meet(&now, &held) {
                continue;
            }
            let in_new_rows = follow(&minus(&rows, &at_entry(&rows)), Step::Forward(field));
            self.guess(no(&common(&now, &held)));
            self.guess(Formula::Subset(in_new_rows.clone(), now.clone()));
            self.guess(Formula::Subset(gained.clone(), in_new_rows));
            self.guess(Formula::Subset(gained.clone(), held));
        }
    }
}
