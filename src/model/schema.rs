//! Entities, their fields, and the types of what those hold.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, EntityId, EnumId, FieldId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Entity {
    pub name: String,
    /// This type and its descendants, less the abstract ones.
    pub concrete: BTreeSet<EntityId>,
    /// Its stored fields, inherited ones first.
    pub fields: Vec<FieldId>,
    /// The fields that can link to an object of exactly this type.
    pub incoming: Vec<FieldId>,
    /// Inherited ones included.
    pub methods: BTreeMap<String, Method>,
}

#[derive(Clone, Debug)]
pub struct Method {
    /// Its signature, its body and the procedures that it calls, without layout or comments.
    pub fingerprint: String,
    /// Just the call. Its parameters are a receiver of exactly this type, then the method's own.
    pub entry: Action,
}

/// A stored field. An inverse is only a name for following one backwards.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// The type that declares it.
    pub owner: EntityId,
    pub ty: Type,
    pub inverse: Option<String>,
    pub on_delete: OnDelete,
    /// Whether it is in `may_dangle`, so that a row can start with a stale key in it.
    pub may_dangle: bool,
    pub span: Span,
}

impl Field {
    /// Whether it can hold a stale key beside so many links. A single field holds one or the other.
    pub fn has_room_for_mark(&self, links: usize) -> bool {
        links == 0 || self.ty.multiplicity == Multiplicity::Set
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OnDelete {
    Nullify,
    Cascade,
    Restrict,
    Dangle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub multiplicity: Multiplicity,
}

/// What the members of a set are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Objects of these concrete types.
    Objects(BTreeSet<EntityId>),
    Value,
    Enum(BTreeSet<EnumId>),
    /// A stored truth value is a set too: empty when false, else holding one token.
    Bool,
    /// The untyped `none`.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Multiplicity {
    /// Exactly one when it is bound. Never a field's, nor a `bool`'s.
    One,
    AtMostOne,
    Set,
    /// An action's parameter only.
    List,
}
