//! `raise` and `try`: what their names stand for.

use rustc_hash::FxHashSet;

use super::body::Body;
use super::returns::may_return;
use crate::model::{Block, Exception, Failure, Handler, Stmt, StmtKind, statements};
use crate::syntax::ast::{self, Name};

impl<'a> Body<'_, 'a> {
    /// An assert may come later than a `raise` of its name, so [`link_asserts`] finds those.
    pub fn exception(&mut self, name: &Name) -> Exception {
        let shared = self.context.properties.get(&name.text);
        match shared.and_then(|shared| shared.failure.clone()) {
            Some(failure) => Exception::Failure(failure),
            None => Exception::Other(name.text.clone()),
        }
    }

    pub fn attempt(
        &mut self,
        body: &'a [ast::Stmt],
        handlers: &'a [(Name, Vec<ast::Stmt>)],
    ) -> StmtKind {
        let attempted = self.block(body);
        let returns = body.iter().any(may_return);
        let handlers = handlers.iter().map(|(name, handler)| {
            // A commit can raise after a `return`, which then doesn't count.
            let mut body = match returns {
                true => self.cancel_return(name.span),
                false => Block::new(),
            };
            body.extend(self.block(handler));
            Handler {
                rescues: self.exception(name),
                span: name.span,
                body,
            }
        });
        StmtKind::Try(attempted, handlers.collect())
    }
}

/// Makes each name that is raised or rescued stand for the assert that has it, if one does.
pub fn link_asserts(body: &mut [Stmt]) {
    let names = statements(body)
        .into_iter()
        .filter_map(|stmt| match &stmt.kind {
            StmtKind::Assert(claim) => Some(claim.name.clone()),
            _ => None,
        });
    let names: FxHashSet<_> = names.collect();
    if !names.is_empty() {
        link(body, &names);
    }
}

fn link(block: &mut [Stmt], asserts: &FxHashSet<String>) {
    let resolve = |exception: &mut Exception| match exception {
        Exception::Other(name) if asserts.contains(name) => {
            *exception = Exception::Failure(Failure::Assert(std::mem::take(name)));
        }
        _ => {}
    };
    for stmt in block {
        match &mut stmt.kind {
            StmtKind::Raise(exception) => resolve(exception),
            StmtKind::Try(_, handlers) => {
                handlers
                    .iter_mut()
                    .for_each(|each| resolve(&mut each.rescues));
            }
            _ => {}
        }
        for inner in stmt.kind.blocks_mut() {
            link(inner, asserts);
        }
    }
}
