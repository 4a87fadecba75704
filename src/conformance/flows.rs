//! The fields in which each variable's members may end up, to guess what a run should pick.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Action, Expression, FieldId, SetExpr, StmtKind, VarId, statements};

pub struct Flows(BTreeMap<VarId, BTreeSet<FieldId>>);

impl Flows {
    pub fn of(action: &Action) -> Self {
        let mut flows = Self(BTreeMap::new());
        // Members mostly move forwards, so one pass backwards is guess enough.
        for stmt in statements(&action.body).into_iter().rev() {
            match &stmt.kind {
                StmtKind::Create { with, .. } => {
                    (with.iter()).for_each(|(field, value)| flows.add(value, &[*field]));
                }
                StmtKind::SetField { fields, value, .. } => flows.add(value, fields),
                StmtKind::Let(var, value)
                | StmtKind::SetVar(var, _, value)
                | StmtKind::PickOne(var, value) => flows.pass(value, *var),
                StmtKind::Call { arguments, .. } => {
                    (arguments.iter()).for_each(|(param, value)| flows.pass(value, *param));
                }
                _ => {}
            }
        }
        flows
    }

    pub fn fields(&self, var: VarId) -> Option<&BTreeSet<FieldId>> {
        self.0.get(&var)
    }

    fn pass(&mut self, value: &SetExpr, to: VarId) {
        if let Some(fields) = self.fields(to) {
            self.add(value, &Vec::from_iter(fields.iter().copied()));
        }
    }

    fn add(&mut self, value: &SetExpr, fields: &[FieldId]) {
        for var in value.variables() {
            self.0.entry(var).or_default().extend(fields);
        }
    }
}
