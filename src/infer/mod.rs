//! Guesses candidate invariants for a loop, from general templates.
//!
//! A guess may be false. None is used before it has been proved.

mod body;
mod caches;
mod effects;
mod frames;
mod goals;
mod naming;
mod terms;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::model::{
    Action, BoundId, Expression, Footprint, Formula, Kind, Loop, Model, RuleId, SetExpr, StmtId,
    VarId,
};
use body::Body;
use terms::{at_entry, minus};
pub use wording::show;

/// Beyond this many, the least likely guesses are left out.
const MOST_CANDIDATES: usize = 400;

/// The guesses for one loop, the user's hints first and then the likeliest.
pub fn candidates(
    model: &Model,
    action: &Action,
    id: StmtId,
    spec: &Loop,
    rules: &BTreeSet<RuleId>,
) -> Vec<Formula> {
    let scope = action.scope_at(id);
    let mut candidates = Candidates {
        model,
        action,
        spec,
        footprint: model.footprint(action, &spec.body),
        member_kind: &action.variables[spec.var].ty.kind,
        body: Body::survey(action, spec),
        scope: scope.into_iter().chain(action.result_at(id)).collect(),
        found: spec.hints.iter().map(|hint| hint.formula.clone()).collect(),
    };
    let goals = candidates.goals(rules);
    candidates.found.extend(goals.iter().cloned());
    for goal in &goals {
        candidates.so_far(goal);
    }
    candidates.caches();
    candidates.frames();
    candidates.effects();
    for goal in &goals {
        candidates.weakenings(goal);
        candidates.sides(goal);
    }
    candidates.conditions();
    candidates.found.into_iter().take(MOST_CANDIDATES).collect()
}

struct Candidates<'a> {
    model: &'a Model,
    action: &'a Action,
    spec: &'a Loop,
    footprint: Footprint,
    member_kind: &'a Kind,
    body: Body,
    /// The variables declared outside the loop.
    scope: BTreeSet<VarId>,
    found: IndexSet<Formula>,
}

/// The variables that the templates bind.
#[derive(Clone, Copy)]
enum Role {
    /// A member of the loop.
    Member,
    Row,
    /// A row inside a set that stands for many iterations.
    Reached,
}

impl Candidates<'_> {
    /// Keeps a guess, unless it mentions a variable of the body.
    fn guess(&mut self, formula: Formula) {
        if formula.variables().is_subset(&self.scope) {
            self.found.insert(formula);
        }
    }

    fn binder(&self, role: Role) -> BoundId {
        BoundId(self.model.bound_names.len() as u32 + role as u32)
    }

    fn members(&self) -> SetExpr {
        at_entry(&self.spec.domain)
    }

    fn pending(&self) -> SetExpr {
        minus(&self.members(), &SetExpr::Visited)
    }

    fn loop_variable(&self) -> SetExpr {
        SetExpr::Var(self.spec.var)
    }

    fn kind_of(&self, set: &SetExpr) -> Kind {
        let set = set.substitute(&SetExpr::Visited, &self.loop_variable());
        self.model.kind_of(Some(self.action), &set)
    }

    /// Whether two sets can have a member in common, by type.
    fn can_meet(&self, a: &SetExpr, b: &SetExpr) -> bool {
        match (self.kind_of(a), self.kind_of(b)) {
            (Kind::Objects(a), Kind::Objects(b)) => !a.is_disjoint(&b),
            (Kind::Enum(a), Kind::Enum(b)) => !a.is_disjoint(&b),
            (Kind::Value, Kind::Value) => true,
            _ => false,
        }
    }
}
