//! Decides whether two versions of an action leave the unaffected part of every store the same.

mod coupling;
mod starts;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use super::action::Subject;
use super::ladder::{Decision, Ladder};
use super::query::Inquiry;
use super::{Approach, Options, Session, loops, reasons, vacuity};
use crate::encode::{Goal, LoopModel, Plan, Versions};
use crate::findings::{Counterexample, Undecided};
use crate::interpreter::{Budget, Search, Start};
use crate::model::{Action, Merged, Model, Product, Stmt, StmtKind, statements};
use crate::source::Diagnostics;

/// How far to search where no proof is attempted.
const SEARCH_SIZE: u32 = 3;

#[derive(Debug)]
pub enum Agreement<T> {
    /// From stores of every size that agree on the unaffected part and satisfy the rules and the
    /// coupling, each run of one version has a run of the other such that neither commits, or
    /// both do, agree up to renaming of new rows, and satisfy the coupling.
    Proved,
    Differs(T),
    CouplingBroken(Box<Counterexample>),
    Open(Undecided),
}

/// `replay` gets the old and the new version's start, and returns how their runs differ.
/// Formulas are built recursively, so call this on a deep stack.
pub fn prove<T>(
    old: &Model,
    new: &Model,
    affected: &BTreeSet<String>,
    coupling: Option<&Path>,
    action: &str,
    options: &Options,
    replay: &dyn Fn(&[Start; 2]) -> Option<T>,
) -> Result<Agreement<T>, Diagnostics> {
    let open = |reason, advice| Ok(Agreement::Open(undecided(reason, advice)));
    let mut merged = match Merged::new(old, new, affected) {
        Ok(merged) => merged,
        Err(name) => {
            let reason = format!("the two versions give `{name}` different fields");
            return open(reason, "add it to `--affected`");
        }
    };
    let coupled = match coupling {
        Some(path) => coupling::add(&mut merged, path)?,
        None => Vec::new(),
    };
    let (Some(in_old), Some(in_new)) = (named(old, action), named(new, action)) else {
        let reason = format!("only one version has `{action}`");
        return open(reason, "compare an action that both have");
    };
    let product = match Product::new(&merged, in_old, in_new) {
        Ok(product) => product,
        Err(reason) => {
            let advice = "give both versions the same parameters, all of unaffected types";
            return open(reason, advice);
        }
    };
    let session = Session::new(&merged.model, options);
    let mut obstacle = vacuity::check_rules(&session)?.map(|_| {
        let reason = "no pair of stores was found that satisfies all the rules".to_owned();
        undecided(reason, "check that the rules and the coupling can all hold")
    });

    let (mut plan, mut enforced) = (Plan::default(), [Vec::new(), Vec::new()]);
    for (side, (model, action)) in [(old, in_old), (new, in_new)].into_iter().enumerate() {
        let session = Session::new(model, options);
        let subject = Subject::new(&session, action);
        let own = loops::decide(&subject).plan;
        for (stmt, _) in action.loops() {
            if own.coexecutes(stmt.id) {
                plan.set(product.loop_id(side, stmt.id), LoopModel::Coexecute);
            }
        }
        obstacle = obstacle.or_else(|| inexactness(model, action, &own, ["old", "new"][side]));
        enforced[side] = subject.enforced;
    }
    (enforced[1].iter_mut()).for_each(|id| *id = merged.renaming.rules[*id]);
    let goal = Goal::Parts(Box::new(Versions {
        split: product.bodies[0].len(),
        private: merged.private.clone(),
        enforced,
        kept: [merged.agreements.as_slice(), &coupled].concat(),
    }));

    let confirm = |start: &Start, budget: Budget| {
        let broken = || coupling::broken(&merged, &product, &coupled, start, budget);
        let found = (replay(&starts::split(&merged, start)).map(Agreement::Differs))
            .or_else(|| broken().map(Box::new).map(Agreement::CouplingBroken));
        found.map_or(Search::Absent, Search::Found)
    };
    let subject = Subject::stand_in(&session, &product.action, Vec::new());
    let mut inquiry = Inquiry::new(&subject, goal, "boundary");
    if let Some(obstacle) = obstacle {
        let found = Ladder::new(&mut inquiry, &confirm).only_search(&plan, SEARCH_SIZE);
        return Ok(found.unwrap_or(Agreement::Open(obstacle)));
    }
    Ok(
        match Ladder::new(&mut inquiry, &confirm).climb(&plan, &plan) {
            Decision::Impossible(_) => Agreement::Proved,
            Decision::Found(found) => found,
            Decision::Open(attempts) if attempts.refuted => Agreement::Open(undecided(
                "there is no proof, and no small store tells the versions apart".to_owned(),
                "state the invariant or the coupling that it rests on, or let both versions create \
             and choose in the same order",
            )),
            Decision::Open(attempts) => Agreement::Open(Undecided {
                // The search tries only the runs in which partners choose alike.
                searched_size: None,
                ..reasons::for_property(*attempts, Approach::Auto, &[], options)
            }),
        },
    )
}

fn named<'m>(model: &'m Model, name: &str) -> Option<&'m Action> {
    let mut actions = model.actions.iter().map(|(_, action)| action);
    actions.find(|action| action.name == name)
}

/// Why the encoding may not have just the runs that the action has, those that fail included.
fn inexactness(model: &Model, action: &Action, plan: &Plan, version: &str) -> Option<Undecided> {
    if action.recurses() {
        let reason = format!("the {version} version calls a recursive method");
        return Some(undecided(
            reason,
            "write the recursion as a loop or a closure",
        ));
    }
    if action.is_partial() {
        let reason = format!("the {version} version has code that the spec leaves out");
        return Some(undecided(reason, "write out what `unread` lists"));
    }
    if !action.atomic || action.rescues() {
        let reason =
            format!("the {version} version can go on from a failure, or keep writes after one");
        return Some(undecided(
            reason,
            "compare atomic versions that test with `if` in place of `try`",
        ));
    }
    action.loops().into_iter().find_map(|(stmt, each)| {
        let subject = format!("the loop `{}` of the {version} version", each.name);
        if !plan.coexecutes(stmt.id) {
            let reason = format!("{subject} can't be coexecuted");
            return Some(undecided(reason, "run `coexec loops` on it to see why"));
        }
        // A cover matches the choices that complete, and says nothing of those that fail.
        let inside = statements(&each.body);
        let can_fail =
            inside.iter().any(stops) || !model.footprint(action, &each.body).restricts.is_empty();
        (can_fail && inside.iter().any(chooses)).then(|| {
            let reason = format!("{subject} makes a choice and can fail");
            undecided(reason, "make the choice before the loop")
        })
    })
}

fn stops(stmt: &&Stmt) -> bool {
    use StmtKind::{Assert, PickOne, Raise, Require};
    matches!(stmt.kind, Require(_) | Assert(_) | PickOne(..) | Raise(_))
}

fn chooses(stmt: &&Stmt) -> bool {
    use StmtKind::{Maybe, PickOne, PickSubset};
    matches!(stmt.kind, Maybe(..) | PickOne(..) | PickSubset(..))
}

fn undecided(reason: String, advice: &str) -> Undecided {
    Undecided {
        reason,
        advice: Some(advice.to_owned()),
        searched_size: None,
        failed_step: None,
    }
}
