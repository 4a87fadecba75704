//! Cuts a slice, given any choice of statements to keep.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::outline::{Outline, within};
use crate::model::{
    Block, Escapes, Exception, Footprint, Formula, Handler, Loop, Relation, SetExpr, Stmt, StmtKind,
};

pub struct Cut {
    pub body: Block,
    pub tracked: BTreeSet<Relation>,
}

/// For each run of the action, the cut has one that agrees with it on `tracked`, and on all that the
/// kept statements touch, at each of those and at its end. Only with `keeps_refusals` does that go
/// for runs that a dropped statement ends early.
///
/// With a `call`, it is of that call's body alone, from any store and any values of the variables.
pub fn cut(
    outline: &Outline,
    call: Option<usize>,
    kept: Vec<usize>,
    tracked: BTreeSet<Relation>,
    keeps_refusals: bool,
) -> Cut {
    let mut cutter = Cutter {
        outline,
        scope: outline.body_of(call),
        kept: vec![false; outline.size()],
        tracked: BTreeSet::new(),
        dropped_writes: BTreeMap::new(),
        rescued: Vec::new(),
        keeps_refusals,
    };
    tracked.into_iter().for_each(|each| cutter.track(each));
    kept.into_iter().for_each(|node| cutter.keep(node));
    cutter.note_dropped_writes();
    let next = &mut cutter.scope.start.clone();
    let body = match call.and_then(|call| outline.nodes[call].statement()) {
        Some(
            call @ Stmt {
                kind: StmtKind::Call { body, .. },
                ..
            },
        ) => [cutter.any_start(call), cutter.block(body, next)].concat(),
        _ => cutter.block(&outline.action.body, next),
    };
    Cut {
        body,
        tracked: cutter.tracked,
    }
}

struct Cutter<'o, 'a> {
    outline: &'o Outline<'a>,
    scope: Range<usize>,
    /// With each node, all that are around it.
    kept: Vec<bool>,
    tracked: BTreeSet<Relation>,
    /// For each dropped node, the tracked relations that it writes itself.
    dropped_writes: BTreeMap<usize, Vec<Relation>>,
    /// By the `try`s around the block that is being cut.
    rescued: Vec<&'a Exception>,
    keeps_refusals: bool,
}

