//! Warns where a `set` or a `for` goes through a variable that a `delete` has shrunk.
//!
//! Only small stores are searched, within one time limit for the action, so silence is no proof.

use std::time::Instant;

use super::goal::GoalContext;
use super::search::Searched;
use super::{ActionContext, Loops};
use crate::encode::Goal;
use crate::explain;
use crate::findings::{Warning, WarningKind};
use crate::interpreter::{self, Budget, Start, UseAfterDelete};
use crate::model::{Stmt, statements};

const LARGEST_SIZE: u32 = 3;
const EFFORT: u64 = 2_000_000;
const REPLAY_STEPS: u64 = 20_000;

/// Adds to the spec's `warnings`, in which a procedure's statement may have one already.
pub fn check(context: &ActionContext, loops: &Loops, warnings: &mut Vec<Warning>) {
    let (model, action) = (context.spec.model, context.action);
    let deadline = context.spec.options.deadline();
    for stmt in statements(&action.body) {
        if Instant::now() >= deadline {
            return;
        }
        let is_here = |warning: &Warning| {
            warning.kind == WarningKind::UseAfterDelete
                && warning.location == model.sources.origin(stmt.span)
        };
        if !stmt.allows_use_after_delete
            && !warnings.iter().any(is_here)
            && let Some(found) = search(context, loops, stmt, deadline)
        {
            warnings.push(explain::use_after_delete(model, action, stmt, &found));
        }
    }
}

fn search(
    context: &ActionContext,
    loops: &Loops,
    stmt: &Stmt,
    deadline: Instant,
) -> Option<UseAfterDelete> {
    let (model, action) = (context.spec.model, context.action);
    let suspects = model.shrinkable(action, stmt);
    if suspects.is_empty() {
        return None;
    }
    let goal = Goal::HoldsDeleted(stmt.id, suspects);
    let mut goal = GoalContext::new(context, goal, "use_after_delete");
    goal.solver.deadline = deadline;
    let budget = Budget {
        steps: REPLAY_STEPS,
        deadline: Some(deadline),
    };
    let confirm =
        |start: &Start| interpreter::find_use_after_delete(model, action, start, stmt, budget);
    for size in 1..=LARGEST_SIZE {
        let bounds = goal.least_bounds.at_least(size);
        let searched = goal.bounded_search(&loops.plan, bounds, EFFORT, &confirm);
        if let Searched::Found(found) = searched.ok()? {
            return Some(found);
        }
    }
    None
}
