//! Warns of each loop hint that can't be proved. A proof that uses one proves it afresh.

use super::{ActionContext, Decision, Loops};
use crate::encode::Goal;
use crate::findings::{Warning, WarningKind};
use crate::interpreter::{self, Exploration, Start};

pub fn check(context: &ActionContext, loops: &Loops) -> Vec<Warning> {
    let (model, action) = (context.spec.model, context.action);
    let mut warnings: Vec<Warning> = Vec::new();
    // With no proof to serve, a hint is of no account.
    if action.recurses {
        return warnings;
    }
    for (stmt, each) in action.loops() {
        for hint in &each.hints {
            let location = model.sources.origin(hint.span);
            // A procedure's hint is met once for each call.
            if warnings.iter().any(|warning| warning.location == location) {
                continue;
            }
            let goal = Goal::Breaks(stmt.id, hint.formula.clone());
            let replay = |start: &Start, Exploration { budget, .. }: Exploration| {
                interpreter::find_broken_hint(model, action, start, stmt.id, &hint.formula, budget)
                    .found()
            };
            let fault = match context.decide(goal, &hint.name, &loops.plan, &replay) {
                Decision::Proved(_) => continue,
                Decision::Found(_) => "is false in some run",
                Decision::Open(_) => "could not be proved",
            };
            warnings.push(Warning {
                id: String::new(),
                kind: WarningKind::UnprovedHint,
                action: Some(action.name.clone()),
                message: format!(
                    "the hint `{}` of the loop `{}` in `{}` {fault}, and is dropped",
                    hint.name, each.name, action.name
                ),
                location,
                counterexample: None,
            });
        }
    }
    warnings
}
