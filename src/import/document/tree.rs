//! What an importer builds: a spec in the model's own expressions, with nothing yet declared,
//! named or shared.

use std::sync::Arc;

use crate::import::place::Place;
use crate::model::{EntityId, EnumId, FieldId, Formula, OnDelete, SetExpr, Table, VarId, WriteOp};

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub entities: Table<EntityId, Entity>,
    pub fields: Table<FieldId, Field>,
    pub enum_values: Table<EnumId, String>,
    pub invariants: Vec<Claim>,
    pub constraints: Vec<Claim>,
    pub actions: Vec<Action>,
    pub notes: Vec<Note>,
}

/// A list in a comment at the end of the file.
#[derive(Clone, Debug)]
pub struct Note {
    pub heading: String,
    pub items: Vec<(Place, String)>,
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub name: String,
    pub extends: Option<EntityId>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub owner: EntityId,
    pub name: String,
    pub ty: Type,
    pub inverse: Option<String>,
    pub on_delete: OnDelete,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    pub formula: Formula,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub members: Members,
    pub is_set: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Members {
    /// Rows of these entities, or of their subtypes.
    Rows(Vec<EntityId>),
    Value,
    Bool,
    Enum(Vec<EnumId>),
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub place: Place,
    /// One that is not a parameter is empty, or false, at the start of the innermost block that
    /// holds all its mentions.
    pub variables: Table<VarId, Variable>,
    pub params: Vec<Param>,
    pub body: Vec<Statement>,
    pub is_atomic: bool,
    /// Whether it is so long that its conditions are simplified. The spec doesn't say.
    pub is_abridged: bool,
    pub on_demand: bool,
    pub routes: Vec<String>,
    pub destroys: Option<EntityId>,
    /// It says something only where the action `destroys`.
    pub is_reached: bool,
    pub may_fail: Vec<String>,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Any text. Its name is made from this.
    pub hint: String,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub var: VarId,
    pub is_optional: bool,
    pub source: Source,
}

/// Where the value of a parameter comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// With a path in the request, such as `post.title`.
    Request(String),
    /// With its text.
    Literal(String),
    Other,
}

/// Code that may write, and that the spec leaves out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unread {
    pub place: Place,
    pub what: String,
    /// `None` if it may write anything.
    pub writes: Option<Vec<Written>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Written {
    Entity(EntityId),
    Field(FieldId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub kind: Kind,
    pub place: Place,
    /// The method that it comes from, to name procedures by.
    pub method: Option<Arc<str>>,
    pub approximates: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Create {
        entity: EntityId,
        binds: Option<VarId>,
        with: Vec<(FieldId, SetExpr)>,
    },
    Delete(SetExpr),
    SetField {
        owners: SetExpr,
        field: FieldId,
        op: WriteOp,
        value: SetExpr,
    },
    MarkStale {
        owners: SetExpr,
        field: FieldId,
    },
    /// A `bool` is given a [`SetExpr::Truth`], and read with [`Formula::Some`].
    Assign(VarId, WriteOp, SetExpr),
    PickOne(VarId, SetExpr),
    PickSubset(VarId, SetExpr),
    If(Formula, Vec<Statement>, Vec<Statement>),
    Maybe(Vec<Statement>, Vec<Statement>),
    /// `var` is bound for the body alone.
    For {
        name: String,
        var: VarId,
        domain: SetExpr,
        body: Vec<Statement>,
    },
    Require(Formula),
    Raise(String),
    Try {
        body: Vec<Statement>,
        handlers: Vec<(String, Vec<Statement>)>,
    },
    Transaction(Vec<Statement>),
    Lock(SetExpr),
}

impl Kind {
    /// The blocks directly inside it, in order.
    pub fn blocks(&self) -> Vec<&[Statement]> {
        match self {
            Self::If(_, first, second) | Self::Maybe(first, second) => vec![first, second],
            Self::For { body, .. } | Self::Transaction(body) => vec![body],
            Self::Try { body, handlers } => {
                let handlers = handlers.iter().map(|(_, block)| block.as_slice());
                [body.as_slice()].into_iter().chain(handlers).collect()
            }
            Self::Create { .. }
            | Self::Delete(_)
            | Self::SetField { .. }
            | Self::MarkStale { .. }
            | Self::Assign(..)
            | Self::PickOne(..)
            | Self::PickSubset(..)
            | Self::Require(_)
            | Self::Raise(_)
            | Self::Lock(_) => Vec::new(),
        }
    }

    /// The variable that it gives a value to.
    pub fn target(&self) -> Option<VarId> {
        match self {
            Self::Create { binds, .. } => *binds,
            Self::Assign(var, ..)
            | Self::PickOne(var, _)
            | Self::PickSubset(var, _)
            | Self::For { var, .. } => Some(*var),
            _ => None,
        }
    }
}
