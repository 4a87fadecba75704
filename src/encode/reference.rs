//! Symbolic members of sets: where one comes from, and the terms that tell it from its like.

use std::rc::Rc;

use super::Encoder;
use crate::logic::{Prop, Sort, Term, Var};
use crate::model::{EntityId, EnumId, StmtId, VarId};

/// Members of different origins are never equal, so freshness and subtyping need no axioms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// An object of the store that the action starts from.
    Old(EntityId),
    /// The object that a `create` makes in one iteration of each enclosing loop.
    Created(Rc<Birth>),
    /// Any of the objects that the iterations of an abstracted loop made.
    Batch(Rc<Birth>),
    Value,
    Enum(EnumId),
    /// The member of a stored truth value that is true.
    True,
    /// A place in a `list` parameter that holds a member of the given origin.
    Position(VarId, Rc<Origin>),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Birth {
    pub stmt: StmtId,
    pub entity: EntityId,
    pub iterations: Vec<Origin>,
}

impl Origin {
    pub fn entity(&self) -> Option<EntityId> {
        match self {
            Self::Old(entity) => Some(*entity),
            Self::Created(birth) | Self::Batch(birth) => Some(birth.entity),
            Self::Value | Self::Enum(_) | Self::True | Self::Position(..) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    pub origin: Origin,
    pub args: Vec<Term>,
}

impl Ref {
    pub fn constant(origin: Origin) -> Self {
        let args = Vec::new();
        Self { origin, args }
    }
}

pub fn origins_of(refs: &[Ref]) -> Vec<Origin> {
    refs.iter().map(|r| r.origin.clone()).collect()
}

pub fn args_of(refs: &[Ref]) -> Vec<Term> {
    refs.iter().flat_map(|r| r.args.iter().copied()).collect()
}

impl Encoder<'_> {
    pub fn sorts(&self, origin: &Origin) -> Vec<Sort> {
        let enclosing = |birth: &Birth| -> Vec<Sort> {
            let origins = birth.iterations.iter();
            origins.flat_map(|origin| self.sorts(origin)).collect()
        };
        match origin {
            Origin::Enum(_) | Origin::True => Vec::new(),
            Origin::Old(_) | Origin::Value if self.search.is_some_and(|it| it.is_lone(origin)) => {
                Vec::new()
            }
            Origin::Old(_) | Origin::Value | Origin::Position(..) => vec![self.own_sort(origin)],
            Origin::Created(birth) => enclosing(birth),
            Origin::Batch(birth) => [enclosing(birth), vec![self.own_sort(origin)]].concat(),
        }
    }

    /// An arbitrary member of an origin, and the new variables that it is made of.
    pub fn arbitrary(&self, origin: &Origin) -> (Vec<Var>, Ref) {
        let sorts = self.sorts(origin).into_iter();
        let vars: Vec<Var> = sorts.map(|sort| self.logic.var(sort)).collect();
        let args = vars.iter().map(|&var| self.logic.term(var)).collect();
        let origin = origin.clone();
        (vars, Ref { origin, args })
    }

    pub fn arbitrary_tuple(&self, origins: &[Origin]) -> (Vec<Var>, Vec<Ref>) {
        let (vars, refs): (Vec<_>, Vec<_>) = origins.iter().map(|o| self.arbitrary(o)).unzip();
        (vars.concat(), refs)
    }

    pub(super) fn same(&self, a: &Ref, b: &Ref) -> Prop {
        if a.origin != b.origin {
            return Prop::FALSE;
        }
        self.same_terms(&a.args, &b.args)
    }

    /// Compares as far as the shorter list goes.
    pub(super) fn same_terms(&self, a: &[Term], b: &[Term]) -> Prop {
        let pairs = a.iter().zip(b);
        self.logic.and(pairs.map(|(&a, &b)| self.logic.eq(a, b)))
    }
}
