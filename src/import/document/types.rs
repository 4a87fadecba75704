//! The types that the checker will give to a document's expressions.

use std::cell::RefCell;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Document, Members, Type};
use crate::model::{EntityId, FieldId, Id, Kind, SetExpr, SetOp, Step, Table, VarId};

/// An interned [`Kind`], since a large import types millions of expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sort(u32);

impl Sort {
    /// Of a set that is empty in every store.
    pub const NOTHING: Self = Self(0);
    pub const BOOL: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub sort: Sort,
    pub is_set: bool,
}

impl Ty {
    pub const NOTHING: Self = Self::single(Sort::NOTHING);

    pub const fn single(sort: Sort) -> Self {
        let is_set = false;
        Self { sort, is_set }
    }

    fn new(sort: Sort, is_set: bool) -> Self {
        let is_set = is_set && sort != Sort::NOTHING && sort != Sort::BOOL;
        Self { sort, is_set }
    }
}

/// The types of the names that an expression can see. Bound variables are numbered by depth.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub variable: &'a dyn Fn(VarId) -> Ty,
    pub bound: &'a [Sort],
}

pub struct Types<'d> {
    document: &'d Document,
    kinds: RefCell<IndexSet<Kind, FxBuildHasher>>,
    combined: RefCell<FxHashMap<(SetOp, Sort, Sort), Sort>>,
    families: Table<EntityId, Sort>,
    fields: Table<FieldId, Ty>,
}

impl<'d> Types<'d> {
    pub fn new(document: &'d Document) -> Self {
        let mut types = Self {
            document,
            kinds: RefCell::new([Kind::Nothing, Kind::Bool].into_iter().collect()),
            combined: RefCell::default(),
            families: Table::default(),
            fields: Table::default(),
        };
        let entities = &document.entities;
        let mut families = vec![BTreeSet::new(); entities.len()];
        for entity in entities.ids() {
            let lineage = std::iter::successors(Some(entity), |&each| entities[each].extends);
            for ancestor in lineage.take(entities.len()) {
                families[ancestor.index()].insert(entity);
            }
        }
        for family in families {
            let sort = types.intern(Kind::Objects(family));
            types.families.push(sort);
        }
        for (_, field) in document.fields.iter() {
            let ty = types.declared(&field.ty);
            types.fields.push(ty);
        }
        types
    }

    fn intern(&self, kind: Kind) -> Sort {
        match &kind {
            Kind::Objects(members) if members.is_empty() => Sort::NOTHING,
            Kind::Enum(members) if members.is_empty() => Sort::NOTHING,
            _ => Sort(self.kinds.borrow_mut().insert_full(kind).0 as u32),
        }
    }

    pub fn kind(&self, sort: Sort) -> Kind {
        self.kinds.borrow()[sort.0 as usize].clone()
    }

    pub fn declared(&self, ty: &Type) -> Ty {
        let sort = match &ty.members {
            Members::Rows(entities) => self.union(entities.iter().map(|&each| self.family(each))),
            Members::Value => self.intern(Kind::Value),
            Members::Bool => Sort::BOOL,
            Members::Enum(values) => self.intern(Kind::Enum(values.iter().copied().collect())),
        };
        Ty::new(sort, ty.is_set)
    }

    /// An entity with its subtypes.
    pub fn family(&self, entity: EntityId) -> Sort {
        self.families[entity]
    }

    /// An entity without its subtypes, which only `create` gives.
    pub fn exactly(&self, entity: EntityId) -> Sort {
        self.intern(Kind::Objects([entity].into()))
    }

    pub fn field(&self, field: FieldId) -> Ty {
        self.fields[field]
    }

    /// The fewest entities whose families cover it.
    pub fn roots(&self, sort: Sort) -> Vec<EntityId> {
        let Kind::Objects(all) = self.kind(sort) else {
            return Vec::new();
        };
        let parent = |entity| self.document.entities[entity].extends;
        let is_root = |&entity: &EntityId| !parent(entity).is_some_and(|up| all.contains(&up));
        all.iter().copied().filter(is_root).collect()
    }

    pub fn union(&self, sorts: impl Iterator<Item = Sort>) -> Sort {
        sorts.fold(Sort::NOTHING, |all, each| {
            self.combine(SetOp::Union, all, each)
        })
    }

    /// The least type that holds both.
    pub fn join(&self, a: Ty, b: Ty) -> Ty {
        let sort = self.combine(SetOp::Union, a.sort, b.sort);
        Ty::new(sort, a.is_set || b.is_set)
    }