impl<'a> Cutter<'_, 'a> {
    fn keep(&mut self, node: usize) {
        let outline = self.outline;
        let mut next = Some(node);
        while let Some(node) = next.filter(|node| self.scope.contains(node) && !self.kept[*node]) {
            self.kept[node] = true;
            let node = &outline.nodes[node];
            (node.reads.iter().chain(&node.writes)).for_each(|&each| self.track(each));
            next = node.parent;
        }
    }

    fn track(&mut self, relation: Relation) {
        if !self.tracked.insert(relation) {
            return;
        }
        // No `havoc` can stand for an argument. Whatever reads it is inside the call.
        let outline = self.outline;
        for &node in within(outline.writers(relation), &self.scope) {
            if outline.nodes[node].kind().is_none() {
                self.keep(node);
            }
        }
    }

    fn note_dropped_writes(&mut self) {
        for &relation in &self.tracked {
            for &node in within(self.outline.writers(relation), &self.scope) {
                if !self.kept[node] {
                    self.dropped_writes.entry(node).or_default().push(relation);
                }
            }
        }
    }

    /// Rows and fields are arbitrary in any initial store, but marks and variables are not.
    fn any_start(&self, call: &'a Stmt) -> Block {
        let mut stretch = Stretch {
            first: Some(call),
            ..Stretch::default()
        };
        for &relation in &self.tracked {
            let is_set_outside = match relation {
                Relation::Var(var) => match self.outline.declarations.get(&var) {
                    Some(node) => !self.scope.contains(node),
                    None => !self.outline.writers(relation).is_empty(),
                },
                Relation::Stale(_) => true,
                Relation::Live(_) | Relation::Field(_) => false,
            };
            if is_set_outside {
                stretch.effects.writes.insert(relation);
                let empty = relation.var().map(|var| StmtKind::Let(var, SetExpr::Empty));
                (stretch.declarations).extend(empty.map(|it| Stmt::new(call.id, call.span, it)));
            }
        }
        let mut start = Vec::new();
        stretch.finish(&mut start);
        start
    }

    /// `next` is the node of the block's first statement, and then the node after its last.
    fn block(&mut self, block: &'a [Stmt], next: &mut usize) -> Block {
        let (mut cut, mut stretch) = (Vec::new(), Stretch::default());
        for stmt in block {
            let node = *next;
            *next = self.outline.nodes[node].end;
            // Such a statement is as small as its `havoc`, and says that the run goes no further.
            let stops = matches!(
                stmt.kind,
                StmtKind::Raise(_) | StmtKind::Require(Formula::Const(false))
            );
            if self.kept[node] || stops {
                std::mem::take(&mut stretch).finish(&mut cut);
                cut.push(Stmt::new(stmt.id, stmt.span, self.statement(stmt, node)));
            } else {
                self.drop_into(&mut stretch, stmt, node);
            }
        }
        stretch.finish(&mut cut);
        cut
    }

    fn statement(&mut self, stmt: &'a Stmt, node: usize) -> StmtKind {
        let next = &mut (node + 1);
        match &stmt.kind {
            StmtKind::If(test, then, otherwise) => StmtKind::If(
                test.clone(),
                self.block(then, next),
                self.block(otherwise, next),
            ),
            StmtKind::Maybe(first, second) => {
                StmtKind::Maybe(self.block(first, next), self.block(second, next))
            }
            StmtKind::For(each) => StmtKind::For(Loop {
                name: each.name.clone(),
                domain: each.domain.clone(),
                body: self.block(&each.body, next),
                hints: Vec::new(),
                ..*each
            }),
            StmtKind::Call { arguments, body } => {
                let kept = (*next..)
                    .zip(arguments)
                    .filter(|(node, _)| self.kept[*node]);
                let kept = kept.map(|(_, argument)| argument.clone()).collect();
                *next += arguments.len();
                StmtKind::Call {
                    arguments: kept,
                    body: self.block(body, next),
                }
            }
            StmtKind::Transaction(body) => StmtKind::Transaction(self.block(body, next)),
            StmtKind::Try(body, handlers) => {
                let outer = self.rescued.len();
                (self.rescued).extend(handlers.iter().map(|handler| &handler.rescues));
                let body = self.block(body, next);
                self.rescued.truncate(outer);
                let handlers = handlers.iter().map(|handler| Handler {
                    rescues: handler.rescues.clone(),
                    span: handler.span,
                    body: self.block(&handler.body, next),
                });
                StmtKind::Try(body, handlers.collect())
            }
            plain => plain.clone(),
        }
    }

    fn drop_into(&self, stretch: &mut Stretch<'a>, stmt: &'a Stmt, node: usize) {
        let nodes = &self.outline.nodes;
        stretch.first.get_or_insert(stmt);
        let declared = stmt.kind.declares();
        if let Some(var) = declared.filter(|&var| self.tracked.contains(&Relation::Var(var))) {
            let empty = StmtKind::Let(var, SetExpr::Empty);
            (stretch.declarations).push(Stmt::new(stmt.id, stmt.span, empty));
        }
        let effects = &mut stretch.effects;
        for (&writer, relations) in self.dropped_writes.range(node..nodes[node].end) {
            effects.writes.extend(relations);
            let creates = matches!(nodes[writer].kind(), Some(StmtKind::Create { .. }));
            for &relation in relations {
                match relation {
                    Relation::Live(id) if creates => effects.creates.extend([id]),
                    Relation::Live(id) => effects.deletes.extend([id]),
                    Relation::Field(id) if !creates => effects.assigns.extend([id]),
                    Relation::Field(_) | Relation::Stale(_) | Relation::Var(_) => {}
                }
            }
        }
        let escapes = &nodes[node].escapes;
        let (rescued, others): (Vec<_>, Vec<_>) =
            (escapes.raises.iter()).partition(|raised| self.rescued.contains(raised));
        stretch.escapes.raises.extend(rescued.into_iter().cloned());
        // What nothing rescues ends the run as a refusal does.
        stretch.escapes.refuses |= self.keeps_refusals && (escapes.refuses || !others.is_empty());
    }
}

/// Dropped statements, one after another.
#[derive(Default)]
struct Stretch<'a> {
    first: Option<&'a Stmt>,
    /// Of the variables that later statements read.
    declarations: Block,
    effects: Footprint,
    escapes: Escapes,
}

impl Stretch<'_> {
    fn finish(self, block: &mut Block) {
        block.extend(self.declarations);
        if let Some(first) = self.first
            && !(self.effects.writes.is_empty() && self.escapes.is_empty())
        {
            let havoc = StmtKind::Havoc(Box::new((self.effects, self.escapes)));
            block.push(Stmt::new(first.id, first.span, havoc));
        }
    }
}
