//! Guesses made from what is to be proved.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::Candidates;
use super::terms::{
    all, at_entry, common, follow, forall, held_at_entry, implies, minus, not, some,
};
use crate::model::{
    Expression, Formula, Kind, Moment, Quantifier, RuleId, SetExpr, SetOp, Step, Stmt, StmtKind,
    VarId, statements,
};

impl Candidates<'_> {
    /// The rules, postconditions and tests of the action that the loop can affect.
    pub(super) fn goals(&self, rules: &BTreeSet<RuleId>) -> Vec<Formula> {
        let rules = rules.iter().map(|&id| &self.model.rules[id].claim.formula);
        let ensures = self.action.ensures.iter().map(|claim| &claim.formula);
        let tests = statements(&self.action.body)
            .into_iter()
            .filter_map(|stmt| match &stmt.kind {
                StmtKind::Assert(claim) => Some(claim.formula.clone()),
                StmtKind::Require(condition) => Some(condition.clone()),
                StmtKind::If(condition, then, _) if ends_by_raising(then) => Some(not(condition)),
                StmtKind::If(condition, _, otherwise) if ends_by_raising(otherwise) => {
                    Some(condition.clone())
                }
                _ => None,
            });
        let parts = rules.chain(ensures).flat_map(conjuncts);
        let parts = parts.chain(tests.flat_map(|test| conjuncts(&test)));
        parts
            .filter(|goal| goal.variables().is_subset(&self.scope))
            .filter(|goal| {
                !self
                    .model
                    .reads(Some(self.action), goal)
                    .is_disjoint(&self.footprint.writes)
            })
            .collect()
    }

    /// What the goal says of the set that the loop runs over, it may say of the visited part.
    pub(super) fn so_far(&mut self, goal: &Formula) {
        let survivors = self.surviving(&SetExpr::Visited, self.member_kind);
        for case in self.cases(goal) {
            for whole in sources(&self.spec.domain) {
                for part in [&SetExpr::Visited, &survivors] {
                    let partial = case.substitute(whole, part);
                    let fits = self.kind_of(whole) == *self.member_kind;
                    if partial != case && fits && self.old_reads_only_parameters(&partial) {
                        self.guess(partial);
                    }
                }
            }
        }
    }

    /// A goal, and what it says of each variable from which the loop's members are found.
    fn cases(&self, goal: &Formula) -> Vec<Formula> {
        let mut cases = vec![goal.clone()];
        if let Formula::Quantified(Quantifier::Forall, id, range, body) = goal {
            let variables = self.spec.domain.variables().into_iter().map(SetExpr::Var);
            let fitting = variables.filter(|var| self.can_meet(var, range));
            cases.extend(fitting.map(|var| body.substitute(&SetExpr::Bound(*id), &var)));
        }
        cases
    }

    /// No other variable has a value when the action starts.
    fn old_reads_only_parameters(&self, formula: &Formula) -> bool {
        let is_parameter = |var: &VarId| self.action.params.contains(var);
        let holds = |part: &Formula| self.old_reads_only_parameters(part);
        let sets_are_fine = |part: &Formula| {
            let fine = Cell::new(true);
            part.rewrite(&|set| {
                fine.update(|so_far| {
                    so_far
                        && match set {
                            SetExpr::At(Moment::ActionStart, _) => {
                                set.variables().iter().all(is_parameter)
                            }
                            SetExpr::Filter(_, _, test) | SetExpr::Truth(test) => holds(test),
                            _ => true,
                        }
                });
                None
            });
            fine.get()
        };
        match formula {
            Formula::At(Moment::ActionStart, _) => formula.variables().iter().all(is_parameter),
            Formula::Not(inner) | Formula::At(_, inner) => holds(inner),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().all(holds),
            Formula::Implies(a, b) | Formula::Iff(a, b) => holds(a) && holds(b),
            Formula::Quantified(_, _, range, body) => sets_are_fine(&some(range)) && holds(body),
            _ => sets_are_fine(formula),
        }
    }

    /// The sets that a goal compares may each only grow, or only shrink.
    pub(super) fn sides(&mut self, goal: &Formula) {
        let (Formula::Subset(a, b) | Formula::Equal(a, b)) = goal else {
            return;
        };
        for side in [a, b] {
            let reads = self.model.reads(Some(self.action), &some(side));
            if !matches!(side, SetExpr::At(..)) && !reads.is_disjoint(&self.footprint.writes) {
                for half in self.grows_or_shrinks(side) {
                    self.guess(half);
                }
            }
        }
    }

    /// A loop that establishes a goal, or mends one, has it for part of the store on the way.
    pub(super) fn weakenings(&mut self, goal: &Formula) {
        self.guess(implies(&some(&SetExpr::Visited), goal));
        self.guess(implies(&held_at_entry(goal), goal));
        let goal = self.as_forall(goal);
        let Formula::Quantified(Quantifier::Forall, id, range, body) = &goal else {
            return;
        };
        let existed = Formula::Subset(SetExpr::Bound(*id), at_entry(range));
        let was_broken = all(&[existed, not(&held_at_entry(body))]);
        self.guess(forall(
            *id,
            range,
            Formula::Or(vec![Formula::clone(body), was_broken]),
        ));
        let (visited, pending) = (SetExpr::Visited, self.pending());
        let mut done = vec![visited.clone()];
        let mut waiting = vec![pending.clone()];
        for step in self.steps_from_members() {
            done.push(follow(&visited, step));
            waiting.push(follow(&pending, step));
        }
        waiting.extend(self.scope.iter().map(|&var| SetExpr::Var(var)));
        for part in done {
            self.narrowed(&goal, &part, common);
        }
        for part in waiting {
            self.narrowed(&goal, &part, minus);
        }
    }

    /// The goal with each of its leading `forall`s confined by `part`, where the types allow.
    fn narrowed(
        &mut self,
        goal: &Formula,
        part: &SetExpr,
        confine: fn(&SetExpr, &SetExpr) -> SetExpr,
    ) {
        let mut narrowed = goal.clone();
        let mut inner = &mut narrowed;
        while let Formula::Quantified(Quantifier::Forall, _, range, body) = inner {
            if self.can_meet(range, part) {
                *range = confine(range, part);
            }
            inner = body;
        }
        self.guess(narrowed);
    }

    /// `A in B` and `no A` say something of each member of `A`.
    fn as_forall(&self, goal: &Formula) -> Formula {
        let id = self.binder(super::Role::Row);
        match goal {
            Formula::Subset(a, b) => forall(id, a, Formula::Subset(SetExpr::Bound(id), b.clone())),
            Formula::Not(inner) => match &**inner {
                Formula::Some(set) if self.kind_of(set) != Kind::Bool => {
                    forall(id, set, Formula::Const(false))
                }
                Formula::Quantified(Quantifier::Exists, id, range, body) => {
                    forall(*id, range, not(body))
                }
                _ => goal.clone(),
            },
            _ => goal.clone(),
        }
    }

    /// The links of the loop's members that the body reads or writes.
    pub(super) fn steps_from_members(&self) -> Vec<Step> {
        let Kind::Objects(types) = self.member_kind else {
            return Vec::new();
        };
        let entities = types.iter().map(|&entity| &self.model.entities[entity]);
        let steps = entities.flat_map(|entity| {
            let forward = entity
                .fields
                .iter()
                .map(|&field| (field, Step::Forward(field)));
            forward.chain(
                entity
                    .incoming
                    .iter()
                    .map(|&field| (field, Step::Backward(field))),
            )
        });
        let relevant = steps.filter(|&(field, _)| self.touches(field));
        let distinct: BTreeSet<Step> = relevant.map(|(_, step)| step).collect();
        distinct.into_iter().collect()
    }
}

fn ends_by_raising(block: &[Stmt]) -> bool {
    (block.last()).is_some_and(|stmt| matches!(stmt.kind, StmtKind::Raise(_)))
}

/// A set, and those from which it is selected or put together.
fn sources(set: &SetExpr) -> Vec<&SetExpr> {
    let inner = match set {
        SetExpr::Binary(SetOp::Difference, from, _) | SetExpr::Filter(_, from, _) => sources(from),
        SetExpr::Binary(_, a, b) => [sources(a), sources(b)].concat(),
        _ => Vec::new(),
    };
    [vec![set], inner].concat()
}

fn conjuncts(formula: &Formula) -> Vec<Formula> {
    match formula {
        Formula::And(parts) => parts.iter().flat_map(conjuncts).collect(),
        Formula::Quantified(Quantifier::Forall, id, range, body) => {
            let parts = conjuncts(body).into_iter();
            parts.map(|part| forall(*id, range, part)).collect()
        }
        _ => vec![formula.clone()],
    }
}
