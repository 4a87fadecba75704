//! What can be raised, and what can leave a block before its end.

use std::collections::BTreeSet;

use super::{Action, Block, Failure, FieldId, Model, Property, Stmt, StmtKind};
use crate::source::Span;

/// What a `rescue` can name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Exception {
    Failure(Failure),
    /// Where nothing rescues it, it refuses the action.
    Other(String),
}

impl Exception {
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failure(failure) => Some(failure),
            Self::Other(_) => None,
        }
    }
}

/// One entry of a `rescue`.
#[derive(Clone, Debug)]
pub struct Handler {
    pub rescues: Exception,
    /// Of its name.
    pub span: Span,
    pub body: Block,
}

/// The ways in which a block may be left, judged by types alone.
#[derive(Clone, Debug, Default)]
pub struct Escapes {
    /// By a `require` or a `pick`.
    pub refuses: bool,
    pub raises: BTreeSet<Exception>,
}

impl Escapes {
    pub fn is_empty(&self) -> bool {
        !self.refuses && self.raises.is_empty()
    }

    pub fn extend(&mut self, other: &Self) {
        self.refuses |= other.refuses;
        self.raises.extend(other.raises.iter().cloned());
    }
}

impl StmtKind {
    /// The ways out of the statement itself, apart from its blocks.
    pub fn own_escapes(&self, restricts: impl FnOnce() -> BTreeSet<FieldId>) -> Escapes {
        let failure = Exception::Failure;
        let raises = match self {
            Self::Havoc(havoc) => return havoc.1.clone(),
            Self::Raise(exception) => [exception.clone()].into(),
            Self::Assert(claim) => [failure(Failure::Assert(claim.name.clone()))].into(),
            Self::Delete(_) => (restricts().into_iter())
                .map(|id| failure(Failure::Restrict(id)))
                .collect(),
            Self::Commit(rules) => (rules.iter())
                .map(|&id| failure(Failure::Constraint(id)))
                .collect(),
            _ => BTreeSet::new(),
        };
        let refuses = matches!(self, Self::Require(_) | Self::PickOne(..));
        Escapes { refuses, raises }
    }

    /// Takes out what the statement rescues from the block at this place among its own.
    pub fn rescue(&self, rank: usize, escapes: &mut Escapes) {
        if let (Self::Try(_, handlers), 0) = (self, rank) {
            (escapes.raises).retain(|raised| handlers.iter().all(|each| each.rescues != *raised));
        }
    }
}

impl Model {
    pub fn escapes(&self, action: &Action, block: &[Stmt]) -> Escapes {
        let mut escapes = Escapes::default();
        for stmt in block {
            let restricts = || self.own_footprint(action, &stmt.kind).restricts;
            escapes.extend(&stmt.kind.own_escapes(restricts));
            for (rank, block) in stmt.blocks().into_iter().enumerate() {
                let mut inner = self.escapes(action, block);
                stmt.kind.rescue(rank, &mut inner);
                escapes.extend(&inner);
            }
        }
        escapes
    }

    pub fn exception_name(&self, action: &Action, exception: &Exception) -> String {
        match exception {
            Exception::Failure(failure) => {
                self.property_name(action, &Property::Avoids(failure.clone()))
            }
            Exception::Other(name) => name.clone(),
        }
    }
}

/// The statements of a block, at any depth, for which no `try` in it would rescue the exception.
pub fn unrescued<'a>(block: &'a [Stmt], exception: &Exception) -> Vec<&'a Stmt> {
    let mut found = Vec::new();
    let mut pending: Vec<&Stmt> = block.iter().rev().collect();
    while let Some(stmt) = pending.pop() {
        found.push(stmt);
        let is_rescued = matches!(&stmt.kind, StmtKind::Try(_, handlers)
            if handlers.iter().any(|handler| handler.rescues == *exception));
        let blocks = stmt.blocks().into_iter().skip(usize::from(is_rescued));
        pending.extend(blocks.rev().flat_map(|inner| inner.iter().rev()));
    }
    found
}
