//! Code that reaches rows only through its variables, and never through a table.

use std::collections::BTreeSet;

use super::{
    Action, EntityId, Formula, Model, Quantifier, RuleKind, SetExpr, SetOp, Stmt, StmtKind,
    statements,
};

impl Model {
    /// Whether the action's runs from the empty store are its runs from every store.
    ///
    /// Without parameters or tables it can reach only the rows that it creates. No old row links to
    /// those, so inverses and cascades stay among them too.
    pub fn is_closed(&self, action: &Action) -> bool {
        if !action.params.is_empty() || action.is_partial() {
            return false;
        }
        let writes = self.footprint(action, &action.body).writes;
        // Whether it commits must not depend on the old rows either.
        let mut constraints = (self.rules.iter())
            .filter(|(_, rule)| rule.kind == RuleKind::Constraint)
            .map(|(_, rule)| &rule.claim.formula)
            .filter(|formula| !self.reads(None, formula).is_disjoint(&writes));
        self.is_local(action) && constraints.all(|formula| self.is_about_each_row(formula))
    }

    /// Whether none of its statements reads a table.
    pub fn is_local(&self, action: &Action) -> bool {
        (statements(&action.body).iter()).all(|stmt| self.tables(stmt).is_empty())
    }

    fn is_about_each_row(&self, formula: &Formula) -> bool {
        let Formula::Quantified(Quantifier::Forall, _, SetExpr::All(_), body) = formula else {
            return false;
        };
        let mut scan = Scan(self, BTreeSet::new());
        scan.formula(body);
        scan.1.is_empty()
    }

    /// The concrete types whose tables the statement itself reads. Testing a row's type reads none.
    pub fn tables(&self, stmt: &Stmt) -> BTreeSet<EntityId> {
        let mut scan = Scan(self, BTreeSet::new());
        match &stmt.kind {
            StmtKind::Create { with, .. } => with.iter().for_each(|(_, value)| scan.set(value)),
            StmtKind::Call { arguments, .. } => arguments.iter().for_each(|(_, set)| scan.set(set)),
            StmtKind::SetField { owners, value, .. } => {
                scan.set(owners);
                scan.set(value);
            }
            StmtKind::Delete(set)
            | StmtKind::Lock(set)
            | StmtKind::Let(_, set)
            | StmtKind::SetVar(_, _, set)
            | StmtKind::PickOne(_, set)
            | StmtKind::PickSubset(_, set) => scan.set(set),
            StmtKind::For(each) => scan.set(&each.domain),
            StmtKind::If(test, ..) | StmtKind::Require(test) => scan.formula(test),
            StmtKind::Assert(claim) => scan.formula(&claim.formula),
            StmtKind::Commit(rules) => {
                (rules.iter()).for_each(|&id| scan.formula(&self.rules[id].claim.formula));
            }
            StmtKind::Maybe(..)
            | StmtKind::Cutoff
            | StmtKind::Havoc(_)
            | StmtKind::Raise(_)
            | StmtKind::Try(..)
            | StmtKind::Transaction(_) => {}
        }
        scan.1
    }
}

struct Scan<'a>(&'a Model, BTreeSet<EntityId>);

impl Scan<'_> {
    fn set(&mut self, set: &SetExpr) {
        match set {
            SetExpr::All(entity) => self.1.extend(&self.0.entities[*entity].concrete),
            SetExpr::Stale(field) => self.set(&SetExpr::All(self.0.fields[*field].owner)),
            SetExpr::Empty | SetExpr::Enum(_) | SetExpr::Var(_) => {}
            SetExpr::Bound(_) | SetExpr::Visited => {}
            SetExpr::Follow(from, _) | SetExpr::Closure(from, _) | SetExpr::At(_, from) => {
                self.set(from);
            }
            SetExpr::Binary(SetOp::Union, left, right) => {
                self.set(left);
                self.set(right);
            }
            SetExpr::Binary(_, left, right) => {
                self.set(left);
                self.membership(right);
            }
            SetExpr::Filter(_, domain, test) => {
                self.set(domain);
                self.formula(test);
            }
            SetExpr::Truth(formula) => self.formula(formula),
        }
    }

    /// A set of which it is only asked whether given rows are in it.
    fn membership(&mut self, set: &SetExpr) {
        match set {
            SetExpr::All(_) | SetExpr::Stale(_) => {}
            SetExpr::Binary(_, left, right) => {
                self.membership(left);
                self.membership(right);
            }
            _ => self.set(set),
        }
    }

    fn formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Const(_) => {}
            Formula::Not(inner) | Formula::At(_, inner) => self.formula(inner),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().for_each(|p| self.formula(p)),
            Formula::Implies(left, right) | Formula::Iff(left, right) => {
                self.formula(left);
                self.formula(right);
            }
            Formula::Quantified(_, _, domain, body) => {
                self.set(domain);
                self.formula(body);
            }
            Formula::Subset(left, right) => {
                self.set(left);
                self.membership(right);
            }
            Formula::Equal(left, right) => {
                self.set(left);
                self.set(right);
            }
            Formula::Some(set) | Formula::Count(set, ..) => self.set(set),
        }
    }
}
