//! The evidence that a loop interferes.

use super::names::Names;
use crate::findings::{Binding, Difference, Witness};
use crate::interpreter::{self, Discrepancy, Side, Store};
use crate::model::{Action, Model, StmtId, VarId};

pub fn witness(
    model: &Model,
    action: &Action,
    each: StmtId,
    found: &interpreter::Witness,
) -> Witness {
    let mut names = Names::new(model, action, &found.start);
    let mut scope = action.scope_at(each);
    scope.retain(|var| !action.params.contains(var));
    let variable = action
        .loop_at(each)
        .map_or("", |own| &action.variables[own.var].name);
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
        difference: difference(&mut names, &found.discrepancy),
    }
}

fn bindings(names: &mut Names<'_>, vars: &[VarId], store: &Store) -> Vec<Binding> {
    vars.iter()
        .map(|&var| names.variable(var, store.members(var)))
        .collect()
}

fn difference(names: &mut Names<'_>, discrepancy: &Discrepancy) -> Difference {
    let (fact, side) = match discrepancy {
        Discrepancy::Fact(fact, side) => (names.fact(fact), side),
        Discrepancy::Completes(side) => ("the last iteration completes".to_owned(), side),
    };
    Difference {
        fact,
        holds_in_sequence: *side == Side::Sequence,
    }
}