    pub fn overlap(&self, a: Sort, b: Sort) -> bool {
        self.combine(SetOp::Intersection, a, b) != Sort::NOTHING
    }

    fn combine(&self, op: SetOp, a: Sort, b: Sort) -> Sort {
        match (op, a, b) {
            _ if a == b => return a,
            (SetOp::Difference, ..) => return a,
            (SetOp::Union, Sort::NOTHING, other) | (SetOp::Union, other, Sort::NOTHING) => {
                return other;
            }
            _ => {}
        }
        let mut combined = self.combined.borrow_mut();
        *combined.entry((op, a, b)).or_insert_with(|| {
            self.intern(match (op, self.kind(a), self.kind(b)) {
                (SetOp::Union, Kind::Objects(a), Kind::Objects(b)) => Kind::Objects(&a | &b),
                (SetOp::Union, Kind::Enum(a), Kind::Enum(b)) => Kind::Enum(&a | &b),
                // No set holds both, as the checker will say.
                (SetOp::Union, a, _) => a,
                (_, Kind::Objects(a), Kind::Objects(b)) => Kind::Objects(&a & &b),
                (_, Kind::Enum(a), Kind::Enum(b)) => Kind::Enum(&a & &b),
                _ => Kind::Nothing,
            })
        })
    }

    /// The rows from which a step can be taken.
    pub fn source(&self, step: Step) -> Sort {
        match step {
            Step::Forward(field) => self.family(self.document.fields[field].owner),
            Step::Backward(field) => self.fields[field].sort,
        }
    }

    fn target(&self, step: Step) -> Ty {
        match step {
            Step::Forward(field) => self.fields[field],
            Step::Backward(field) => Ty::new(self.source(Step::Forward(field)), true),
        }
    }

    /// Those of the steps that some row of `from` has.
    pub fn open(&self, from: Sort, steps: &[Step]) -> impl Iterator<Item = Step> {
        (steps.iter().copied()).filter(move |&step| self.overlap(from, self.source(step)))
    }

    fn after(&self, from: Sort, steps: &[Step]) -> Ty {
        let targets = self.open(from, steps).map(|step| self.target(step));
        targets.fold(Ty::NOTHING, |all, each| self.join(all, each))
    }

    /// `from`, and all that any number of the steps lead to.
    pub fn reach(&self, mut from: Sort, steps: &[Step]) -> Sort {
        loop {
            let wider = self.combine(SetOp::Union, from, self.after(from, steps).sort);
            if wider == from {
                return from;
            }
            from = wider;
        }
    }

    /// The type of a set, once it has been made to [conform](super::conform).
    pub fn of(&self, set: &SetExpr, scope: Scope) -> Ty {
        match set {
            SetExpr::Empty | SetExpr::Visited => Ty::NOTHING,
            SetExpr::All(entity) => Ty::new(self.family(*entity), true),
            SetExpr::Enum(value) => Ty::single(self.intern(Kind::Enum([*value].into()))),
            SetExpr::Var(var) => (scope.variable)(*var),
            // One that nothing binds is kept, for the checker to reject.
            SetExpr::Bound(var) => Ty::single(match scope.bound.get(var.index()) {
                Some(&sort) => sort,
                None => self.union(self.families.iter().map(|(_, &sort)| sort)),
            }),
            SetExpr::Follow(from, steps) => {
                let from = self.of(from, scope);
                let to = self.after(from.sort, steps);
                Ty::new(to.sort, from.is_set || to.is_set)
            }
            SetExpr::Closure(from, steps) => {
                let sources = self.reach(self.of(from, scope).sort, steps);
                Ty::new(self.after(sources, steps).sort, true)
            }
            SetExpr::Binary(op, a, b) => {
                let (a, b) = (self.of(a, scope), self.of(b, scope));
                let is_set = match op {
                    SetOp::Union if a == Ty::NOTHING => b.is_set,
                    SetOp::Union => a.is_set || b != Ty::NOTHING,
                    SetOp::Difference => a.is_set,
                    SetOp::Intersection => a.is_set && b.is_set,
                };
                Ty::new(self.combine(*op, a.sort, b.sort), is_set)
            }
            SetExpr::Filter(_, inner, _) | SetExpr::At(_, inner) => self.of(inner, scope),
            SetExpr::Truth(_) => Ty::single(Sort::BOOL),
            SetExpr::Stale(field) => Ty::new(self.source(Step::Forward(*field)), true),
        }
    }
}
