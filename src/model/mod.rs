//! The typed model: a spec with every name resolved and every procedure inlined.
//!
//! It is all that the interpreter and the encoder share.

mod action;
mod behaviour;
mod exits;
mod expr;
mod footprint;
mod ids;
mod locality;
mod monotonicity;
mod print;
mod reads;
mod rewrite;
mod schema;
#[cfg(test)]
mod tests;
mod unread;
mod uses;
mod walk;

pub use action::{
    Action, Block, Invocation, Loop, RESULT, RETURNED, Stmt, StmtKind, Variable, WriteOp,
};
pub use exits::{Escapes, Exception, Handler, unrescued};
pub use expr::{Comparison, Formula, Moment, Quantifier, SetExpr, SetOp, Step};
pub use footprint::{Footprint, Relation};
pub use ids::{ActionId, BoundId, EntityId, EnumId, FieldId, Id, RuleId, StmtId, Table, VarId};
pub use monotonicity::Changes;
pub use print::{NamedField, Names};
pub use rewrite::Expression;
pub use schema::{Entity, Field, Kind, Method, Multiplicity, OnDelete, Type};
pub use unread::{Unread, Written};
pub use uses::first_value;
pub use walk::{assigned_variables, loops, statements};

use std::path::Path;

use crate::source::{FileId, SourceMap, Span};

/// A well-typed spec.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub sources: SourceMap,
    pub entities: Table<EntityId, Entity>,
    pub fields: Table<FieldId, Field>,
    /// Enums that share a value share its id.
    pub enum_values: Table<EnumId, String>,
    /// The names of variables bound by `forall`, `exists` and `filter`.
    pub bound_names: Table<BoundId, String>,
    /// Invariants and constraints, those that field options stand for included.
    pub rules: Table<RuleId, Rule>,
    pub actions: Table<ActionId, Action>,
}

impl Model {
    /// Whether it says where in some source code it comes from.
    pub fn is_generated(&self, action: &Action) -> bool {
        self.sources.origin(action.span).in_spec.is_some()
    }

    /// The spec's own file.
    pub fn path(&self) -> &Path {
        self.sources.path(FileId(0))
    }
}

/// A formula with the name that it is reported under.
#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    pub formula: Formula,
    pub span: Span,
}

/// A claim about every store that an action starts from or commits.
#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// The application must keep it.
    Invariant,
    /// The database enforces it, by rolling the action back.
    Constraint,
}

/// A way in which an action can fail, and that is reported unless something rescues it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Failure {
    /// By name, since a procedure's assert is inlined once for each call.
    Assert(String),
    Restrict(FieldId),
    Constraint(RuleId),
}

/// Something that gets a verdict for one action.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    Invariant(RuleId),
    /// An index into [`Action::ensures`].
    Ensures(usize),
    Avoids(Failure),
}

impl Property {
    /// The rule that it is about.
    pub fn rule(&self) -> Option<RuleId> {
        match self {
            Self::Invariant(id) | Self::Avoids(Failure::Constraint(id)) => Some(*id),
            Self::Ensures(_) | Self::Avoids(_) => None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Avoids(failure) => Some(failure),
            Self::Invariant(_) | Self::Ensures(_) => None,
        }
    }
}

pub fn entity_named(model: &Model, name: &str) -> Option<EntityId> {
    (model.entities.ids()).find(|&id| model.entities[id].name == name)
}

pub fn field_named(model: &Model, entity: EntityId, name: &str) -> Option<FieldId> {
    let mut fields = model.entities[entity].fields.iter().copied();
    fields.find(|&id| model.fields[id].name == name)
}
