//! What an expression reads, and what kind of members it has.

use std::collections::BTreeSet;

use super::{
    Action, BoundId, Comparison, EntityId, Formula, Kind, Model, Relation, SetExpr, SetOp, Step,
    VarId,
};

impl Model {
    /// A kind that covers every member of a closed expression. `visited` counts as any object.
    pub fn kind_of(&self, action: Option<&Action>, set: &SetExpr) -> Kind {
        Reader::new(self, action).set(set)
    }

    /// Every relation on which a formula's truth can depend, in earlier stores too.
    pub fn reads(&self, action: Option<&Action>, formula: &Formula) -> BTreeSet<Relation> {
        let mut reader = Reader::new(self, action);
        reader.formula(formula);
        reader.reads
    }
}

/// Gathers the reads of the expressions that it is shown.
pub(super) struct Reader<'a> {
    model: &'a Model,
    action: Option<&'a Action>,
    bound: Vec<(BoundId, Kind)>,
    pub reads: BTreeSet<Relation>,
    /// For each `count`, the kind of its members, and how many it takes to turn it.
    pub counts: Vec<(Kind, u32)>,
    /// The types that stand for all their rows.
    pub named: BTreeSet<EntityId>,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model, action: Option<&'a Action>) -> Self {
        Self {
            model,
            action,
            bound: Vec::new(),
            reads: BTreeSet::new(),
            counts: Vec::new(),
            named: BTreeSet::new(),
        }
    }

    pub fn formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Const(_) => {}
            Formula::Not(inner) | Formula::At(_, inner) => self.formula(inner),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().for_each(|part| self.formula(part));
            }
            Formula::Implies(left, right) | Formula::Iff(left, right) => {
                self.formula(left);
                self.formula(right);
            }
            Formula::Quantified(_, bound, domain, body) => {
                self.binder(*bound, domain, body);
            }
            Formula::Subset(left, right) | Formula::Equal(left, right) => {
                self.set(left);
                self.set(right);
            }
            Formula::Some(set) => drop(self.set(set)),
            Formula::Count(set, comparison, literal) => {
                let turns_above = matches!(comparison, Comparison::Le | Comparison::Gt);
                let members = u32::from(*literal) + u32::from(turns_above);
                let kind = self.set(set);
                self.counts.push((kind, members));
            }
        }
    }

    pub fn set(&mut self, set: &SetExpr) -> Kind {
        match set {
            SetExpr::Empty => Kind::Nothing,
            SetExpr::All(entity) => {
                self.named.insert(*entity);
                self.live(self.objects(*entity))
            }
            SetExpr::Enum(value) => Kind::Enum([*value].into()),
            SetExpr::Var(var) => self.variable(*var),
            SetExpr::Bound(id) => match self.bound.iter().rfind(|(bound, _)| bound == id) {
                Some((_, kind)) => kind.clone(),
                None => self.any_object(),
            },
            SetExpr::Follow(from, steps) => {
                let from = self.set(from);
                self.follow(&from, steps)
            }
            SetExpr::Closure(from, steps) => {
                let from = self.set(from);
                let reached = self.follow(&from, steps);
                self.follow(&reached, steps)
            }
            SetExpr::Binary(op, left, right) => {
                let (left, right) = (self.set(left), self.set(right));
                match op {
                    SetOp::Union => union(left, right),
                    SetOp::Difference => left,
                    SetOp::Intersection => intersection(left, right),
                }
            }
            SetExpr::Filter(bound, domain, test) => self.binder(*bound, domain, test),
            SetExpr::Truth(formula) => {
                self.formula(formula);
                Kind::Bool
            }
            SetExpr::Stale(field) => {
                self.reads.insert(Relation::Stale(*field));
                self.live(self.objects(self.model.fields[*field].owner))
            }
            SetExpr::At(_, inner) => self.set(inner),
            SetExpr::Visited => self.any_object(),
        }
    }

    pub fn variable(&mut self, var: VarId) -> Kind {
        self.reads.insert(Relation::Var(var));
        self.live(match self.action {
            Some(action) => action.variables[var].ty.kind.clone(),
            None => self.any_object(),
        })
    }

    /// Reads the links that lead out of `from`, and gives the kind of all that `steps` lead to.
    pub fn follow(&mut self, from: &Kind, steps: &[Step]) -> Kind {
        let mut reached = Kind::Nothing;
        for &step in steps {
            let (Step::Forward(id) | Step::Backward(id)) = step;
            let field = &self.model.fields[id];
            let (owners, targets) = (self.objects(field.owner), field.ty.kind.clone());
            let (near, far) = match step {
                Step::Forward(_) => (owners, targets),
                Step::Backward(_) => (targets, owners),
            };
            self.reads.insert(Relation::Field(id));
            self.live(intersection(near, from.clone()));
            reached = union(reached, self.live(far));
        }
        reached
    }

    /// Reads the liveness of a kind's objects, and hands the kind back.
    pub fn live(&mut self, kind: Kind) -> Kind {
        if let Kind::Objects(entities) = &kind {
            self.reads
                .extend(entities.iter().copied().map(Relation::Live));
        }
        kind
    }

    fn binder(&mut self, bound: BoundId, domain: &SetExpr, body: &Formula) -> Kind {
        let kind = self.set(domain);
        self.bound.push((bound, kind.clone()));
        self.formula(body);
        self.bound.pop();
        kind
    }

    fn objects(&self, entity: EntityId) -> Kind {
        Kind::Objects(self.model.entities[entity].concrete.clone())
    }

    fn any_object(&self) -> Kind {
        let entities = self.model.entities.iter();
        Kind::Objects(
            entities
                .flat_map(|(_, entity)| &entity.concrete)
                .copied()
                .collect(),
        )
    }
}

// In a well-typed expression, objects meet another kind only where they stand in for `visited`.
// The other kind is then the true one.

fn union(left: Kind, right: Kind) -> Kind {
    match (left, right) {
        (Kind::Objects(left), Kind::Objects(right)) => Kind::Objects(&left | &right),
        (Kind::Enum(left), Kind::Enum(right)) => Kind::Enum(&left | &right),
        (kind, Kind::Nothing) | (Kind::Nothing | Kind::Objects(_), kind) | (kind, _) => kind,
    }
}

fn intersection(left: Kind, right: Kind) -> Kind {
    match (left, right) {
        (Kind::Objects(left), Kind::Objects(right)) => Kind::Objects(&left & &right),
        (Kind::Enum(left), Kind::Enum(right)) => Kind::Enum(&left & &right),
        (_, Kind::Nothing) => Kind::Nothing,
        (Kind::Objects(_), kind) | (kind, _) => kind,
    }
}
