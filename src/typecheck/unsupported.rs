//! Refuses, by name, the parts of the language that the prover doesn't decide.

use std::collections::BTreeSet;

use crate::model::{
    Action, Block, Field, Formula, Kind, Model, Multiplicity, OnDelete, SetExpr, StmtKind,
};
use crate::source::{Diagnostics, Problem, Span};

/// An error for each use of closure, a recursive cascade, `list`, `dangle`, `assert`, `ensures`
/// or a loop's `invariants`.
pub fn refuse(model: &Model) -> Result<(), Diagnostics> {
    let mut search = Search {
        model,
        problems: Vec::new(),
    };
    for (_, field) in model.fields.iter() {
        match field.on_delete {
            OnDelete::Dangle => search.found(field.span, "`on_delete: dangle`"),
            OnDelete::Cascade if is_recursive(model, field) => {
                search.found(field.span, "a recursive `on_delete: cascade`");
            }
            _ => {}
        }
    }
    for (_, rule) in model.rules.iter() {
        search.closure(formula_has_closure(&rule.claim.formula), rule.claim.span);
    }
    for (_, action) in model.actions.iter() {
        search.action(action);
    }
    if search.problems.is_empty() {
        return Ok(());
    }
    Err(Diagnostics::locate(&model.sources, search.problems))
}

struct Search<'a> {
    model: &'a Model,
    problems: Vec<Problem>,
}

impl Search<'_> {
    fn found(&mut self, span: Span, what: &str) {
        let message = format!("{what} is not supported yet");
        self.problems.push(Problem::new(span, message));
    }

    /// Points at the `.^` itself, if it is in the text of the statement or claim.
    fn closure(&mut self, is_used: bool, mut span: Span) {
        if is_used {
            if let Some(at) = self.model.sources.text(span).find(".^") {
                span.start += at as u32;
                span.end = span.start + 2;
            }
            self.found(span, "transitive closure (`.^`)");
        }
    }

    fn action(&mut self, action: &Action) {
        for param in action.params.iter().map(|&var| &action.variables[var]) {
            if param.ty.multiplicity == Multiplicity::List {
                self.found(
                    action.span,
                    &format!("the `list` parameter `{}`", param.name),
                );
            }
        }
        for claim in &action.ensures {
            self.found(claim.span, "`ensures`");
        }
        self.block(&action.body);
    }

    fn block(&mut self, block: &Block) {
        for stmt in block {
            let has_closure = match &stmt.kind {
                StmtKind::Create { with, .. } => with.iter().any(|(_, set)| set_has_closure(set)),
                StmtKind::Delete(set)
                | StmtKind::Let(_, set)
                | StmtKind::SetVar(_, _, set)
                | StmtKind::PickOne(_, set)
                | StmtKind::PickSubset(_, set) => set_has_closure(set),
                StmtKind::SetField { owners, value, .. } => {
                    set_has_closure(owners) || set_has_closure(value)
                }
                StmtKind::If(condition, then, otherwise) => {
                    self.block(then);
                    self.block(otherwise);
                    formula_has_closure(condition)
                }
                StmtKind::Maybe(first, second) => {
                    self.block(first);
                    self.block(second);
                    false
                }
                StmtKind::For(each) => {
                    for hint in &each.hints {
                        self.found(hint.span, "a hint in a loop's `invariants`");
                    }
                    self.block(&each.body);
                    set_has_closure(&each.domain)
                }
                StmtKind::Require(condition) => formula_has_closure(condition),
                StmtKind::Assert(_) => {
                    self.found(stmt.span, "`assert`");
                    false
                }
                StmtKind::Call { arguments, body } => {
                    self.block(body);
                    arguments.iter().any(|(_, set)| set_has_closure(set))
                }
            };
            self.closure(has_closure, stmt.span);
        }
    }
}

/// Whether deleting an owner of this field can cascade to one of its targets, by type.
fn is_recursive(model: &Model, field: &Field) -> bool {
    let Kind::Objects(targets) = &field.ty.kind else {
        return false;
    };
    let mut pending: Vec<_> = model.entities[field.owner].concrete.iter().collect();
    let mut reached = BTreeSet::new();
    while let Some(&entity) = pending.pop() {
        if targets.contains(&entity) {
            return true;
        }
        if reached.insert(entity) {
            let incoming = model.entities[entity]
                .incoming
                .iter()
                .map(|&id| &model.fields[id]);
            let cascades = incoming.filter(|link| link.on_delete == OnDelete::Cascade);
            pending.extend(cascades.flat_map(|link| &model.entities[link.owner].concrete));
        }
    }
    false
}

fn set_has_closure(set: &SetExpr) -> bool {
    use SetExpr::*;
    match set {
        Closure(..) => true,
        Empty | All(_) | Enum(_) | Var(_) | Bound(_) | Stale(_) | Visited => false,
        Follow(set, _) | At(_, set) => set_has_closure(set),
        Binary(_, a, b) => set_has_closure(a) || set_has_closure(b),
        Filter(_, set, body) => set_has_closure(set) || formula_has_closure(body),
        Truth(formula) => formula_has_closure(formula),
    }
}

fn formula_has_closure(formula: &Formula) -> bool {
    use Formula::*;
    match formula {
        Const(_) => false,
        Not(inner) | At(_, inner) => formula_has_closure(inner),
        And(parts) | Or(parts) => parts.iter().any(formula_has_closure),
        Implies(a, b) | Iff(a, b) => formula_has_closure(a) || formula_has_closure(b),
        Quantified(_, _, set, body) => set_has_closure(set) || formula_has_closure(body),
        Subset(a, b) | Equal(a, b) => set_has_closure(a) || set_has_closure(b),
        Some(set) | Count(set, ..) => set_has_closure(set),
    }
}
