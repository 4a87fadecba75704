//! The places where a statement may go through a variable that has lost a member to a `delete`.

use std::collections::BTreeSet;

use super::{Action, Kind, Model, SetExpr, SetOp, Stmt, StmtKind, VarId, statements};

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
    /// Judged by types: the variables that `stmt` goes through and an earlier `delete` can shrink,
    /// together with those that they were copied from.
    pub fn shrinkable(&self, action: &Action, stmt: &Stmt) -> BTreeSet<VarId> {
        let mut pending = stmt.goes_through();
        if pending.is_empty() {
            return BTreeSet::new();
        }
        let all = statements(&action.body);
        let loops = action.loops();
        let outermost = loops
            .iter()
            .find(|(outer, _)| outer.id != stmt.id && outer.contains(stmt.id));
        let can_precede = |other: &Stmt| {
            other.id < stmt.id || outermost.is_some_and(|(outer, _)| outer.contains(other.id))
        };
        let deleted: BTreeSet<_> = all
            .iter()
            .filter(|other| matches!(other.kind, StmtKind::Delete(_)) && can_precede(other))
            .flat_map(|delete| self.footprint(action, std::slice::from_ref(delete)).deletes)
            .collect();
        let mut found = BTreeSet::new();
        while let Some(var) = pending.pop() {
            let kind = &action.variables[var].ty.kind;
            if matches!(kind, Kind::Objects(types) if !types.is_disjoint(&deleted))
                && found.insert(var)
            {
                let first = all.iter().find_map(|other| first_value(other, var));
                pending.extend(first.into_iter().flat_map(SetExpr::passes_on));
            }
        }
        found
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
