//! A first try at a proof, without the guards that have nothing to do with the property.
//!
//! Deleting a user may be guarded once for each table that links to users, and be checked once for
//! each too. Giving every check every guard would cost the square of the schema's size.
//!
//! A guard, be it a `require` or a constraint, only rules runs out. So a proof without it stands,
//! and a failure without it says nothing.

use std::collections::BTreeSet;

use super::action::Subject;
use super::query::{Inquiry, Proof};
use super::strategy::STRATEGIES;
use crate::encode::{Goal, Plan};
use crate::model::{Action, Failure, Formula, Property, Relation, Stmt, StmtKind};

/// Fewer guards cost less than the query that a failed try wastes. The generated specs of the
/// soundness tests have few, and must come this way too.
const FEWEST_DROPPED: usize = if cfg!(test) { 1 } else { 8 };
const EFFORT: u64 = 400_000;

/// Whether the inquiry's property was proved. The try counts towards its time and its cost.
pub fn proves(inquiry: &Inquiry, plan: &Plan, topic: &str) -> bool {
    let Subject {
        session,
        action,
        enforced,
        ..
    } = inquiry.subject;
    let model = session.model;
    if !session.options.shortcuts || action.body.len() + enforced.len() < FEWEST_DROPPED {
        return false;
    }
    let fields = |formula: &Formula| -> BTreeSet<Relation> {
        let mut reads = model.reads(Some(action), formula);
        reads.retain(|relation| matches!(relation, Relation::Field(_)));
        reads
    };
    let wanted = match &inquiry.goal {
        Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) => {
            fields(&model.rules[*id].claim.formula)
        }
        Goal::Violates(Property::Avoids(Failure::Restrict(id))) => [Relation::Field(*id)].into(),
        _ => return false,
    };
    let matters = |guard: &Formula| {
        let read = fields(guard);
        read.is_empty() || !read.is_disjoint(&wanted)
    };
    let stays = |stmt: &&Stmt| !matches!(&stmt.kind, StmtKind::Require(guard) if !matters(guard));
    let body: Vec<Stmt> = action.body.iter().filter(stays).cloned().collect();
    let mut kept = enforced.clone();
    kept.retain(|&id| matters(&model.rules[id].claim.formula));
    if action.body.len() - body.len() + enforced.len() - kept.len() < FEWEST_DROPPED {
        return false;
    }

    let looser = Action {
        name: action.name.clone(),
        span: action.span,
        params: action.params.clone(),
        variables: action.variables.clone(),
        body,
        ensures: Vec::new(),
        may_fail: BTreeSet::new(),
        unread: Vec::new(),
    };
    let subject = Subject::stand_in(session, &looser, kept);
    let mut attempt = Inquiry::new(&subject, inquiry.goal.clone(), topic);
    attempt.deadline = inquiry.deadline;
    let proof = attempt.prove(&inquiry.goal, plan, &STRATEGIES[..1], EFFORT);
    inquiry.cost.update(|cost| cost + attempt.cost.get());
    matches!(proof, Proof::Proved)
}
