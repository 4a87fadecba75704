//! The value of an expression in a store.

use super::{Atom, Store};
use crate::model::{
    BoundId, Comparison, Formula, Model, Moment, Quantifier, RuleId, RuleKind, SetExpr, SetOp, Step,
};

/// The rules that are false in the store, in order.
pub fn broken_rules(model: &Model, store: &Store) -> Vec<RuleId> {
    broken(model, store, None).collect()
}

/// The same lazily, for the rules of one kind or of both.
pub(super) fn broken<'a>(
    model: &'a Model,
    store: &'a Store,
    kind: Option<RuleKind>,
) -> impl Iterator<Item = RuleId> {
    let mut evaluator = Evaluator::new(model, store, store);
    let rules = model.rules.iter();
    rules
        .filter(move |(_, rule)| kind.is_none_or(|kind| kind == rule.kind))
        .filter(move |(_, rule)| !evaluator.holds(&rule.claim.formula))
        .map(|(id, _)| id)
}

/// Reads expressions. Every set that it returns is sorted, with no repeats.
pub(super) struct Evaluator<'a> {
    model: &'a Model,
    store: &'a Store,
    action_start: &'a Store,
    loop_entry: &'a Store,
    visited: &'a [Atom],
    bindings: Vec<(BoundId, Atom)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(model: &'a Model, action_start: &'a Store, store: &'a Store) -> Self {
        Self {
            model,
            store,
            action_start,
            loop_entry: store,
            visited: &[],
            bindings: Vec::new(),
        }
    }

    /// Adds what a loop invariant may read.
    pub fn within_loop(self, loop_entry: &'a Store, visited: &'a [Atom]) -> Self {
        Self {
            loop_entry,
            visited,
            ..self
        }
    }

    pub fn holds(&mut self, formula: &Formula) -> bool {
        match formula {
            Formula::Const(truth) => *truth,
            Formula::Not(inner) => !self.holds(inner),
            Formula::And(parts) => parts.iter().all(|part| self.holds(part)),
            Formula::Or(parts) => parts.iter().any(|part| self.holds(part)),
            Formula::Implies(premise, conclusion) => !self.holds(premise) || self.holds(conclusion),
            Formula::Iff(left, right) => self.holds(left) == self.holds(right),
            Formula::Quantified(quantifier, bound, domain, body) => {
                let mut members = self.members(domain).into_iter();
                let holds_for = |member| self.binding(*bound, member, |this| this.holds(body));
                match quantifier {
                    Quantifier::Forall => members.all(holds_for),
                    Quantifier::Exists => members.any(holds_for),
                }
            }
            Formula::Subset(part, whole) => self.outside(part, whole).is_empty(),
            Formula::Equal(left, right) => self.members(left) == self.members(right),
            Formula::Some(set) => !self.members(set).is_empty(),
            Formula::Count(set, comparison, bound) => {
                compare(self.members(set).len(), *comparison, usize::from(*bound))
            }
            Formula::At(moment, inner) => self.at(*moment, |this| this.holds(inner)),
        }
    }

    pub fn members(&mut self, set: &SetExpr) -> Vec<Atom> {
        match set {
            SetExpr::Empty => Vec::new(),
            SetExpr::All(entity) => {
                let concrete = &self.model.entities[*entity].concrete;
                let objects = concrete.iter().flat_map(|&ty| self.store.objects_of(ty));
                objects.cloned().map(Atom::Object).collect()
            }
            SetExpr::Enum(value) => vec![Atom::Enum(*value)],
            SetExpr::Var(var) => self.store.members(*var).cloned().collect(),
            SetExpr::Bound(bound) => {
                let innermost = self.bindings.iter().rfind(|(other, _)| other == bound);
                Vec::from_iter(innermost.map(|(_, member)| member.clone()))
            }
            SetExpr::Follow(from, steps) => follow(self.store, &self.members(from), steps),
            SetExpr::Closure(from, steps) => closure(self.store, &self.members(from), steps),
            SetExpr::Binary(SetOp::Union, left, right) => {
                let mut both = self.members(left);
                both.extend(self.members(right));
                sorted(both)
            }
            SetExpr::Binary(SetOp::Difference, left, right) => self.outside(left, right),
            SetExpr::Binary(SetOp::Intersection, left, right) => {
                let (mut left, right) = (self.members(left), self.members(right));
                left.retain(|member| right.binary_search(member).is_ok());
                left
            }
            SetExpr::Filter(bound, domain, test) => {
                let mut members = self.members(domain);
                members.retain(|each| self.binding(*bound, each.clone(), |this| this.holds(test)));
                members
            }
            SetExpr::Truth(formula) => Vec::from_iter(self.holds(formula).then_some(Atom::True)),
            SetExpr::Stale(field) => {
                let owners = self.store.stale(*field);
                owners.cloned().map(Atom::Object).collect()
            }
            SetExpr::At(moment, inner) => self.at(*moment, |this| this.members(inner)),
            SetExpr::Visited => sorted(self.visited.to_vec()),
        }
    }

    /// The members of `set` that are not in `other`.
    pub fn outside(&mut self, set: &SetExpr, other: &SetExpr) -> Vec<Atom> {
        let (mut members, other) = (self.members(set), self.members(other));
        members.retain(|member| other.binary_search(member).is_err());
        members
    }

    /// The quantified variables in scope, outermost first.
    pub fn bindings(&self) -> &[(BoundId, Atom)] {
        &self.bindings
    }

    pub fn binding<T>(&mut self, bound: BoundId, to: Atom, read: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.push((bound, to));
        let result = read(self);
        self.bindings.pop();
        result
    }

    pub fn at<T>(&mut self, moment: Moment, read: impl FnOnce(&mut Self) -> T) -> T {
        let now = self.store;
        self.store = match moment {
            Moment::ActionStart => self.action_start,
            Moment::LoopEntry => self.loop_entry,
        };
        let result = read(self);
        self.store = now;
        result
    }
}

fn compare(count: usize, comparison: Comparison, bound: usize) -> bool {
    match comparison {
        Comparison::Eq => count == bound,
        Comparison::Ne => count != bound,
        Comparison::Lt => count < bound,
        Comparison::Le => count <= bound,
        Comparison::Gt => count > bound,
        Comparison::Ge => count >= bound,
    }
}

fn follow(store: &Store, from: &[Atom], steps: &[Step]) -> Vec<Atom> {
    let mut reached = Vec::new();
    for step in steps {
        match *step {
            Step::Forward(field) => {
                let owners = from.iter().filter_map(Atom::as_object);
                reached.extend(owners.flat_map(|owner| store.held(field, owner)).cloned());
            }
            Step::Backward(field) => {
                let pairs = store.pairs(field);
                let links = pairs.filter(|(_, held)| from.binary_search(held).is_ok());
                reached.extend(links.map(|(owner, _)| Atom::Object(owner.clone())));
            }
        }
    }
    sorted(reached)
}

fn closure(store: &Store, from: &[Atom], steps: &[Step]) -> Vec<Atom> {
    let mut reached = Vec::new();
    let mut frontier = follow(store, from, steps);
    while !frontier.is_empty() {
        reached.extend_from_slice(&frontier);
        reached.sort();
        frontier = follow(store, &frontier, steps);
        frontier.retain(|member| reached.binary_search(member).is_err());
    }
    reached
}

pub(super) fn sorted(mut members: Vec<Atom>) -> Vec<Atom> {
    members.sort();
    members.dedup();
    members
}
