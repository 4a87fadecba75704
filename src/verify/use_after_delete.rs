//! Warns where a `set` or a `for` goes through a variable that a `delete` has shrunk.
//!
//! Only small stores are searched, within one time limit for the action, so silence is no proof.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::goal::GoalContext;
use super::search::Searched;
use super::{ActionContext, Loops};
use crate::encode::Goal;
use crate::interpreter::{self, Advice, Budget, Start, UseAfterDelete};
use crate::model::{Stmt, VarId};

const LARGEST_SIZE: u32 = 3;
const EFFORT: u64 = 2_000_000;
const REPLAY_STEPS: u64 = 20_000;

/// Each with its statement's place in `all`. Of the copies of a procedure's statement, only the first.
pub fn check(
    context: &ActionContext,
    loops: &Loops,
    all: &[&Stmt],
) -> Vec<(usize, UseAfterDelete)> {
    let deadline = match context.is_long() {
        true => context.spec.early_deadline(),
        false => context.spec.deadline(Duration::ZERO),
    };
    let mut found: Vec<(usize, UseAfterDelete)> = Vec::new();
    let mut shrinkable = context.spec.model.shrinkable(context.action);
    for (place, stmt) in all.iter().enumerate() {
        let Some(suspects) = shrinkable.remove(&stmt.id) else {
            continue;
        };
        let origin = |stmt: &Stmt| context.spec.model.sources.origin(stmt.span);
        let is_known = || {
            found
                .iter()
                .any(|(other, _)| origin(all[*other]) == origin(stmt))
        };
        if Instant::now() < deadline && !stmt.allows_use_after_delete && !is_known() {
            found.extend(search(context, loops, stmt, suspects, deadline).map(|it| (place, it)));
        }
    }
    found
}

pub fn replay(
    context: &ActionContext,
    stmt: &Stmt,
    start: &Start,
    deadline: Option<Instant>,
) -> Option<UseAfterDelete> {
    let (model, action) = (context.spec.model, context.action);
    let is_valid = interpreter::well_formed(model, action, start)
        && interpreter::broken_rules(model, &start.store).is_empty();
    let start = is_valid.then_some(start)?;
    let budget = Budget {
        steps: REPLAY_STEPS,
        deadline,
    };
    interpreter::find_use_after_delete(model, action, start, stmt, budget)
}

fn search(
    context: &ActionContext,
    loops: &Loops,
    stmt: &Stmt,
    suspects: BTreeSet<VarId>,
    deadline: Instant,
) -> Option<UseAfterDelete> {
    let goal = Goal::HoldsDeleted(stmt.id, suspects);
    let mut goal = GoalContext::new(context, goal, "use_after_delete");
    goal.solver.deadline = deadline;
    let confirm = |start: &Start, _: &dyn Advice| replay(context, stmt, start, Some(deadline));
    for size in 1..=if context.is_long() { 1 } else { LARGEST_SIZE } {
        let bounds = goal.least_bounds.at_least(size);
        let searched = goal.bounded_search(&loops.plan, bounds, EFFORT, &confirm);
        if let Searched::Found(found) = searched.ok()? {
            return Some(found);
        }
    }
    None
}
