//! The evidence that a loop interferes.

use super::names::Names;
use crate::findings::{Binding, Difference, Witness};
use crate::interpreter::{self, Parting, Side, Store};
use crate::model::{Action, Model, Stmt, StmtId, StmtKind, VarId};

pub fn witness(
    model: &Model,
    action: &Action,
    each: StmtId,
    found: &interpreter::Witness,
) -> Witness {
    let mut names = Names::new(model, action, &found.start);
    let mut scope = Vec::new();
    let own = declared_before(&action.body, each, &mut scope);
    let variable = own.map_or("", |var| &action.variables[var].name);
    let changed = scope.iter().copied().filter(|&var| {
        !found
            .at_loop
            .members(var)
            .eq(found.after_earlier.members(var))
    });
    let changed: Vec<_> = changed.collect();
    Witness {
        arguments: names.arguments(&found.start),
        before: names.rows(&found.start.store),
        at_loop: names.rows(&found.at_loop),
        variables: bindings(&mut names, &scope, &found.at_loop),
        variable: variable.to_owned(),
        earlier: found
            .earlier
            .iter()
            .map(|i| names.atom(&i.member))
            .collect(),
        after_earlier: names.rows(&found.after_earlier),
        changed_variables: bindings(&mut names, &changed, &found.after_earlier),
        iteration: names.atom(&found.iteration.member),
        difference: difference(&mut names, &found.parting),
    }
}

fn bindings(names: &mut Names<'_>, vars: &[VarId], store: &Store) -> Vec<Binding> {
    vars.iter()
        .map(|&var| names.variable(var, store.members(var)))
        .collect()
}

fn difference(names: &mut Names<'_>, parting: &Parting) -> Difference {
    let (fact, side) = match parting {
        Parting::Fact(fact, side) => (names.fact(fact), side),
        Parting::Completes(side) => ("the last iteration completes".to_owned(), side),
    };
    Difference {
        fact,
        holds_in_sequence: *side == Side::Sequence,
    }
}

/// Collects the variables that statements have put in scope at the loop, and returns its own.
fn declared_before(block: &[Stmt], each: StmtId, scope: &mut Vec<VarId>) -> Option<VarId> {
    for stmt in block {
        if !stmt.contains(each) {
            match &stmt.kind {
                StmtKind::Create { binds, .. } => scope.extend(binds),
                StmtKind::Let(var, _)
                | StmtKind::PickOne(var, _)
                | StmtKind::PickSubset(var, _) => {
                    scope.push(*var);
                }
                _ => {}
            }
            continue;
        }
        match &stmt.kind {
            StmtKind::For(found) if stmt.id == each => return Some(found.var),
            StmtKind::For(outer) => scope.push(outer.var),
            StmtKind::Call { arguments, .. } => {
                *scope = arguments.iter().map(|(param, _)| *param).collect();
            }
            _ => {}
        }
        let mut blocks = stmt.blocks().into_iter();
        let inner = blocks.find(|block| block.iter().any(|inner| inner.contains(each)))?;
        return declared_before(inner, each, scope);
    }
    None
}
