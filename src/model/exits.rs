//! What can be raised, and what can leave a block before its end.

use std::collections::BTreeSet;

use super::{Action, Block, Failure, Model, Property, Stmt, StmtKind};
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
#[derive(Debug, Default)]
pub struct Escapes {
    /// By a `require` or a `pick`.
    pub refuses: bool,
    pub raises: BTreeSet<Exception>,
}

impl Escapes {
    pub fn is_empty(&self) -> bool {
        !self.refuses && self.raises.is_empty()
    }
}

impl Model {
    pub fn escapes(&self, action: &Action, block: &[Stmt]) -> Escapes {
        let mut escapes = Escapes::default();
        self.add_escapes(action, block, &mut escapes);
        escapes
    }

    fn add_escapes(&self, action: &Action, block: &[Stmt], escapes: &mut Escapes) {
        for stmt in block {
            let failures = match &stmt.kind {
                StmtKind::Require(_) | StmtKind::PickOne(..) => {
                    escapes.refuses = true;
                    continue;
                }
                StmtKind::Raise(exception) => {
                    escapes.raises.insert(exception.clone());
                    continue;
                }
                StmtKind::Try(body, handlers) => {
                    let mut inner = self.escapes(action, body);
                    for handler in handlers {
                        inner.raises.remove(&handler.rescues);
                        self.add_escapes(action, &handler.body, escapes);
                    }
                    escapes.refuses |= inner.refuses;
                    escapes.raises.extend(inner.raises);
                    continue;
                }
                StmtKind::Assert(claim) => vec![Failure::Assert(claim.name.clone())],
                StmtKind::Delete(_) => {
                    let fields = self.footprint(action, std::slice::from_ref(stmt)).restricts;
                    fields.into_iter().map(Failure::Restrict).collect()
                }
                StmtKind::Commit(rules) => rules.iter().copied().map(Failure::Constraint).collect(),
                _ => Vec::new(),
            };
            escapes
                .raises
                .extend(failures.into_iter().map(Exception::Failure));
            for inner in stmt.blocks() {
                self.add_escapes(action, inner, escapes);
            }
        }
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
