//! Carries expressions from one model's ids to another's.

use std::collections::BTreeSet;

use crate::model::{
    BoundId, Claim, EntityId, EnumId, Expression, FieldId, Formula, Kind, Model, RuleId, SetExpr,
    Step, Table, Type, VarId,
};
use crate::source::{FileId, Span};

#[derive(Clone, Default)]
pub struct Renaming {
    /// The type that a row has.
    pub entities: Table<EntityId, EntityId>,
    /// The type with the same rows, those of subtypes included.
    pub views: Table<EntityId, EntityId>,
    pub fields: Table<FieldId, FieldId>,
    pub enum_values: Table<EnumId, EnumId>,
    pub rules: Table<RuleId, RuleId>,
    pub variables: Table<VarId, VarId>,
    bound: Table<BoundId, BoundId>,
    first_file: u32,
}

impl Renaming {
    /// Adds the files, enum values and bound names of `other` to `model`.
    pub fn of_names(model: &mut Model, other: &Model) -> Self {
        let mut renaming = Self {
            first_file: model.sources.append(&other.sources).0,
            ..Self::default()
        };
        for (_, name) in other.enum_values.iter() {
            let known = (model.enum_values.ids()).find(|&id| model.enum_values[id] == *name);
            let id = known.unwrap_or_else(|| model.enum_values.push(name.clone()));
            renaming.enum_values.push(id);
        }
        for (_, name) in other.bound_names.iter() {
            renaming.bound.push(model.bound_names.push(name.clone()));
        }
        renaming
    }

    pub fn span(&self, span: Span) -> Span {
        let file = FileId(self.first_file + span.file.0);
        Span { file, ..span }
    }

    pub fn types(&self, types: &BTreeSet<EntityId>) -> BTreeSet<EntityId> {
        types.iter().map(|&id| self.entities[id]).collect()
    }

    pub fn ty(&self, ty: &Type) -> Type {
        let kind = match &ty.kind {
            Kind::Objects(types) => Kind::Objects(self.types(types)),
            Kind::Enum(ids) => Kind::Enum(ids.iter().map(|&id| self.enum_values[id]).collect()),
            Kind::Value | Kind::Bool | Kind::Nothing => ty.kind.clone(),
        };
        Type { kind, ..*ty }
    }

    pub fn claim(&self, claim: &Claim) -> Claim {
        Claim {
            name: claim.name.clone(),
            formula: self.formula(&claim.formula),
            span: self.span(claim.span),
        }
    }

    pub fn set(&self, set: &SetExpr) -> SetExpr {
        let inner = |set: &SetExpr| Box::new(self.set(set));
        let steps = |steps: &[Step]| {
            let renamed = steps.iter().map(|step| match *step {
                Step::Forward(field) => Step::Forward(self.fields[field]),
                Step::Backward(field) => Step::Backward(self.fields[field]),
            });
            renamed.collect()
        };
        match set {
            SetExpr::Empty | SetExpr::Visited => set.clone(),
            SetExpr::All(entity) => SetExpr::All(self.views[*entity]),
            SetExpr::Enum(value) => SetExpr::Enum(self.enum_values[*value]),
            SetExpr::Var(var) => SetExpr::Var(self.variables[*var]),
            SetExpr::Bound(id) => SetExpr::Bound(self.bound[*id]),
            SetExpr::Stale(field) => SetExpr::Stale(self.fields[*field]),
            SetExpr::Follow(from, by) => SetExpr::Follow(inner(from), steps(by)),
            SetExpr::Closure(from, by) => SetExpr::Closure(inner(from), steps(by)),
            SetExpr::Binary(op, a, b) => SetExpr::Binary(*op, inner(a), inner(b)),
            SetExpr::Filter(id, range, test) => {
                SetExpr::Filter(self.bound[*id], inner(range), Box::new(self.formula(test)))
            }
            SetExpr::Truth(formula) => SetExpr::Truth(Box::new(self.formula(formula))),
            SetExpr::At(moment, set) => SetExpr::At(*moment, inner(set)),
        }
    }

    pub fn formula(&self, formula: &Formula) -> Formula {
        let mut renamed = formula.rewrite(&|set| Some(self.set(set)));
        self.rebind(&mut renamed);
        renamed
    }

    /// Renames the binders of the quantifiers that no set encloses.
    fn rebind(&self, formula: &mut Formula) {
        match formula {
            Formula::Quantified(_, id, _, body) => {
                *id = self.bound[*id];
                self.rebind(body);
            }
            Formula::Not(inner) | Formula::At(_, inner) => self.rebind(inner),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter_mut().for_each(|part| self.rebind(part));
            }
            Formula::Implies(a, b) | Formula::Iff(a, b) => {
                self.rebind(a);
                self.rebind(b);
            }
            Formula::Const(_)
            | Formula::Subset(..)
            | Formula::Equal(..)
            | Formula::Some(_)
            | Formula::Count(..) => {}
        }
    }
}
