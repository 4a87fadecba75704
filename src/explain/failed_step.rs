//! The iteration at which a proof by induction fails.

use super::names::Names;
use crate::findings::FailedStep;
use crate::interpreter::{Atom, Start, Store};
use crate::model::{Action, Model, StmtId};

/// One iteration of a loop, from a store that no run need reach.
pub struct Iteration {
    pub id: StmtId,
    pub visited: Vec<Atom>,
    pub member: Atom,
    pub before: Store,
    pub after: Store,
}

pub fn failed_step(model: &Model, action: &Action, step: &Iteration) -> Option<FailedStep> {
    let spec = action.loop_at(step.id)?;
    let start = Start {
        store: step.before.clone(),
        arguments: Vec::new(),
    };
    let mut names = Names::new(model, action, &start);
    let scope = action.scope_at(step.id).into_iter();
    Some(FailedStep {
        name: spec.name.clone(),
        before: names.rows(&step.before),
        variables: scope
            .map(|var| names.variable(var, step.before.members(var)))
            .collect(),
        visited: step.visited.iter().map(|atom| names.atom(atom)).collect(),
        variable: action.variables[spec.var].name.clone(),
        iteration: names.atom(&step.member),
        after: names.rows(&step.after),
    })
}
