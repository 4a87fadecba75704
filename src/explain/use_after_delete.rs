//! The warning about a statement that goes through a deleted row.

use super::fidelity::approximations;
use super::names::Names;
use super::steps::{Detail, steps};
use crate::findings::{Counterexample, Warning, WarningKind};
use crate::interpreter::UseAfterDelete;
use crate::model::{Action, Model, Stmt, StmtKind};

pub fn use_after_delete(
    model: &Model,
    action: &Action,
    stmt: &Stmt,
    found: &UseAfterDelete,
) -> Warning {
    let mut names = Names::new(model, action, &found.start);
    let arguments = names.arguments(&found.start);
    let before = names.rows(&found.start.store);
    let (steps, omitted_steps) = steps(&mut names, &found.events, Detail::Digest);
    let after = names.rows(&found.end);

    let variable = &action.variables[found.variable].name;
    let row = names.object(&found.row);
    let [location, delete] = [stmt.span, found.deleted_at].map(|at| model.sources.origin(at));
    let deleter = match delete.path == location.path {
        true => format!("line {}", delete.line),
        false => format!("{}:{}", delete.path, delete.line),
    };
    let verb = match stmt.kind {
        StmtKind::For(_) => "loop",
        _ => "write",
    };
    let cause = format!(
        "line {} goes through `{variable}`, which held {row} until {deleter} deleted it",
        location.line
    );
    Warning {
        id: String::new(),
        kind: WarningKind::UseAfterDelete,
        action: Some(action.name.clone()),
        message: format!(
            "`{}` can {verb} through `{variable}` after {deleter} has deleted its row {row}",
            action.name
        ),
        location,
        counterexample: Some(Box::new(Counterexample {
            action: action.name.clone(),
            arguments,
            before,
            steps,
            omitted_steps,
            after,
            commits: false,
            keeps_earlier_writes: false,
            routes: action.routes.clone(),
            unreached: !action.reached,
            claim: format!("`{variable}` has lost no row"),
            culprits: vec![row],
            causes: vec![cause],
            approximations: approximations(model, action, &found.events),
        })),
    }
}
