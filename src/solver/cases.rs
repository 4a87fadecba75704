//! Refutes one case after another, in a solver that keeps what it has learnt.

use z3::ast::Bool;

use super::session::Session;
use super::{Answer, Stop};

/// A case is false in the answer only if no model has it true. The rest of a group are not tried
/// once one of it has withstood that.
pub fn refute(session: &Session, cases: &[Bool], group_sizes: &[usize]) -> Answer {
    let (mut may_hold, mut rest) = (vec![true; cases.len()], 0);
    'groups: for &size in group_sizes {
        let group = cases.iter().zip(&mut may_hold).skip(rest).take(size);
        rest += size;
        for (case, slot) in group {
            match session.unless_stopped(session.is_possible(std::slice::from_ref(case))) {
                Ok(false) => *slot = false,
                Ok(true) | Err(Stop::GaveUp(_)) => break,
                Err(error @ Stop::Error(_)) => return Answer::Unknown(error),
                // Z3 may have left a step half done, so it is asked no more.
                Err(Stop::Effort | Stop::Deadline | Stop::Memory) => break 'groups,
            }
        }
    }
    Answer::Sat(may_hold)
}
