//! Warns of each loop hint that can't be proved. A proof that uses one proves it afresh.

use super::action::Subject;
use super::ladder::{Decision, Ladder};
use super::loops::Loops;
use super::query::Inquiry;
use crate::encode::Goal;
use crate::findings::{Warning, WarningKind};
use crate::interpreter::{self, Budget, Start};

pub fn check(subject: &Subject, loops: &Loops) -> Vec<Warning> {
    let (model, action) = (subject.session.model, subject.action);
    let mut warnings: Vec<Warning> = Vec::new();
    // With no proof to serve, a hint is of no account.
    if action.recurses() {
        return warnings;
    }
    for (stmt, spec) in action.loops() {
        for hint in &spec.hints {
            let location = model.sources.origin(hint.span);
            // A procedure's hint is met once for each call.
            if warnings.iter().any(|warning| warning.location == location) {
                continue;
            }
            let mut inquiry = Inquiry::new(
                subject,
                Goal::Breaks(stmt.id, hint.formula.clone()),
                &hint.name,
            );
            let replay = |start: &Start, budget: Budget| {
                interpreter::find_broken_hint(model, action, start, stmt.id, &hint.formula, budget)
            };
            let fault = match Ladder::new(&mut inquiry, &replay).climb(&loops.plan, &loops.plan) {
                Decision::Impossible(_) => continue,
                Decision::Found(_) => "is false in some run",
                Decision::Open(_) => "could not be proved",
            };
            warnings.push(Warning {
                id: String::new(),
                kind: WarningKind::UnprovedHint,
                action: Some(action.name.clone()),
                message: format!(
                    "the hint `{}` of the loop `{}` in `{}` {fault}, and is dropped",
                    hint.name, spec.name, action.name
                ),
                location,
                counterexample: None,
            });
        }
    }
    warnings
}
