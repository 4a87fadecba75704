//! Refutes one case after another, in a solver that keeps what it has learnt.

use z3::ast::Bool;

use super::session::Session;
use super::{Answer, Stop};

/// A case is false in the answer only if no model has it true.
pub fn refute(session: &Session, cases: &[Bool]) -> Answer {
    let mut may_hold = vec![None; cases.len()];
    for (rank, case) in cases.iter().enumerate() {
        if may_hold[rank].is_some() {
            continue;
        }
        match session.unless_stopped(session.check(std::slice::from_ref(case))) {
            Ok(None) => may_hold[rank] = Some(false),
            Ok(Some(model)) => {
                for (other, slot) in cases.iter().zip(&mut may_hold).skip(rank) {
                    if model.eval(other, false).and_then(|it| it.as_bool()) == Some(true) {
                        *slot = Some(true);
                    }
                }
            }
            Err(Stop::GaveUp(_)) => {}
            Err(error @ Stop::Error(_)) => return Answer::Unknown(error),
            // Z3 may have left a step half done, so it is asked no more.
            Err(Stop::Effort | Stop::Deadline | Stop::Memory) => break,
        }
    }
    Answer::Sat(may_hold.iter().map(|it| it.unwrap_or(true)).collect())
}
