//! The guessed invariants that small stores don't refute.

use std::sync::{Mutex, PoisonError};

use super::trial::{Guesses, Trial, all_guesses};
use crate::encode::{LoopModel, Plan};
use crate::infer;
use crate::logic::{Logic, Prop};
use crate::verify::query::{Halt, Inquiry};
use crate::verify::rules::Rules;

const SIFTING_SIZES: [u32; 2] = [1, 2];
const SIFTING_EFFORT: u64 = 5_000_000;

/// An action's checks mostly start from the same guesses and assumptions, so they share the work.
#[derive(Default)]
pub struct Pools(Mutex<Vec<((Plan, Rules), Plan)>>);

/// `plan`, with plausible invariants for each loop that it doesn't coexecute.
pub fn plausible(inquiry: &Inquiry, plan: &Plan) -> Plan {
    let key = (guessed(inquiry, plan), inquiry.assumed.clone());
    let pools = || {
        inquiry
            .subject
            .pools
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    if let Some((_, pool)) = pools().iter().find(|(known, _)| *known == key) {
        return pool.clone();
    }
    let mut pool = key.0.clone();
    for size in SIFTING_SIZES {
        let mut standing = all_guesses(&pool);
        let sifted = sift(inquiry, &pool, size, &mut standing);
        pool = pool.keeping(|id, index| standing.contains(&(id, index)));
        if sifted.is_err() {
            break;
        }
    }
    if !inquiry.is_late() {
        pools().push((key, pool.clone()));
    }
    pool
}

fn guessed(inquiry: &Inquiry, plan: &Plan) -> Plan {
    let (model, action) = (inquiry.subject.session.model, inquiry.subject.action);
    // What comes after the statement that holds the goal's target can't matter.
    let target = inquiry.goal.target();
    let holder = action
        .body
        .iter()
        .find(|stmt| target.is_some_and(|id| stmt.contains(id)));
    let mut pool = plan.clone();
    for (stmt, spec) in action.loops() {
        let matters = holder.is_none_or(|holder| stmt.id < holder.id || holder.contains(stmt.id));
        if matters && !plan.coexecutes(stmt.id) {
            let guesses = infer::candidates(model, action, stmt.id, spec, &inquiry.assumed);
            pool.set(stmt.id, LoopModel::Abstract(guesses));
        }
    }
    pool
}

/// Drops guesses that lapse although all the standing ones are assumed, until none does.
fn sift(inquiry: &Inquiry, pool: &Plan, size: u32, standing: &mut Guesses) -> Result<(), Halt> {
    let (logic, tentative) = (Logic::default(), pool.tentative());
    let encoder = inquiry.encoder(&logic, &tentative, Some(size));
    let mut trial = Trial::new(inquiry, &encoder, pool, size, SIFTING_EFFORT)?;
    while let Some(model) = trial.failure(Prop::FALSE, standing, false)? {
        standing.retain(|&guess| !trial.lapses_in(&model, guess));
    }
    Ok(())
}
