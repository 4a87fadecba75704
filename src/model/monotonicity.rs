//! Which way a relation must change to make a rule false.
//!
//! Deleting a post can't break "every post has a title", though the rule reads which posts there are.

use std::collections::BTreeSet;

use super::{
    Comparison, EntityId, Footprint, Formula, Kind, Model, Quantifier, Relation, SetExpr, SetOp,
    Step,
};

#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub grows: BTreeSet<Relation>,
    pub shrinks: BTreeSet<Relation>,
}

impl Changes {
    pub fn meets(&self, other: &Self) -> bool {
        !self.grows.is_disjoint(&other.grows) || !self.shrinks.is_disjoint(&other.shrinks)
    }
}

impl Footprint {
    /// How the rows can differ from what it was, at any point of the block.
    pub fn changes(&self) -> Changes {
        let mut changes = Changes::default();
        for &relation in &self.writes {
            let (grows, shrinks) = match relation {
                Relation::Live(id) => (self.creates.contains(&id), self.deletes.contains(&id)),
                Relation::Field(id) | Relation::Stale(id) => (true, self.assigns.contains(&id)),
                Relation::Var(_) => continue,
            };
            changes.grows.extend(grows.then_some(relation));
            changes.shrinks.extend(shrinks.then_some(relation));
        }
        changes
    }
}

impl Model {
    /// A rule's formula stays true under any changes but these.
    pub fn threats(&self, rule: &Formula) -> Changes {
        let mut walk = Walk {
            model: self,
            threats: Changes::default(),
        };
        walk.formula(rule, Direction::Shrinks);
        walk.threats
    }
}

/// How a part must not change. A formula grows by becoming true.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Grows,
    Shrinks,
    Either,
}

impl Direction {
    fn reversed(self) -> Self {
        match self {
            Self::Grows => Self::Shrinks,
            Self::Shrinks => Self::Grows,
            Self::Either => Self::Either,
        }
    }
}

/// Every set in a rule holds only live rows, so a step from one need not ask whether it is live.
struct Walk<'a> {
    model: &'a Model,
    threats: Changes,
}

impl Walk<'_> {
    fn formula(&mut self, formula: &Formula, harm: Direction) {
        match formula {
            Formula::Const(_) => {}
            Formula::Not(inner) => self.formula(inner, harm.reversed()),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().for_each(|part| self.formula(part, harm));
            }
            Formula::Implies(premise, conclusion) => {
                self.formula(premise, harm.reversed());
                self.formula(conclusion, harm);
            }
            Formula::Iff(left, right) => {
                self.formula(left, Direction::Either);
                self.formula(right, Direction::Either);
            }
            Formula::Quantified(quantifier, _, range, body) => {
                match quantifier {
                    Quantifier::Forall => self.set(range, harm.reversed()),
                    Quantifier::Exists => self.set(range, harm),
                }
                self.formula(body, harm);
            }
            Formula::Subset(small, large) => {
                self.set(small, harm.reversed());
                self.test(large, harm);
            }
            Formula::Equal(left, right) => {
                self.set(left, Direction::Either);
                self.set(right, Direction::Either);
            }
            Formula::Some(set) => self.set(set, harm),
            Formula::Count(set, comparison, _) => match comparison {
                Comparison::Ge | Comparison::Gt => self.set(set, harm),
                Comparison::Le | Comparison::Lt => self.set(set, harm.reversed()),
                Comparison::Eq | Comparison::Ne => self.set(set, Direction::Either),
            },
            Formula::At(..) => self.any_read(formula),
        }
    }

    fn set(&mut self, set: &SetExpr, harm: Direction) {
        let model = self.model;
        match set {
            SetExpr::Empty | SetExpr::Enum(_) | SetExpr::Bound(_) => {}
            SetExpr::All(entity) => self.rows(&model.entities[*entity].concrete, harm),
            SetExpr::Follow(from, steps) | SetExpr::Closure(from, steps) => {
                self.set(from, harm);
                steps.iter().for_each(|&step| self.step(step, harm));
            }
            SetExpr::Binary(op, left, right) => {
                self.set(left, harm);
                match op {
                    SetOp::Union => self.set(right, harm),
                    SetOp::Intersection => self.test(right, harm),
                    SetOp::Difference => self.test(right, harm.reversed()),
                }
            }
            SetExpr::Filter(_, range, test) => {
                self.set(range, harm);
                self.formula(test, harm);
            }
            SetExpr::Truth(formula) => self.formula(formula, harm),
            SetExpr::Stale(field) => {
                self.note(Relation::Stale(*field), harm);
                self.rows(&model.entities[model.fields[*field].owner].concrete, harm);
            }
            SetExpr::Var(_) | SetExpr::At(..) | SetExpr::Visited => {
                self.any_read(&Formula::Some(set.clone()));
            }
        }
    }

    /// A set that is only asked whether it has some live row.
    fn test(&mut self, set: &SetExpr, harm: Direction) {
        match set {
            SetExpr::Stale(field) => self.note(Relation::Stale(*field), harm),
            SetExpr::All(_) => {}
            _ => self.set(set, harm),
        }
    }

    fn step(&mut self, step: Step, harm: Direction) {
        let (Step::Forward(id) | Step::Backward(id)) = step;
        let (model, field) = (self.model, &self.model.fields[id]);
        self.note(Relation::Field(id), harm);
        match (step, &field.ty.kind) {
            (Step::Forward(_), Kind::Objects(targets)) => self.rows(targets, harm),
            (Step::Forward(_), _) => {}
            (Step::Backward(_), _) => self.rows(&model.entities[field.owner].concrete, harm),
        }
    }

    fn rows(&mut self, types: &BTreeSet<EntityId>, harm: Direction) {
        (types.iter()).for_each(|&id| self.note(Relation::Live(id), harm));
    }

    fn any_read(&mut self, formula: &Formula) {
        for relation in self.model.reads(None, formula) {
            self.note(relation, Direction::Either);
        }
    }

    fn note(&mut self, relation: Relation, harm: Direction) {
        if harm != Direction::Shrinks {
            self.threats.grows.insert(relation);
        }
        if harm != Direction::Grows {
            self.threats.shrinks.insert(relation);
        }
    }
}
