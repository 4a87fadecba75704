//! The places where a statement may go through a variable that has lost a member to a `delete`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Kind, Model, SetExpr, SetOp, Stmt, StmtId, StmtKind, VarId, statements};

impl SetExpr {
    /// The variables whose members it hands on as they are, without looking them up.
    pub fn passes_on(&self) -> Vec<VarId> {
        match self {
            Self::Var(var) => vec![*var],
            Self::Binary(SetOp::Union, a, b) => [a.passes_on(), b.passes_on()].concat(),
            _ => Vec::new(),
        }
    }

    /// The variables from whose members it is reached.
    fn roots(&self) -> Vec<VarId> {
        match self {
            Self::Var(var) => vec![*var],
            Self::Follow(from, _)
            | Self::Closure(from, _)
            | Self::Filter(_, from, _)
            | Self::Binary(SetOp::Difference, from, _) => from.roots(),
            Self::Binary(op, a, b) => match (op, &**a, &**b) {
                // `posts & Post` looks the rows up again.
                (SetOp::Intersection, Self::Var(_), Self::All(_))
                | (SetOp::Intersection, Self::All(_), Self::Var(_)) => Vec::new(),
                _ => [a.roots(), b.roots()].concat(),
            },
            _ => Vec::new(),
        }
    }
}

impl Stmt {
    /// The variables that a `set`'s owners or a `for`'s domain go through.
    pub fn goes_through(&self) -> Vec<VarId> {
        match &self.kind {
            StmtKind::SetField { owners, .. } => owners.roots(),
            StmtKind::For(each) => each.domain.roots(),
            _ => Vec::new(),
        }
    }
}

impl Model {
    /// Judged by types: for each statement, the variables that it goes through and an earlier
    /// `delete` can shrink, together with those that they were copied from.
    pub fn shrinkable(&self, action: &Action) -> BTreeMap<StmtId, BTreeSet<VarId>> {
        let (mut deleted, mut copied_from) = (BTreeSet::new(), BTreeMap::new());
        let mut shrinkable = BTreeMap::<_, BTreeSet<_>>::new();
        for stmt in statements(&action.body) {
            let mut pending = stmt.goes_through();
            while let Some(var) = pending.pop() {
                let kind = &action.variables[var].ty.kind;
                if matches!(kind, Kind::Objects(types) if !types.is_disjoint(&deleted))
                    && shrinkable.entry(stmt.id).or_default().insert(var)
                {
                    pending.extend(copied_from.get(&var).into_iter().flatten());
                }
            }
            match &stmt.kind {
                StmtKind::Let(var, value) => _ = copied_from.insert(*var, value.passes_on()),
                StmtKind::Call { arguments, .. } => {
                    copied_from.extend(arguments.iter().map(|(var, it)| (*var, it.passes_on())));
                }
                // Any of a loop's deletes can come before any of its statements.
                StmtKind::Delete(_) | StmtKind::For(_) => {
                    deleted.extend(self.footprint(action, std::slice::from_ref(stmt)).deletes);
                }
                _ => {}
            }
        }
        shrinkable
    }
}

/// What a `let` or a call binds the variable to.
pub fn first_value(stmt: &Stmt, var: VarId) -> Option<&SetExpr> {
    match &stmt.kind {
        StmtKind::Let(bound, value) if *bound == var => Some(value),
        StmtKind::Call { arguments, .. } => {
            let argument = arguments.iter().find(|(param, _)| *param == var);
            argument.map(|(_, value)| value)
        }
        _ => None,
    }
}
